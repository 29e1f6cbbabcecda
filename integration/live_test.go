//go:build live

package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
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

// liveStep is one operation. Its edits are taken back afterwards, and a resource without a case must get no note.
type liveStep struct {
	Name string
	// Before is an operation that runs first, and Run the one that is explained: a preview, unless it is given.
	Before, Run string
	// Cure carries out the first fix of each note that says it comes back, for good.
	Cure bool
	// Mend carries out the first fix of every note, for this step alone.
	Mend  bool
	Cases []liveCase
}

// TestRealProviders explains Terraform providers from conda-forge, against moto and PostgreSQL on loopback.
func TestRealProviders(t *testing.T) {
	t.Parallel()
	total := newScore(t)
	for _, file := range must(filepath.Glob("testdata/live/*.yaml")) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
			t.Parallel()
			s := readSuite(file)
			p := newPlay(t, s)
			if p.scores = append(p.scores, total); s.Stories {
				p.name = strings.TrimSuffix(filepath.Base(file), ".yaml")
			}
			for _, step := range append([]liveStep{{Name: "creation", Run: "up"}}, s.Steps...) {
				p.take(step)
			}
			t.Log(p.scores[0])
		})
	}
}

// play is a suite under way.
type play struct {
	t       testing.TB
	stack   *liveStack
	program resource.PropertyValue
	scores  []*score
	// name is empty unless the suite has goldens.
	name      string
	refreshed bool
}

func newPlay(t testing.TB, s suite) *play {
	var types []string
	for _, declared := range s.Resources {
		types = append(types, declared.(values)["type"].(string))
	}
	return &play{t: t, stack: newLiveStack(t, types...), program: resource.NewPropertyValue(s.Resources), scores: []*score{{}}}
}

// set returns the program with one value of a resource's declaration changed, or with null removed.
func set(program resource.PropertyValue, value resource.PropertyValue, path ...any) resource.PropertyValue {
	last := len(path) - 1
	parent, _ := resource.PropertyPath(path[:last]).Get(program)
	switch index, inList := path[last].(int); {
	case inList && value.IsNull():
		value, path = resource.NewProperty(slices.Delete(parent.ArrayValue(), index, index+1)), path[:last]
	case inList && index == len(parent.ArrayValue()):
		value, path = resource.NewProperty(append(parent.ArrayValue(), value)), path[:last]
	case value.IsNull():
		resource.PropertyPath(path).Delete(program)
		return program
	}
	program, _ = resource.PropertyPath(path).Add(program, value)
	return program
}

func propertyOf(name, path string) []any {
	return append([]any{name, "properties"}, must(resource.ParsePropertyPath(path))...)
}

// edited returns a copy of the program with a step's edits.
func (p *play) edited(step liveStep) resource.PropertyValue {
	text := string(must(json.Marshal(p.program.Mappable())))
	for _, c := range step.Cases {
		if c.Was != "" {
			text = strings.NewReplacer(`"`+c.Was+`":{"properties"`, `"`+c.Resource+`":{"properties"`, "${"+c.Was+".", "${"+c.Resource+".").Replace(text)
		}
	}
	var copied values
	must(0, json.Unmarshal([]byte(text), &copied))
	program := resource.NewPropertyValue(copied)
	for _, c := range step.Cases {
		for _, path := range slices.Sorted(maps.Keys(c.Set)) {
			program = set(program, resource.NewPropertyValue(c.Set[path]), propertyOf(c.Resource, path)...)
		}
	}
	return program
}

// prepare makes a step's edits and outside changes, and returns its command.
func (p *play) prepare(step liveStep) []string {
	program, resolve := p.edited(step), p.stack.resolver()
	var imports []values
	for _, c := range step.Cases {
		for _, change := range c.Outside {
			change.Body, change.Request = resolve(change.Body), resolve(change.Request)
			if err := p.stack.send(change); err != nil {
				p.t.Fatalf("%s, %s: %v", step.Name, c.Resource, err)
			}
		}
		if c.Import != nil {
			provider, _, _ := strings.Cut(c.Import[0], ":")
			imports = append(imports, values{"name": c.Resource, "type": c.Import[0], "id": resolve(c.Import[1]), "provider": provider})
		}
	}
	if p.stack.write(program); imports == nil {
		return strings.Fields(cmp.Or(step.Run, "preview"))
	}
	file, providers := filepath.Join(p.stack.Dir, "import.json"), values{}
	for _, name := range []string{"aws", "postgresql"} {
		providers[name] = "urn:pulumi:dev::demo::pulumi:providers:" + name + "::" + name
	}
	must(0, os.WriteFile(file, must(json.Marshal(values{"nameTable": providers, "resources": imports})), 0o600))
	return []string{"import", "--file", file, "--generate-code=false", "--preview-only"}
}

