package explaintest

import (
	"cmp"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

// Step is one thing that a user does with a resource, and what must then hold. Inputs are as a program gives them.
type Step struct{ run func(*life) error }

// Create creates the resource. A preview must then find nothing to change.
func Create(inputs resource.PropertyMap) Step {
	return withProgram(inputs, func(l *life) error {
		if err := l.create(); err != nil {
			return err
		}
		return l.previewClean("right after creating it")
	})
}

// Preview must find nothing to change, as for an edit that means the same or that IgnoreChanges covers.
func Preview(inputs resource.PropertyMap) Step {
	return withProgram(inputs, func(l *life) error { return l.previewClean("of inputs that should change nothing") })
}

// Edit must show in a preview, whole, as an update in place. It is then applied, and a preview must find nothing to change.
func Edit(inputs resource.PropertyMap) Step { return change(inputs, false) }

// Replace is [Edit] for a change that must replace the resource.
func Replace(inputs resource.PropertyMap) Step { return change(inputs, true) }

func change(inputs resource.PropertyMap, replaces bool) Step {
	return withProgram(inputs, func(l *life) error {
		plan, err := l.previewEdit()
		switch {
		case err != nil:
			return err
		case plan.Replaces() && !replaces:
			return errors.New("the edit replaces the resource")
		case !plan.Replaces() && replaces:
			return errors.New("the edit does not replace the resource")
		}
		if err := l.resource.Apply(l.ctx, plan, l.program); err != nil {
			return err
		}
		return l.previewClean("after applying the edit")
	})
}

// Refresh must find nothing changed, and nor must a preview after it.
func Refresh() Step {
	return Step{func(l *life) error {
		if l.resource.ID == "" {
			return errNotYet
		}
		if changed, err := l.resource.Refresh(l.ctx); err != nil {
			return err
		} else if changed || l.has(explain.Drift) {
			return errors.New("a refresh is not clean")
		}
		return l.previewClean("after a refresh")
	}}
}

// Import reads the resource with the given ID, or with its own if that is empty. The imported inputs must be complete,
// validate, and give a clean preview. As the first step it gives the later ones their resource, which they may change.
func Import(id string) Step {
	return Step{func(l *life) error {
		if id == "" && l.resource.ID == "" {
			return errNotYet
		}
		imported := lifecycle.New(l.resource.Server, string(l.resource.URN.Type()), "imported")
		imported.IgnoreChanges = l.resource.IgnoreChanges
		imported.Borrowed = true
		if err := imported.Import(l.ctx, cmp.Or(id, l.resource.ID)); err != nil {
			return err
		}
		if l.has(explain.ImportConflict, explain.ImportInvalid, explain.ImportMissing) {
			return errors.New("the import leaves out part of what it read")
		}
		program := lifecycle.WithoutDefaults(imported.Inputs)
		if l.resource.ID == "" {
			*l.resource, l.program = *imported, program
		}
		if plan, err := imported.Preview(l.ctx, program); err != nil || !plan.Changes {
			return err
		}
		return errors.New("a preview of the imported inputs is not clean")
	}}
}

// SavedState begins with a resource that an earlier release made: its id, inputs and outputs as `pulumi stack export`
// has them. A preview of the same program must find nothing to change. That needs no cloud.
func SavedState(id string, inputs, outputs resource.PropertyMap) Step {
	return withProgram(inputs, func(l *life) (err error) {
		if l.resource.ID != "" {
			return errExists
		}
		r := l.resource
		r.ID = id
		r.Inputs = l.program
		r.Borrowed = true
		l.program = lifecycle.WithoutDefaults(l.program)
		if r.State, err = lifecycle.Marshal(outputs); err != nil {
			return err
		}
		return l.previewClean("with the saved state")
	})
}

func configure(settings resource.PropertyMap) Step {
	return withProgram(settings, func(l *life) error { return l.resource.Configure(l.ctx, l.program) })
}

// withProgram returns a step that makes the inputs the program's, and then runs.
func withProgram(inputs resource.PropertyMap, run func(*life) error) Step {
	return Step{func(l *life) (err error) {
		if l.program, err = lifecycle.Marshal(inputs); err != nil {
			return err
		}
		if l.program, err = l.resource.Ignoring(l.program); err != nil {
			return err
		}
		return run(l)
	}}
}
