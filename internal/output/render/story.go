package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// subject is a resource, under the present version of its provider or under another.
type subject struct {
	finding.Place
	urn, name string
	// own has the lines that are told under its name, and following those that are told in another resource's cascade.
	own, following []*report.Line
	// drift has the entries that are listed under one heading, and entries the rest.
	entries, drift []*entry
	cascade        []*branch
}

// section is the resources of which the same is told.
type section struct {
	subjects []*subject
	entries  []*entry
	cascade  []*branch
}

// story is a run's notes in the order in which they are told.
type story struct {
	lines    []*report.Line
	sections []*section
	// drifted has the resources with plain drift. They may have a section as well.
	drifted []*subject
	names   func(urn string) string
}

func tell(lines []*report.Line) story {
	likeness := make(map[*report.Line]int, len(lines))
	numbers := map[finding.Likeness]int{}
	for _, line := range lines {
		own := finding.LikenessOf(line.Note)
		if _, isKnown := numbers[own]; !isKnown {
			numbers[own] = len(numbers)
		}
		likeness[line] = numbers[own]
	}
	s := story{lines: lines, names: namerOf(lines)}
	subjects := s.subjectsOf(lines)
	growCascades(subjects)
	bySignature := map[string]*section{}
	for _, own := range subjects {
		own.entries = entriesOf(own.own, likeness)
		own.takeDrift()
		if own.drift != nil {
			s.drifted = append(s.drifted, own)
		}
		if len(own.entries) == 0 {
			continue
		}
		signature := own.signature()
		if bySignature[signature] == nil {
			bySignature[signature] = &section{entries: own.entries, cascade: own.cascade}
			s.sections = append(s.sections, bySignature[signature])
		}
		bySignature[signature].subjects = append(bySignature[signature].subjects, own)
	}
	slices.SortStableFunc(s.sections, func(a, b *section) int { return cmp.Compare(a.concern(), b.concern()) })
	return s
}

// namerOf tells namesakes apart also in a wrapped provider's report, which has no display names.
func namerOf(lines []*report.Line) func(urn string) string {
	var directory urns.Directory
	displayed := map[string]string{}
	for _, line := range lines {
		directory.Learn(line.CausedByURN, "")
		directory.Learn(line.URN, "")
		if line.Where().DisplayName != "" {
			displayed[line.URN] = line.DisplayName
		}
	}
	return func(urn string) string { return cmp.Or(displayed[urn], directory.Name(urn)) }
}

// subjectsOf sorts by name, as Pulumi's own order changes from run to run.
func (s story) subjectsOf(lines []*report.Line) (subjects []*subject) {
	byKey := map[[2]string]*subject{}
	for _, line := range lines {
		key := [...]string{cmp.Or(line.URN, line.Provider), line.Against}
		if byKey[key] == nil {
			byKey[key] = &subject{Place: line.Where(), urn: line.URN, name: cmp.Or(s.names(line.URN), line.Provider)}
			subjects = append(subjects, byKey[key])
		}
		byKey[key].own = append(byKey[key].own, line)
	}
	slices.SortStableFunc(subjects, func(a, b *subject) int { return compareNaturally(a.name, b.name) })
	return subjects
}

func (own *subject) signature() string {
	var signature strings.Builder
	if own.cascade != nil {
		signature.WriteString(own.urn)
	}
	for _, caveat := range own.Caveats {
		signature.WriteString(string(caveat))
	}
	for _, f := range own.entries {
		fmt.Fprintf(&signature, "%d %q", f.likeness, f.Against)
		for _, line := range f.lines {
			fmt.Fprintf(&signature, "%q %t", line.Path, line.IsSecret)
			if line.Values != nil {
				fmt.Fprintf(&signature, "%q %q %q", line.InnerPaths, line.ProgramValue, line.StateValue)
			}
		}
	}
	return signature.String()
}

// concern is how soon a reader should learn of something: what fails or is lost, then what is new, then what is known.
// The summary has a part for each.
type concern uint8

const (
	fails concern = iota
	collides
	deletes
	replaces
	drifts
	needsALook
	otherVersion
	comesBack
	accepted
	noAction
)

func (f *entry) concern() concern {
	switch {
	case f.Against != "":
		return otherVersion
	case f.Effect == explain.EffectError:
		return fails
	case f.Cause == explain.Collision:
		return collides
	case f.Effect == explain.EffectDelete:
		return deletes
	case f.Effect == explain.EffectReplace:
		return replaces
	case f.isPermanent():
		return comesBack
	case f.needsNoAction():
		return noAction
	case f.Cause == explain.Drift:
		return drifts
	default:
		return needsALook
	}
}

func (s *section) concern() concern {
	gravest := noAction
	for _, f := range s.entries {
		gravest = min(gravest, f.concern())
	}
	eachBranch(s.cascade, func(b *branch) {
		if b.Effect == explain.EffectReplace {
			gravest = min(gravest, replaces)
		}
	})
	return gravest
}

func namesOf(subjects []*subject) []string {
	names := make([]string, len(subjects))
	for i, own := range subjects {
		names[i] = own.name
	}
	return names
}

// isBrief reports whether the section is one plain edit, which shares its heading's line.
func (s *section) isBrief() bool {
	f := s.entries[0]
	return len(s.entries) == 1 && len(s.subjects) == 1 && f.IsPlainEdit() && !f.hasValues()
}

// retelling remembers under which resource each explanation was given, so that it is given once.
type retelling map[int]string

// earlier returns the name under which an entry's explanation has been given, or "" if it is to be given now.
func (r retelling) earlier(s *section, f *entry) string {
	if name, told := r[f.likeness]; told && f.sentence() != "" {
		return name
	}
	r[f.likeness] = s.subjects[0].name
	return ""
}

func fixesOf(line *report.Line) []explain.Fix {
	if line.Fixes == nil {
		return nil
	}
	return *line.Fixes
}
