//go:build live

package integration

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
)

// liveCase is what happens to one resource in one step, and the truth about it. A truth comes from what was done to
// the program or the service, from what the service holds, or from OpenTofu's plan. All are model-labelled.
type liveCase struct {
	Resource string
	// Was is the name that the resource had before this step.
	Was string
	// Set edits the resource's properties, by path. Null removes one.
	Set values
	// Declare adds the resource to the program.
	Declare values
	// Remove takes it out.
	Remove  bool
	Outside []outsideChange
	// ByController makes the outside changes again after an up, as a controller that the test does not run would.
	ByController bool `yaml:"byController"`
	// NotStored says that the service accepts the edit and does not store it, which no plan can foresee.
	NotStored bool `yaml:"notStored"`
	// Unforeseeable says that the service refuses or undoes what a fix does, in a way that no plan shows.
	Unforeseeable bool
	// Example is a cause whose page in the manual shows this case.
	Example explain.Cause
	// Import is the type and the ID under which the resource is imported.
	Import []string

	Truth string
	// Roots has "path cause effect" for each true reason, and then "recurs" or "once" if that is known. In a path,
	// [*] is an index that only state can tell. A cause may be several with "|", where each is as true.
	Roots []string
	// Says holds what the notes must say to be of use, and Never what would be false.
	Says, Never []string
	// Inside has the paths in documents that --values must name, and no others.
	Inside []string
	// Known is "missed" or "wrong" for a case that is known to fall short. Any other must be right.
	Known verdict
	// WithoutPlans takes its place when the plan log is off.
	WithoutPlans verdict `yaml:"withoutPlans"`
}

func (c liveCase) known(v view) verdict {
	if v == withoutPlans {
		return cmp.Or(c.WithoutPlans, c.Known)
	}
	return c.Known
}

// root is one line of [liveCase.Roots].
type root struct {
	path   *regexp.Regexp
	causes []string
	effect explain.Effect
	recurs string
}

func (c liveCase) roots() (roots []root) {
	for _, line := range c.Roots {
		fields := append(strings.Fields(line), "")
		roots = append(roots, root{pathPattern(strings.TrimPrefix(fields[0], "-")), strings.Split(fields[1], "|"), explain.Effect(fields[2]), fields[3]})
	}
	return roots
}

func pathPattern(path string) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(path), `\[\*\]`, `\[\d+\]`) + "$")
}

func comesBack(note explain.Note) bool {
	return note.Recurs == explain.RecursLikely || note.Recurs == explain.RecursYes
}

// admits reports whether a note says nothing that the root makes false.
func (r root) admits(note explain.Note) bool {
	contradicts := r.recurs == "recurs" && note.Recurs == explain.RecursNo || r.recurs == "once" && comesBack(note)
	return r.path.MatchString(note.Path) && slices.Contains(r.causes, string(note.Cause)) && note.Effect == r.effect && !contradicts
}

// judge holds a resource's notes against its truth. An inferred note is as wrong as any other. What follows from a
// true root in the same resource needs no truth of its own.
func (c liveCase) judge(notes []explain.Note) (verdict, string) {
	roots, words := c.roots(), ""
	var vague []string
	for _, note := range notes {
		words += note.Message + " " + note.Fix + " "
		followsTruth := note.Role == explain.RoleKnockOn && note.CausedByURN == "" &&
			slices.ContainsFunc(roots, func(r root) bool { return r.path.MatchString(note.CausedBy) })
		switch {
		case followsTruth || slices.ContainsFunc(roots, func(r root) bool { return r.admits(note) }):
		case note.Cause == explain.Unexplained && len(roots) > 0:
			vague = append(vague, summary(note))
		default:
			return wrong, "not true: " + summary(note) + ", recurs " + string(note.Recurs)
		}
	}
	for _, phrase := range c.Never {
		if strings.Contains(words, phrase) {
			return wrong, fmt.Sprintf("says %q", phrase)
		}
	}
	for i, r := range roots {
		if !slices.ContainsFunc(notes, func(note explain.Note) bool { return r.admits(note) && (r.recurs != "recurs" || comesBack(note)) }) {
			vague = append(vague, "lacks "+c.Roots[i])
		}
	}
	for _, phrase := range c.Says {
		if !strings.Contains(words, phrase) {
			vague = append(vague, fmt.Sprintf("does not say %q", phrase))
		}
	}
	if len(vague) > 0 {
		return missed, strings.Join(vague, "; ")
	}
	return right, ""
}

// effect is what the truth has Pulumi do.
func (c liveCase) effect() explain.Effect {
	for _, effect := range []explain.Effect{explain.EffectReplace, explain.EffectUpdate} {
		if slices.ContainsFunc(c.roots(), func(r root) bool { return r.effect == effect }) {
			return effect
		}
	}
	return explain.EffectNone
}
