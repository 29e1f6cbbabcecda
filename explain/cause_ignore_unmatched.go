package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// IgnoreUnmatched is a diff that an ignoreChanges entry seems meant to hide, and cannot.
const IgnoreUnmatched Cause = "ignore-unmatched"

var ignoreUnmatched = unit{
	cause:   IgnoreUnmatched,
	traits:  meantToIgnore,
	partsAt: lineage.InProgram,
	phrases: phrases{ActionIgnoreChanges: "in place of that entry, use ignoreChanges{paths}"},
	revise:  unmatchedIgnore,
}

// unmatchedIgnore renames a root that an ignoreChanges entry was meant to hide.
func unmatchedIgnore(s *subject, f *finding) {
	if len(s.ignoreEntries) == 0 || !f.changes() || f.root != nil || f.at == nil {
		return
	}
	entry, covered := f.at.Of().Ignored.Covering(f.path)
	if !covered && !s.meansToIgnore(f.path) {
		return
	}
	set, inSet := s.schema.OutermostSet(f.path)
	var reason string
	f.offering(ActionIgnoreChanges)
	reachesIntoSet := inSet && (!covered || len(entry) > len(set))
	switch {
	case reachesIntoSet:
		reason = "it cannot reach into a set, whose elements have no fixed index"
	case !covered:
		reason = "the entry does not use Pulumi's name for it"
	case slices.Contains(entry, evidence.Index(evidence.AnyIndex)):
		reason = "the provider does not apply the entry's wildcard"
	case len(entry) == len(f.path) && s.addsEmptyElement(f.at):
		reason = "ignoring a list's new element does not keep it out: the plan writes an empty value in its place"
		if !f.at.Of().HasPlan() {
			reason += " or, from bridge v3.136 on, the element itself"
		}
		f.offers = nil
	case len(entry) == len(f.path) && f.at.Resizes():
		reason = "ignoring one entry of a list or map does not hide that it is added or removed"
	default:
		f.also("It is in ignoreChanges, which does not stop this.").withdraw(ActionIgnoreChanges)
		if len(f.offers) > 0 {
			f.remarking("Take it out of ignoreChanges, which would undo any edit of it, and preview again.")
		}
		return
	}
	// Ignoring half of a set's element garbles the plan, which is not the provider's doing.
	if f.cause.has(byPlan) {
		f.message, f.providerFix = "", ""
	}
	f.message = strings.TrimSpace("An ignoreChanges entry seems meant to hide this, but " + reason + ". " + f.message)
	f.asked = f.asked || f.cause.has(isEdit)
	f.withdraw(ActionApply)
	if f.cause.has(fromOutside) {
		f.also("Once it is ignored, a change made outside Pulumi stays.")
	}
	f.cause = IgnoreUnmatched
	f.detail = ""
	f.remark = "Remove that entry from ignoreChanges."
	if inSet {
		f.remark += " No entry can hide this without hiding the rest of the set."
	}
}

// addsEmptyElement reports whether an element that the program adds is planned as empty. SDKv2 drops the ignored key
// from its diff and keeps the list's new count. A later bridge passes over an entry that state does not have.
func (s *subject) addsEmptyElement(n *lineage.Node) bool {
	isNew := !n.Step.IsKey() && !n.Checked.IsZero() && n.Prior.IsNull()
	return isNew && s.kind() == sdkv2 && n.Planned.IsZero()
}

func (s *subject) meansToIgnore(path evidence.Path) bool {
	if s.meantIgnores == nil {
		s.meantIgnores = &evidence.PathSet{}
		for _, entry := range s.ignoreEntries {
			if loose := loosely(evidence.ParsePath(entry), s.schema); len(loose) > 0 {
				s.meantIgnores.Add(loose)
			}
		}
	}
	_, meant := s.meantIgnores.Covering(loosely(path, s.schema))
	return meant
}

// loosely spells a path so that an entry meets the path it was meant for, even if it has Terraform's names, writes
// an index as a key, indexes a block that Pulumi has without a list, or indexes a set.
func loosely(path evidence.Path, schema *evidence.Schema) evidence.Path {
	loose := make(evidence.Path, 0, len(path))
	wrapped := false
	for _, step := range path {
		kind := schema.Is().Type
		if index, err := strconv.Atoi(step.Key); err == nil && index >= 0 && kind != evidence.MapType {
			step = evidence.Index(index)
		}
		if wrapped && !step.IsKey() && kind != evidence.ListType && kind != evidence.SetType {
			wrapped = false
			continue
		}
		if step.IsKey() && kind == evidence.ObjectType {
			step.Key = pulumiName(step.Key, schema.Properties())
		}
		schema = schema.Child(step)
		wrapped = schema.Is().Wrappers > 0
		switch {
		case step.IsKey() && kind != evidence.MapType:
			step.Key = plainName(step.Key)
		case !step.IsKey() && kind == evidence.SetType:
			step = evidence.Index(evidence.AnyIndex)
		}
		loose = append(loose, step)
	}
	return loose
}

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// pulumiName returns the name of the field that a name stands for, whatever its case and underscores.
func pulumiName(name string, fields *evidence.Fields) string {
	if field := cmp.Or(fields.ByName[name], fields.ByTerraform[name]); field != nil {
		return field.Name
	}
	plain := plainName(name)
	for _, field := range fields.All {
		if plain == plainName(field.Name) || plain == plainName(field.TerraformName) {
			return field.Name
		}
	}
	return name
}
