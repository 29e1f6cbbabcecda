package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const (
	// mostRows is how many reasons the whole summary gives, so that with its headings it fits a screen.
	mostRows = 14
	// namesInRow is how many resources, or paths, a row names.
	namesInRow = 3
)

var concernTitles = [...]string{
	fails: "Fails", collides: "Will fail or lose the new object", deletes: "Deletes", replaces: "Replaces", comesBack: "Will come back", needsALook: "Needs a look",
	otherVersion: "Under the other version", noAction: "No action needed",
}

// part is the summary's account of one concern.
type part struct {
	concern  concern
	subjects map[*subject]bool
	rows     []string
	// leftOut counts the rows that did not fit.
	leftOut int
}

// summary counts a resource under each concern that it raises, and as needing no action only if it raises none.
func (s story) summary(quote quoter) (parts []*part) {
	var all [noAction + 1]part
	add := func(c concern, row func() string, subjects []*subject) {
		p := &all[c]
		p.concern = c
		if p.subjects == nil {
			p.subjects = map[*subject]bool{}
		}
		for _, own := range subjects {
			p.subjects[own] = true
		}
		if c != noAction && len(p.rows) < mostRows {
			p.rows = append(p.rows, row())
		} else if c != noAction {
			p.leftOut++
		}
	}
	for _, section := range s.sections {
		var replaced []*subject
		eachBranch(section.cascade, func(b *branch) {
			if b.Effect == explain.EffectReplace {
				replaced = append(replaced, b.subjects...)
			} else {
				add(noAction, nil, b.subjects)
			}
		})
		for c, entries := range section.byConcern() {
			c := concern(c)
			switch {
			case c == replaces && entries != nil:
				add(c, func() string { return s.row(section, entries, quote) + alongWith(replaced, quote) }, slices.Concat(section.subjects, replaced))
			case c == replaces && replaced != nil:
				add(c, func() string {
					root := quote(section.subjects[0].name)
					if f := section.entries[0]; f.Path != "" {
						root = f.what(namesInRow, quote) + " of " + root
					}
					return plaintext.List(namesOf(replaced), namesInRow, quote) + ": follows from " + root
				}, replaced)
			case entries != nil:
				add(c, func() string { return s.row(section, entries, quote) }, section.subjects)
			}
		}
	}
	for c := range all {
		for own := range all[c].subjects {
			if concern(c) != noAction {
				delete(all[noAction].subjects, own)
			}
		}
		if len(all[c].subjects) > 0 {
			parts = append(parts, &all[c])
		}
	}
	shareRows(parts)
	return parts
}

func (s *section) byConcern() (entries [noAction + 1][]*entry) {
	for _, f := range s.entries {
		entries[f.concern()] = append(entries[f.concern()], f)
		if f.concern() == replaces && f.isPermanent() {
			entries[comesBack] = append(entries[comesBack], f)
		}
	}
	return entries
}

// shareRows gives each part one row, and the rest to the gravest.
func shareRows(parts []*part) {
	spare := mostRows - len(parts)
	for _, p := range parts {
		kept := min(len(p.rows), 1+spare)
		p.rows, p.leftOut, spare = p.rows[:kept], p.leftOut+len(p.rows)-kept, spare-max(0, kept-1)
	}
}

func alongWith(replaced []*subject, quote quoter) string {
	if replaced == nil {
		return ""
	}
	return "; with it " + plaintext.List(namesOf(replaced), namesInRow, quote)
}

// row gives the first entry's reason.
func (s story) row(section *section, entries []*entry, quote quoter) string {
	f := entries[0]
	names := plaintext.List(namesOf(section.subjects), namesInRow, quote)
	var text string
	code := quote("[" + f.code() + "]")
	switch {
	case f.Cause == explain.Renamed:
		text = quote(s.names(f.CausedByURN)) + ", which seems to be renamed to " + names + " " + code
		if f.Fixes != nil && len(*f.Fixes) > 0 && (*f.Fixes)[0].Risk == "" {
			text += "; an alias keeps it"
		}
	case f.Cause == explain.Removed && f.Certainty == explain.Inferred:
		text = names + " " + code + ", unless it is declared inside an apply"
	case f.Cause == explain.Collision && f.CausedByURN != "":
		text = names + " " + code + " with " + quote(s.names(f.CausedByURN))
	case f.Cause == explain.SharedOwnership:
		text = names + ": " + f.what(namesInRow, quote) + " " + code + " with " + quote(s.names(f.CausedByURN))
	case f.isYourEdit():
		text = names + ": your edit of " + f.what(namesInRow, quote)
	case len(f.paths.items) == 0:
		text = names + " " + code
	default:
		text = names + ": " + f.what(namesInRow, quote) + " " + code
	}
	switch {
	case len(entries) > 1:
		text += fmt.Sprintf(" and %d more", len(entries)-1)
	case f.Effect == explain.EffectNone && f.concern() == needsALook && f.Operation == explain.OperationUpdate:
		text += " has no effect"
	case f.Against != "":
		text += " " + effectWords[f.Effect] + " under " + quote(f.Against)
	}
	if c := f.concern(); c == replaces || c == deletes {
		return withCaveats(text, section.subjects[0].Place)
	}
	return text
}

// count says how many resources the part is about, and how many of them are destroyed in an unusual way.
func (p *part) count() string {
	var resources, providers int
	caveats := map[finding.Caveat]int{}
	for own := range p.subjects {
		if own.urn == "" || urns.IsProvider(own.urn) {
			providers++
		} else {
			resources++
		}
		for _, caveat := range own.Caveats {
			caveats[caveat]++
		}
	}
	words := slices.DeleteFunc([]string{counted(resources, "resource"), counted(providers, "provider")}, func(word string) bool { return word == "" })
	text := strings.Join(words, " and ")
	for _, caveat := range []finding.Caveat{finding.Protected, finding.ImportBlocks, finding.Retained, finding.DeletesFirst} {
		destroys := p.concern == deletes || p.concern == replaces
		if destroys && caveats[caveat] > 0 && len(p.subjects) > 1 {
			text += fmt.Sprintf("; %d %s", caveats[caveat], countedCaveats[caveat])
		}
	}
	if p.leftOut > 0 {
		text += fmt.Sprintf(" (%d of %d reasons here)", len(p.rows), len(p.rows)+p.leftOut)
	}
	return text
}

var countedCaveats = map[finding.Caveat]string{
	finding.Protected: "blocked by protect", finding.ImportBlocks: "blocked by import", finding.Retained: "left behind", finding.DeletesFirst: "deleted first",
}

func counted(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return plaintext.Count(n, noun)
}
