package render

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// This file words a section and its entries, for every format.

// mostNames is how many resources are named in full. Of more, only the first few are.
const mostNames = 25

func nameList(names []string, quote quoter) string {
	if len(names) > mostNames {
		return plaintext.List(names, listed, quote)
	}
	return plaintext.List(names, mostNames, quote)
}

// location is empty if the language does not say where a resource is declared.
func (own *subject) location() string {
	switch {
	case own.DeclaredIn != "":
		return " at " + own.DeclaredAt + " in " + own.DeclaredIn
	case own.DeclaredAt != "":
		return " at " + own.DeclaredAt
	default:
		return ""
	}
}

func (own *subject) title(quote quoter) string {
	text := quote(own.name) + " (" + quote(urns.ShortType(own.urn)) + ")"
	if place, hasPlace := strings.CutPrefix(own.location(), " at "); hasPlace {
		text += " at " + quote(place)
	}
	return text
}

// title names one resource, or counts several. It has their type if they share one.
func (s *section) title(quote quoter) string {
	switch first := s.subjects[0]; {
	case first.urn == "":
		return "the provider " + plaintext.List(namesOf(s.subjects), listed, quote)
	case len(s.subjects) == 1:
		return first.title(quote)
	}
	var types distinct
	for _, own := range s.subjects {
		types.add(urns.ShortType(own.urn))
	}
	text := plaintext.Count(len(s.subjects), "resource")
	if len(types.items) == 1 {
		text += " (" + quote(types.items[0]) + ")"
	}
	return text
}

// members follows the verdict with the names of several resources. It is empty if the title has the name.
func (s *section) members(quote quoter) string {
	if len(s.subjects) == 1 || s.subjects[0].urn == "" {
		return ""
	}
	names := namesOf(s.subjects)
	for i, own := range s.subjects {
		names[i] += own.location()
	}
	return ": " + nameList(names, quote)
}

// effect is the most that happens to the section's resources.
func (s *section) effect() explain.Effect {
	return slices.MaxFunc(s.entries, func(a, b *entry) int { return finding.Severity(a.Effect) - finding.Severity(b.Effect) }).Effect
}

// verdict says what happens to the resources. It follows their names.
func (s *section) verdict(quote quoter) string {
	f, effect := s.entries[0], s.effect()
	is, does, fails := "is", "does", "fails"
	if len(s.subjects) > 1 {
		is, does, fails = "are", "do", "fail"
	}
	has := func(matches func(*entry) bool) bool { return slices.ContainsFunc(s.entries, matches) }
	var text string
	switch {
	case f.Against != "":
		return wouldWords[effect] + " with version " + quote(f.Against)
	case effect == explain.EffectError:
		return fails
	case f.Cause == explain.Collision:
		return "may fail or be lost" + finding.Marks(caveatsOf(s.subjects[0].Place)...)
	case f.Cause == explain.Renamed:
		text = is + " created, and the old resource is deleted"
	case effect == explain.EffectDelete && f.Certainty == explain.Inferred:
		text = "may be deleted"
	case effect == explain.EffectDelete:
		text = is + " deleted"
	case effect == explain.EffectReplace:
		text = is + " replaced"
	case f.Operation == explain.OperationImport:
		return is + " imported"
	case effect == explain.EffectNone:
		return does + " not change"
	case !has(func(f *entry) bool { return f.Operation != explain.OperationRefresh }):
		return is + " changed in state by the refresh"
	default:
		text = is + " updated"
	}
	if has(func(f *entry) bool { return f.Effect == effect && f.isPermanent() }) {
		text += " on every run"
	}
	if effect == explain.EffectUpdate {
		return text
	}
	return text + finding.Marks(caveatsOf(s.subjects[0].Place)...)
}

var wouldWords = map[explain.Effect]string{
	explain.EffectUpdate: "would be updated", explain.EffectReplace: "would be replaced", explain.EffectNone: "would not change",
	explain.EffectError: "would fail", explain.EffectDelete: "would be deleted",
}

