package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// longestIgnoreList is the most entries that a fix spells out. Past it the fix names the whole property.
const longestIgnoreList = 12

// ignoreEntryFor finds the ignoreChanges entry that covers the path as written, wildcards included.
func (d *diff) ignoreEntryFor(path evidence.Path) (evidence.Path, bool) {
	for _, entry := range d.ignore {
		if entry.Matches(path) {
			return entry, true
		}
	}
	return nil, false
}

// misnames reports whether an entry would cover the path but for Terraform's spelling or an index into a set.
func (d *diff) misnames(entry, path evidence.Path) bool {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	isIndex := func(step evidence.Step) bool {
		_, err := strconv.Atoi(step.Key)
		return !step.IsKey() || err == nil
	}
	schema := d.schema
	for _, step := range path {
		if len(entry) == 0 {
			break
		}
		written, child := entry[0], schema.Child(step)
		switch {
		case written == step || written.Index == evidence.AnyIndex:
		case !step.IsKey():
			if !isIndex(written) || schema.Is().Type != evidence.SetType && written.Key != strconv.Itoa(step.Index) {
				return false
			}
		case schema.Is().Type == evidence.MapType || !written.IsKey():
			return false
		case plain(written.Key) != plain(step.Key) && plain(written.Key) != plain(child.Is().TerraformName):
			return false
		}
		entry, schema = entry[1:], child
		if schema.Is().Wrappers > 0 && len(entry) > 0 && isIndex(entry[0]) {
			entry = entry[1:]
		}
	}
	return len(entry) == 0
}

// markUnmatchedIgnores renames each root that an ignoreChanges entry was meant to hide.
func (d *diff) markUnmatchedIgnores() {
	if len(d.ignore) == 0 {
		return
	}
	for _, f := range d.findings {
		if !f.changes() || f.root != nil || f.at == nil {
			continue
		}
		entry, covered := d.ignoreEntryFor(f.path)
		if !covered && !slices.ContainsFunc(d.ignore, func(entry evidence.Path) bool { return d.misnames(entry, f.path) }) {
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
