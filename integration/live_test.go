//go:build live

package integration

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

var truthsOnly = flag.Bool("truths", false, "check the truths against Pulumi's steps and show no note, so that a new case is not written from the notes")

// suite is a file in testdata/live: a program, which is deployed first, and what then happens to it.
type suite struct {
	Resources values
	Steps     []liveStep
	// Stories has each step's text and Markdown held against a golden.
	Stories bool
}

func readSuite(file string) (s suite) {
	decoder := yaml.NewDecoder(bytes.NewReader(must(os.ReadFile(file))))
	decoder.KnownFields(true)
	must(0, decoder.Decode(&s))
	return s
}

// liveStep is one operation. Its edits are taken back afterwards unless it applies them, and a resource without a case must get no note.
type liveStep struct {
	Name string
	// Before is an operation that runs first, and Run the one that is explained: a preview, unless it is given.
	Before, Run string
	// Cure carries out the first fix of each note that says it comes back, for good.
	Cure bool
	// Apply keeps the step's edits, runs `up` and previews again, to see what comes back.
	Apply bool
	// Fails says that Pulumi does.
	Fails bool
	Cases []liveCase
}

// TestRealProviders explains Terraform providers from conda-forge, against servers on loopback.
// Each step is judged twice: as it ran, and from its logs with the plan log switched off, as for a statically bridged provider.
func TestRealProviders(t *testing.T) {
	t.Parallel()
	totals := map[view]*score{withPlans: newScore(t, string(withPlans)), withoutPlans: newScore(t, string(withoutPlans))}
	for _, file := range must(filepath.Glob("testdata/live/*.yaml")) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
			t.Parallel()
			s := readSuite(file)
			p := newPlay(t, s)
			p.totals = totals
			if s.Stories {
				p.name = strings.TrimSuffix(filepath.Base(file), ".yaml")
			}
			for _, step := range append([]liveStep{{Name: "creation", Run: "up"}}, s.Steps...) {
				p.take(step)
			}
			p.expectEveryClaimTried()
			t.Logf("%s: %s; %s: %s", withPlans, p.scores[withPlans], withoutPlans, p.scores[withoutPlans])
		})
	}
}

// view is how much the providers show.
type view string

const (
	withPlans    view = "with the plan log"
	withoutPlans view = "without the plan log"
)

// play is a suite under way.
type play struct {
	t       testing.TB
	stack   *liveStack
	program resource.PropertyValue
	// scores are the suite's own, and totals those of all suites.
	scores, totals map[view]*score
	// claims has what a note has said will come back, and whether an up has put that to the test.
	claims map[string]bool
	// outside has each resource's last outside changes, and fixed the program with the fixes that a step is applied with.
	outside map[string][]outsideChange
	fixed   *resource.PropertyValue
	// followedKinds has each cause and action whose fix has been followed.
	followedKinds map[string]bool
	// name is empty unless the suite has goldens.
	name      string
	refreshed bool
}

func newPlay(t testing.TB, s suite) *play {
	var types []string
	for _, declared := range s.Resources {
		types = append(types, declared.(values)["type"].(string))
	}
	for _, step := range s.Steps {
		for _, c := range step.Cases {
			if c.Declare != nil {
				types = append(types, c.Declare["type"].(string))
			}
		}
	}
	return &play{
		t: t, stack: newLiveStack(t, types...), program: resource.NewPropertyValue(s.Resources),
		scores: map[view]*score{withPlans: {}, withoutPlans: {}}, claims: map[string]bool{}, outside: map[string][]outsideChange{}, followedKinds: map[string]bool{},
	}
}