func (p *play) take(step liveStep) {
	command := p.prepare(step)
	if step.Before != "" {
		p.stack.run(strings.Fields(step.Before)...)
	}
	run := p.stack.explainSteps(command...)
	if run.status != 0 {
		p.t.Fatalf("%s failed:\n%s", step.Name, run.output)
	}
	cases := map[string]liveCase{}
	for _, c := range step.Cases {
		cases[c.Resource] = c
	}
	for _, name := range slices.Sorted(maps.Keys(run.steps)) {
		c, stated := cases[name]
		// Pulumi's steps are a second source. In a refresh or an import they do not say what a path does.
		if tells := (command[0] == "preview" || command[0] == "up") && !slices.Contains(command, "--refresh"); tells && c.effect() != run.effectOn(name) {
			p.t.Errorf("%s, %s: the truth has the effect %s, and Pulumi says%s", step.Name, name, c.effect(), run.account(name))
		}
		if delete(cases, name); !*truthsOnly && (stated || len(run.notesOn[name]) > 0) {
			p.judge(step.Name+", "+name, c, run.notesOn[name])
			if c.Inside != nil && !slices.Equal(c.Inside, run.inside[name]) {
				p.t.Errorf("%s, %s: the paths inside are %q", step.Name, name, run.inside[name])
			}
		}
	}
	if len(cases) > 0 || len(run.notesOn[""]) > 0 {
		p.t.Errorf("%s: no step for %v, or notes on no resource:\n%s", step.Name, slices.Collect(maps.Keys(cases)), explain.Warning(run.notesOn[""]))
	}
	if p.refreshed = p.refreshed || slices.Contains(command, "--refresh"); p.name != "" && !*truthsOnly {
		p.expectStory(step, run)
	}
	if step.Mend {
		p.mend(step, command, run)
	}
	if step.Cure {
		p.cure(step, run)
	}
}

func (p *play) judge(title string, c liveCase, notes []explain.Note) {
	v, why := c.judge(notes)
	if err := sandbox.CheckAdvice(notes); err != nil {
		p.t.Errorf("%s: %v", title, err)
	}
	for _, note := range notes {
		fixes, isDiff := sandbox.Fixes(note), note.RPC == "Diff" && note.Operation == explain.OperationUpdate && note.Effect != explain.EffectNone
		// Only the user can choose which of two resources is to keep a property that both declare.
		needsChoice := note.Cause == explain.SharedOwnership && len(fixes) == 0
		if isDiff && comesBack(note) && note.Role == explain.RoleRoot && !needsChoice && (len(fixes) == 0 || !fixes[0].Tried) {
			p.t.Errorf("%s: the permanent diff at %s has no tried first fix:\n%s", title, note.Path, explain.Warning(notes))
		}
	}
	for _, s := range p.scores {
		s.add(v)
	}
	account := fmt.Sprintf("%s: %s %s\ntruth: %s\n%s", title, v, why, cmp.Or(c.Truth, "It is healthy."), explain.Warning(notes))
	if want := expectedVerdict(c.Known); v != want {
		p.t.Errorf("want %s. %s", want, account)
	} else {
		p.t.Log(account)
	}
}

// cure follows the first fixes as a program would, and expects that nothing then changes.
func (p *play) cure(step liveStep, run liveRun) {
	outputs := p.stack.outputs()
	for name, notes := range run.notesOn {
		for _, note := range notes {
			if fixes := sandbox.Fixes(note); len(fixes) > 0 && comesBack(note) {
				p.carryOut(name, fixes[0], outputs)
			}
		}
	}
	p.stack.write(p.program)
	if result := p.stack.run("up"); len(result.Changes) != 1 || result.Changes[apitype.OpSame] == 0 {
		p.t.Errorf("%s: after the first fixes:\n%s", step.Name, result.Output)
	}
}

func (p *play) carryOut(name string, fix explain.Fix, outputs resource.PropertyValue) {
	if fix.Action == explain.ActionAddAlias {
		p.program = set(p.program, resource.NewPropertyValue([]string{fix.Alias}), name, "options", "aliases")
	}
	for _, path := range fix.Paths {
		value, _ := append(resource.PropertyPath{name}, must(resource.ParsePropertyPath(path))...).Get(outputs)
		switch fix.Action {
		case explain.ActionMatchState:
			p.program = set(p.program, value, propertyOf(name, path)...)
		case explain.ActionRemove:
			p.program = set(p.program, resource.NewNullProperty(), propertyOf(name, path)...)
		case explain.ActionIgnoreChanges:
			ignored, _ := resource.PropertyPath{name, "options", "ignoreChanges"}.Get(p.program)
			entries, _ := ignored.V.([]resource.PropertyValue)
			p.program = set(p.program, resource.NewProperty(append(entries, resource.NewProperty(path))), name, "options", "ignoreChanges")
		default:
			p.t.Errorf("%s: a program cannot carry out %+v", name, fix)
		}
	}
}
