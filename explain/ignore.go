package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// longestIgnoreList is the most entries that a fix spells out. Past it the fix names the whole property.
const longestIgnoreList = 12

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
		switch wrapped = schema.Is().Wrappers > 0; {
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

// markUnmatchedIgnores renames each root that an ignoreChanges entry was meant to hide.
func (d *diff) markUnmatchedIgnores() {
	if len(d.ignore) == 0 {
		return
	}
	meant := &evidence.PathSet{}
	for _, entry := range d.ignore {
		if path := loosely(evidence.ParsePath(entry), d.schema); len(path) > 0 {
			meant.Add(path)
		}
	}
	for _, f := range d.findings {
		if !f.changes() || f.root != nil || f.at == nil {
			continue
		}
		entry, covered := d.ignored.Covering(f.path)
		if _, misnamed := meant.Covering(loosely(f.path, d.schema)); !covered && !misnamed {
			continue
		}
		set, inSet := d.schema.OutermostSet(f.path)
		var reason string
		switch {
		case inSet && (!covered || len(entry) > len(set)):
			reason = "it cannot reach into a set, whose elements have no fixed index"
		case !covered:
			reason = "the entry does not use Pulumi's name for it"
		case slices.Contains(entry, evidence.Index(evidence.AnyIndex)):
			reason = "the provider does not apply the entry's wildcard"
		case len(entry) == len(f.path) && f.resizes():
			reason = "ignoring one entry of a list or map does not hide that it is added or removed"
		default:
			f.also("It is in ignoreChanges, which does not stop this.").offersIgnore = false
			continue
		}
		// Ignoring half of a set's element garbles the plan, which is not the provider's doing.
		if f.cause == PlanModified {
			f.message, f.providerFix = "", ""
		}
		f.message = strings.TrimSpace("An ignoreChanges entry seems meant to hide this, but " + reason + ". " + f.message)
		f.cause, f.detail, f.fix, f.offersIgnore = IgnoreUnmatched, "", "", true
	}
}

// resizes reports whether the finding adds or removes an entry of a list or an SDKv2 map. The count changes
// too, and only ignoring the whole collection hides that.
func (f *finding) resizes() bool {
	l := f.at
	if l == nil || l.checked.IsNull() == l.prior.IsNull() {
		return false
	}
	inMap := l.parent.traits().Type == evidence.MapType || l.schema == nil && l.parent.parent != nil && !l.parent.checked.ListsDefaults()
	return !l.step.IsKey() || inMap && l.traits().Origin != evidence.Framework
}

// likeness is what findings share when one fix serves them all.
type likeness struct {
	cause             Cause
	top, message, fix string
}

func likenessOf(f *finding) likeness { return likeness{f.cause, f.path.Top(), f.message, f.fix} }

// ignoreLists gives each group of like findings the entries that would hide them.
func (s *subject) ignoreLists(findings []*finding) map[likeness][]string {
	lists := map[likeness][]string{}
	for _, f := range findings {
		key := likenessOf(f)
		if list := lists[key]; f.offersIgnore && len(list) <= longestIgnoreList {
			path, _ := s.schema.OutermostSet(f.path)
			if len(path) == len(f.path) && f.resizes() {
				path = path[:len(path)-1]
			}
			if entry := path.String(); !slices.Contains(list, entry) {
				lists[key] = append(list, entry)
			}
		}
	}
	for key, list := range lists {
		if len(list) > longestIgnoreList {
			lists[key] = []string{evidence.Path{evidence.Key(key.top)}.String()}
		}
	}
	return lists
}

// ignoreOffers words the whole fix of each group of like findings that offers ignoreChanges.
func (s *subject) ignoreOffers(findings []*finding) map[likeness]string {
	lists, offers := s.ignoreLists(findings), map[likeness]string{}
	for _, f := range findings {
		key := likenessOf(f)
		if _, done := offers[key]; done || !f.offersIgnore {
			continue
		}
		entries := make([]string, len(lists[key]))
		for i, entry := range lists[key] {
			entries[i] = strconv.Quote(entry)
		}
		offer := "Use"
		if f.fix != "" {
			offer = f.fix + " Or use"
		}
		offer += " ignoreChanges: [" + strings.Join(entries, ", ") + "]"
		if f.ignoreChecked {
			offer += " (checked with another plan)"
		}
		offers[key] = offer + ", which also hides your later edits there."
	}
	return offers
}