func (p *play) take(step liveStep) {
	command := p.prepare(step)
	if step.Before != "" {
		p.stack.run(strings.Fields(step.Before)...)
	}
	run := p.stack.explainSteps(command...)
	if failed := run.status != 0; failed != step.Fails {
		p.t.Fatalf("%s exits with %d:\n%s", step.Name, run.status, run.output)
	}
	runs := map[view]liveRun{withPlans: run, withoutPlans: run}
	if run.notes != "" {
		runs[withoutPlans] = p.stack.explainAgain(run, command...)
	}
	p.expectTruthsFitSteps(step, command, run)
	// After an up or a failure there is nothing left to follow the advice on.
	if command[0] != "up" && !step.Fails && !*truthsOnly {
		for _, problem := range p.followEveryFix(step, command, run) {
			p.t.Error(problem)
		}
	}
	if command[0] == "preview" && !step.Fails && !*truthsOnly {
		p.expectFixToWork(step, command, run)
		p.expectReports(step, command, run)
	}
	var afterwards *aftermath
	if step.Apply {
		afterwards = p.apply(step, command, run)
	}
	if *truthsOnly {
		return
	}
	for _, v := range []view{withPlans, withoutPlans} {
		p.judgeStep(step, v, runs[v], afterwards)
	}

	p.refreshed = p.refreshed || slices.Contains(command, "--refresh")
	for _, c := range step.Cases {
		if c.Example != "" {
			p.expectPage(c, run)
		}
	}
	if p.name != "" {
		p.expectStory(step, run)
	}
	if step.Cure {
		p.cure(step, run)
	}
}

// caseOf returns that of a healthy resource if the step has none for it.
func (s liveStep) caseOf(name string) liveCase {
	if i := slices.IndexFunc(s.Cases, func(c liveCase) bool { return c.Resource == name }); i >= 0 {
		return s.Cases[i]
	}
	return liveCase{}
}

// expectTruthsFitSteps takes Pulumi's steps as a second source. In a refresh, an import or a failure they do not say what a path does.
func (p *play) expectTruthsFitSteps(step liveStep, command []string, run liveRun) {
	if !slices.Contains([]string{"preview", "up"}, command[0]) || slices.Contains(command, "--refresh") || step.Fails {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(run.steps)) {
		if c := step.caseOf(name); c.effect() != run.effectOn(name) {
			p.t.Errorf("%s, %s: the truth has the effect %s, and Pulumi says%s", step.Name, name, c.effect(), run.account(name))
		}
	}
}

// judgeStep takes nil for a step that was not applied.
func (p *play) judgeStep(step liveStep, v view, run liveRun, afterwards *aftermath) {
	names := slices.Collect(maps.Keys(run.notesOn))
	for _, c := range step.Cases {
		names = append(names, c.Resource)
		if run.steps[c.Resource] == nil && !step.Fails {
			p.t.Errorf("%s: there is no step for %s", step.Name, c.Resource)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c := step.caseOf(name)
		title, notes := fmt.Sprintf("%s, %s, %s", step.Name, name, v), run.notesOn[name]
		got, why := c.judge(notes)
		if untrue := p.untrueRecurs(notes, afterwards); untrue != "" && !c.NotStored {
			got, why = wrong, untrue
		}
		p.expectSoundAdvice(title, notes)
		p.scores[v].add(got)
		p.totals[v].add(got)
		account := fmt.Sprintf("%s: %s %s\ntruth: %s\n%s", title, got, why, cmp.Or(c.Truth, "It is healthy."), explain.Warning(notes))
		if want := expectedVerdict(c.known(v)); got != want {
			p.t.Errorf("want %s. %s", want, account)
		} else if v == withPlans {
			p.t.Log(account)
		}
		if c.Inside != nil && !slices.Equal(c.Inside, run.inside[name]) {
			p.t.Errorf("%s: the paths inside are %q", title, run.inside[name])
		}
	}
}

func (p *play) expectSoundAdvice(title string, notes []explain.Note) {
	if err := sandbox.CheckAdvice(notes); err != nil {
		p.t.Errorf("%s: %v", title, err)
	}
	for _, note := range notes {
		fixes := sandbox.Fixes(note)
		// Only the user can choose which of two resources is to keep a property that both declare, and no program can
		// end what the provider's own plan does.
		hasNoFix := len(fixes) == 0 && slices.Contains([]explain.Cause{explain.SharedOwnership, explain.PlanModified, explain.Unexplained}, note.Cause)
		isTried := len(fixes) > 0 && fixes[0].Tried
		if isRootOfUpdate(note) && comesBack(note) && !hasNoFix && !isTried {
			p.t.Errorf("%s: the permanent diff at %s has no tried first fix:\n%s", title, note.Path, explain.Warning(notes))
		}
	}
}

func isRootOfUpdate(note explain.Note) bool {
	return note.RPC == "Diff" && note.Operation == explain.OperationUpdate && note.Effect != explain.EffectNone && note.Role == explain.RoleRoot
}
