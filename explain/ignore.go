package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// longestIgnoreList is the most entries that a fix spells out. Past it the fix names the whole property.
const longestIgnoreList = 12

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
			if len(path) == len(f.path) && f.at != nil && f.at.Resizes() {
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
