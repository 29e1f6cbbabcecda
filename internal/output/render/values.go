package render

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"encoding/json"
	"fmt"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const (
	// longestValue is how many characters of a value are shown. Report lines have it whole.
	longestValue = 200
	// shortText is the length up to which two texts are shown whole, and not only where they differ.
	shortText = 60
	// margin is how many characters are shown on each side of a difference.
	margin = 12
	// mostChangedLines is how many lines of two texts are shown.
	mostChangedLines = 8
)

const secretValue = "[secret]"

func (f *entry) hasValues() bool {
	return slices.ContainsFunc(f.lines, func(line *report.Line) bool { return line.Values != nil || line.IsSecret })
}

// compareValues puts a line's two values side by side. For long texts and documents it returns only the parts that
// differ, as details. The summary is empty if the line has no values.
func compareValues(line *report.Line, quote quoter) (summary string, details []string) {
	switch {
	case line.IsSecret:
		return quote(secretValue), nil
	case line.Values == nil:
		return "", nil
	case len(line.InnerPaths) > 0:
		return "the document differs in these keys", keysInside(line, quote)
	}
	var program, state string
	areTexts := json.Unmarshal(line.ProgramValue, &program) == nil && json.Unmarshal(line.StateValue, &state) == nil
	switch {
	case !areTexts || program == "" || state == "" || max(len(program), len(state)) <= shortText:
		return sideBySide(line, showValue(line.ProgramValue, quote), showValue(line.StateValue, quote)), nil
	case strings.Contains(program, "\n") && strings.Contains(state, "\n"):
		return "these lines differ (- " + whereStored(line) + ", + " + whereGiven(line) + ")", changedLines(state, program, quote)
	default:
		program, state = differingParts(program, state)
		return sideBySide(line, showValue(plaintext.JSON(program), quote), showValue(plaintext.JSON(state), quote)), nil
	}
}

func sideBySide(line *report.Line, program, state string) string {
	return program + " " + whereGiven(line) + ", " + state + " " + whereStored(line)
}

// whereGiven says where the input comes from. Pulumi records it after the provider has added its defaults.
func whereGiven(line *report.Line) string {
	isDefault := line.IsDefault || line.Cause == explain.DefaultApplied || line.Cause == explain.DefaultKept
	switch {
	case isDefault && string(line.ProgramValue) != "null":
		return "by default"
	case line.Cause == explain.CheckRewrote || line.Cause == explain.Transformed:
		return "as input"
	default:
		return "in your program"
	}
}

func whereStored(line *report.Line) string {
	if line.Cause == explain.Drift {
		return "in the cloud"
	}
	return "in state"
}

func showValue(value json.RawMessage, quote quoter) string {
	switch string(value) {
	case "":
		return "not known yet"
	case "null":
		return "not set"
	default:
		return shorten(string(plaintext.JSON(value)), quote)
	}
}

func shorten(text string, quote quoter) string {
	if characters := []rune(text); len(characters) > longestValue {
		return fmt.Sprintf("%s and %d more characters", quote(string(characters[:longestValue])), len(characters)-longestValue)
	}
	return quote(text)
}

// differingParts cuts off what two texts start and end with alike.
func differingParts(first, second string) (string, string) {
	a, b := []rune(first), []rune(second)
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	excerpt := func(text []rune) string {
		from, to := max(0, start-margin), min(len(text), len(text)-end+margin)
		part := string(text[from:to])
		if from > 0 {
			part = "…" + part
		}
		if to < len(text) {
			part += "…"
		}
		return part
	}
	return excerpt(a), excerpt(b)
}

func changedLines(before, after string, quote quoter) (rows []string) {
	difference, _ := udiff.ToUnifiedDiff("", "", before, udiff.Strings(before, after), 0) // Its own edits fit.
	for _, hunk := range difference.Hunks {
		for _, line := range hunk.Lines {
			if sign := map[udiff.OpKind]string{udiff.Delete: "- ", udiff.Insert: "+ "}[line.Kind]; sign != "" {
				rows = append(rows, shorten(sign+strings.TrimSuffix(line.Content, "\n"), quote))
			}
		}
	}
	if more := len(rows) - mostChangedLines; more > 0 {
		return append(rows[:mostChangedLines], "and "+plaintext.Count(more, "more line"))
	}
	return rows
}

// keysInside names the keys that matter in a document, each with its two values where those are plain.
func keysInside(line *report.Line, quote quoter) (items []string) {
	program, state := openDocument(line.ProgramValue), openDocument(line.StateValue)
	for _, text := range line.InnerPaths[:min(len(line.InnerPaths), listed)] {
		item, path := quote(text), evidence.ParsePath(text)
		ours, theirs := scalarAt(program, path, quote), scalarAt(state, path, quote)
		if ours != "" && theirs != "" {
			item += ": " + sideBySide(line, ours, theirs)
		}
		items = append(items, item)
	}
	if more := len(line.InnerPaths) - listed; more > 0 {
		items = append(items, fmt.Sprintf("and %d more", more))
	}
	return items
}

// openDocument returns nil for a value that is no string of JSON or YAML.
func openDocument(value json.RawMessage) *yaml.Node {
	var text string
	var document yaml.Node
	if json.Unmarshal(value, &text) != nil || yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}

// scalarAt returns "" where it cannot be sure. The two documents may have their lists in different orders, so an
// index means the same in both only in a list of one.
func scalarAt(node *yaml.Node, path evidence.Path, quote quoter) string {
	switch {
	case node == nil:
	case len(path) == 0 && node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str":
		return shorten(strconv.Quote(node.Value), quote)
	case len(path) == 0 && node.Kind == yaml.ScalarNode && node.Value != "":
		return shorten(node.Value, quote)
	case len(path) == 0:
	case node.Kind == yaml.SequenceNode && len(node.Content) == 1 && path[0] == evidence.Index(0):
		return scalarAt(node.Content[0], path[1:], quote)
	case node.Kind == yaml.MappingNode && path[0].IsKey():
		absent := "not set"
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if key := node.Content[i]; key.Value == path[0].Key {
				return scalarAt(node.Content[i+1], path[1:], quote)
			} else if key.ShortTag() == "!!merge" {
				absent = ""
			}
		}
		return absent
	}
	return ""
}
