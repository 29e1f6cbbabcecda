//go:build live

package integration

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// mostCascadeLines is what one edit that reaches nine resources may take.
const mostCascadeLines = 20

// stateIndex matches where state's own order may show, which depends on the service's random IDs.
var stateIndex = regexp.MustCompile(`\[\d+\]`)

// expectStory holds a step's text and Markdown against their goldens.
func (p *play) expectStory(step liveStep, run liveRun) {
	for format, extension := range map[string]string{"text": ".txt", "markdown": ".md"} {
		command := p.stack.Command(explainCommand(), "log", "--format", format, "-")
		if command.Stdin = strings.NewReader(run.notes); run.notes == "" {
			return
		}
		story := string(must(command.Output()))
		if p.refreshed {
			story = stateIndex.ReplaceAllString(story, "[#]")
		}
		if step.Name == "cascade" && format == "text" && strings.Count(story, "\n") > mostCascadeLines {
			p.t.Errorf("the cascade is too long:\n%s", story)
		}
		expectGolden(p.t, filepath.Join("testdata", "stories", p.name+"."+strings.ReplaceAll(step.Name, " ", "-")+extension), story)
	}
}

// mend follows each note's first fix, and expects that the step's command then finds no drift, and changes only what
// had no fix.
func (p *play) mend(step liveStep, command []string, run liveRun) {
	kept := p.program
	defer func() { p.program = kept }()
	p.program = p.edited(step)
	needsChoice := map[string]bool{}
	for name, notes := range run.notesOn {
		for _, note := range notes {
			if fixes := sandbox.Fixes(note); len(fixes) > 0 {
				p.carryOut(name, fixes[0], p.stack.outputs())
			} else if note.Cause == explain.SharedOwnership && note.RPC == "Diff" {
				needsChoice[name] = true
			}
		}
	}
	p.stack.write(p.program)
	after := p.stack.explainSteps(command...)
	for name, steps := range after.steps {
		for _, s := range steps {
			if s.Op != apitype.OpSame && s.Op != apitype.OpRefresh && !needsChoice[name] {
				p.t.Errorf("%s: after the first fixes, %s has the step %s", step.Name, name, s.Op)
			}
		}
	}
	if strings.Contains(after.notes, `"cause":"drift"`) {
		p.t.Errorf("%s: after the first fixes:\n%s", step.Name, after.notes)
	}
}
