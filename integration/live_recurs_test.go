//go:build live

package integration

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// aftermath is what an up of a step's program leaves.
type aftermath struct {
	// steps are those of the preview after it, and failed the resources that the up failed on, by name.
	steps  map[string][]apitype.StepEventMetadata
	failed map[string]bool
}

// apply runs the up that a step previewed, and previews again. Two resources show their conflict only to a refresh.
func (p *play) apply(step liveStep, command []string, run liveRun) *aftermath {
	p.program = p.edited(step)
	if p.fixed != nil {
		p.program, p.fixed = *p.fixed, nil
		p.stack.write(p.program)
	}
	var refresh []string
	if slices.Contains(command, "--refresh") {
		refresh = []string{"--refresh"}
	}
	if command[0] != "up" {
		must(p.stack.Run(append([]string{"up", "--continue-on-error"}, refresh...)...))
	}
	result := &aftermath{failed: p.stack.lastFailures()}
	for _, c := range step.Cases {
		if c.ByController {
			p.changeOutside(step, c)
		}
	}
	if strings.Contains(run.notes, `"cause":"shared-ownership"`) {
		refresh = []string{"--refresh"}
	}
	must(p.stack.Run(append([]string{"preview"}, refresh...)...))
	result.steps = p.stack.lastSteps()
	return result
}

// changes reports whether the preview has a change in the top-level property of a path.
func (a *aftermath) changes(name, path string) bool {
	top := evidence.ParsePath(path).Top()
	return slices.ContainsFunc(a.steps[name], func(step apitype.StepEventMetadata) bool {
		isChange := step.Op != apitype.OpSame && step.Op != apitype.OpRefresh
		named := slices.Concat(step.Diffs, step.Keys)
		return isChange && (top == "" || len(named) == 0 || slices.Contains(named, top))
	})
}

// untrueRecurs returns what one resource's notes say of coming back and the up has shown to be false, or "". afterwards may be nil.
func (p *play) untrueRecurs(notes []explain.Note, afterwards *aftermath) string {
	for _, note := range notes {
		if !isRootOfUpdate(note) {
			continue
		}
		name := urns.Name(note.URN)
		claim := fmt.Sprint(name, " ", evidence.ParsePath(note.Path).WithoutIndexes(), " ", note.Cause)
		if comesBack(note) {
			p.claims[claim] = p.claims[claim] || afterwards != nil
		}
		if afterwards == nil || afterwards.failed[name] {
			continue
		}
		cameBack := afterwards.changes(name, note.Path)
		if note.Cause == explain.SharedOwnership {
			cameBack = cameBack || afterwards.changes(urns.Name(note.CausedByURN), "")
		}
		// An answer may name no more than the property, in which another note may account for the change.
		mayBeAnother := slices.ContainsFunc(notes, func(other explain.Note) bool { return other.Recurs != explain.RecursNo })
		switch {
		case comesBack(note) && !cameBack:
			return "one up ended " + summary(note)
		case note.Recurs == explain.RecursNo && cameBack && !mayBeAnother:
			return "it came back: " + summary(note)
		}
	}
	return ""
}

func (p *play) expectEveryClaimTried() {
	for claim, isTried := range p.claims {
		if !isTried {
			p.t.Errorf("%s is said to come back, and no step with that note has `apply: true`", claim)
		}
	}
}