var caveatWords = map[finding.Caveat]string{
	finding.Protected: "blocked by protect", finding.ImportBlocks: "blocked by the import option",
	finding.Retained: "the old one stays in the cloud", finding.DeletesFirst: "the old one is deleted first",
}

func caveatsOf(place finding.Place) (words []string) {
	for _, caveat := range place.Caveats {
		words = append(words, caveatWords[caveat])
	}
	return words
}

// marks is what the reader should know of an entry at a glance, and its section's verdict does not say.
func (s story) marks(in *section, f *entry, quote quoter) string {
	var effect string
	switch {
	case f.Effect == explain.EffectReplace && f.Path != "":
		effect = "forces replacement"
	case f.Effect == explain.EffectNone && in.effect() != explain.EffectNone:
		effect = "no effect"
	}
	if f.IsPlainEdit() {
		return finding.Marks(f.editWords(), effect)
	}
	return finding.Marks(effect, s.origin(f, quote), finding.CertaintyWords(f.Certainty))
}

func (f *entry) editWords() string {
	switch {
	case f.isYourEdit():
		return "your edit"
	case f.Recurs == explain.RecursUnknown:
		return "an edit, or a change that a refresh recorded"
	default:
		return "a new value"
	}
}

// origin names a knock-on's root, or is empty.
func (s story) origin(f *entry, quote quoter) string {
	var parts []string
	if f.CausedBy != "" {
		parts = append(parts, quote(f.CausedBy))
	}
	if f.CausedByURN != "" && f.Role == explain.RoleKnockOn {
		parts = append(parts, quote(s.names(f.CausedByURN)))
	}
	if parts == nil {
		return ""
	}
	return "because of " + strings.Join(parts, " in ")
}

// what is empty for the whole resource.
func (f *entry) what(most int, quote quoter) string {
	return plaintext.List(f.paths.items, most, quote)
}

// toldElsewhere has the remarks that a heading, a mark or the closing lines stand for.
var toldElsewhere = []finding.Code{finding.NotInPlace, finding.StoredByUpdate, finding.ValuesWouldTell, finding.TryTwice}

// toldByEditWords has those that the mark on a plain edit stands for.
var toldByEditWords = []finding.Code{finding.Edit, finding.YourEdit, finding.MayBeNoEdit}

// sentence is the message, less what the layout says in another place. It may be empty.
func (f *entry) sentence() string {
	if f.Remarks == nil {
		return f.Message
	}
	return finding.Join(slices.DeleteFunc(slices.Clone(f.Remarks), func(remark finding.Sentence) bool {
		// The background to an edit is shown only with a replacement, where it may help to avoid a loss.
		isNeedlessForEdit := f.Effect == explain.EffectUpdate || slices.Contains(toldByEditWords, remark.Code)
		isNeedless := slices.Contains(toldElsewhere, remark.Code) || (f.IsPlainEdit() && isNeedlessForEdit)
		return remark.Code == finding.AboutStack || (remark.Optional && isNeedless)
	}))
}

// fixes has the exact text to write, where the values are shown.
func (f *entry) fixes() []string {
	if f.Values != nil && f.FixTexts != nil {
		return f.FixTexts
	}
	return finding.FixTexts(f.Note)
}

// warnings returns what is said of a whole stack, once each.
func (s story) warnings() []string {
	var warnings distinct
	for _, line := range s.lines {
		for _, remark := range line.Remarks {
			if remark.Code == finding.AboutStack {
				warnings.add(remark.Text)
			}
		}
	}
	return warnings.items
}

// hints returns what the sections' fixes have in common, once each.
func (s story) hints() []string {
	var hints distinct
	for _, section := range s.sections {
		for _, f := range section.entries {
			for _, fix := range fixesOf(f.Line) {
				if showsValue := fix.Action == explain.ActionMatchState && f.Values != nil; !showsValue {
					hints.add(fix.Hint)
				}
			}
		}
	}
	return hints.items
}
