package driver

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// longestLiteral is how many bytes of a value a fix spells out.
const longestLiteral = 200

// addValues gives each line of this run its values and the exact text of its fixes.
func (d *Driver) addValues(finder *valueFinder, published []*finding.Published, lines []*report.Line, result *Result) {
	result.UnreadSecrets = finder.hasUnreadSecrets
	for i, p := range published {
		if p.IsCut {
			lines[i].IsSecret = !p.IsCutInDoubt
		} else {
			lines[i].Values, lines[i].IsSecret = finder.of(p.Finding)
		}
	}
	if d.options.OnlyShortValues {
		result.HasLongValues = keepShortValues(slices.Concat(d.reported, lines))
	}

	literals := map[string]map[string]string{}
	for _, line := range lines {
		if literals[line.URN] == nil {
			literals[line.URN] = map[string]string{}
		}
		if line.Values != nil && string(line.StateValue) != "null" && len(line.StateValue) <= longestLiteral {
			literals[line.URN][line.Path] = string(line.StateValue)
		}
	}
	for i, p := range published {
		if lines[i].Values != nil {
			lines[i].FixTexts = p.FixesWithValues(literals[p.URN])
		}
	}
}

// urlWithPassword also matches a URL inside JSON text, whose slashes may be escaped.
var urlWithPassword = regexp.MustCompile(`(?i):\\?/\\?/([^\s/@:]*:\S*@|\S*[?&;](password|pwd)=)`)

// keepShortValues leaves only numbers, booleans and one-line strings. It reports whether it took out a longer value.
func keepShortValues(lines []*report.Line) (hadLong bool) {
	for _, line := range lines {
		if line.Values == nil {
			continue
		}
		for _, side := range []json.RawMessage{line.ProgramValue, line.StateValue} {
			var value any
			_ = json.Unmarshal(side, &value) // An unknown value is empty.
			switch value := value.(type) {
			case []any, map[string]any:
				line.Values, hadLong = nil, true
			case string:
				if urlWithPassword.MatchString(value) {
					line.Values, line.IsSecret = nil, true
				} else if strings.ContainsAny(strings.TrimRight(value, "\r\n"), "\r\n") {
					line.Values, hadLong = nil, true
				}
			}
		}
	}
	return hadLong
}
