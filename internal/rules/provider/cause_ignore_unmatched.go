package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// IgnoreUnmatched is a diff that an ignoreChanges entry seems meant to hide, and cannot.
const IgnoreUnmatched note.Cause = "ignore-unmatched"

func init() {
	define(IgnoreUnmatched, unit{
		Definition: finding.Definition{
			Traits:  finding.MeantToIgnore,
			Phrases: finding.Phrases{note.ActionIgnoreChanges: "replace that entry with ignoreChanges{paths}"},
		},
		partsAt: lineage.InProgram,
	})
	addRevision(forIgnoreChanges, unmatchedIgnore)
}

// unmatchedIgnore renames a root that an ignoreChanges entry was meant to hide.
func unmatchedIgnore(d *diff, f *draft) {
	if len(d.ignoreEntries) == 0 || !f.Changes() || f.root != nil || f.at == nil {
		return
	}
	entry, covered := f.at.Of().Ignored.Covering(f.Path)
	if !covered && !meansToIgnore(d, f.Path) {
		return
	}
	set, inSet := d.Schema.OutermostSet(f.Path)
	var reason string
	f.offering(note.ActionIgnoreChanges)
	reachesIntoSet := inSet && (!covered || len(entry) > len(set))
	switch {
	case reachesIntoSet:
		reason = "the elements of a set have no fixed index"
	case !covered:
		reason = "it does not use Pulumi's name for the property"
	case slices.Contains(entry, evidence.Index(evidence.AnyIndex)):
		reason = "the provider does not support its wildcard"
	case len(entry) == len(f.Path) && addsEmptyElement(d.call, f.at):
		reason = "a new list element cannot be ignored, and the provider writes an empty value in its place"
		if !f.at.Of().HasPlan() {
			reason += " (or, from bridge v3.136, the element itself)"
		}
		f.Offers = nil
	case len(entry) == len(f.Path) && f.at.Resizes():
		reason = "it cannot hide that an element is added or removed"
	default:
		f.also("It is in ignoreChanges, but that does not stop this diff.").Withdraw(note.ActionIgnoreChanges)
		if len(f.Offers) > 0 {
			f.advising("Remove it from ignoreChanges, so that you can edit it, and preview again.")
		}
		return
	}
	// Ignoring half of a set's element garbles the plan, which is not the provider's doing.
	if f.Is(finding.ByPlan) {
		f.Remarks, f.ProviderFix = nil, ""
	}
	f.Remarks = slices.Insert(f.Remarks, 0, finding.Say("Your ignoreChanges entry does not work here: %s.", reason))
	f.Circumstances.Asked = f.IsAsked()
	f.Withdraw(note.ActionApply)
	if f.Is(finding.FromOutside) {
		f.also("If you ignore it, the change made outside Pulumi stays.").isIgnoredDrift = true
	}
	f.Cause = IgnoreUnmatched
	f.Detail = ""
	f.Advice = "Remove that entry from ignoreChanges."
	if inSet {
		f.Advice = "Remove that entry from ignoreChanges. Ignoring the whole set would also hide its other elements."
	}
}

// addsEmptyElement reports whether an element that the program adds is planned as empty. SDKv2 drops the ignored key
// from its diff and keeps the list's new count. A later bridge passes over an entry that state does not have.
func addsEmptyElement(c *call, n *lineage.Node) bool {
	isNew := !n.Step.IsKey() && !n.Checked.IsZero() && n.Prior.IsNull()
	return isNew && c.kind() == sdkv2 && n.Planned.IsZero()
}

func meansToIgnore(d *diff, path evidence.Path) bool {
	if d.meantIgnores == nil {
		d.meantIgnores = &evidence.PathSet{}
		for _, entry := range d.ignoreEntries {
			if loose := loosely(evidence.ParsePath(entry), d.Schema); len(loose) > 0 {
				d.meantIgnores.Add(loose)
			}
		}
	}
	_, meant := d.meantIgnores.Covering(loosely(path, d.Schema))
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
