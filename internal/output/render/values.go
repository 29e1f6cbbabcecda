package render

import (
	"encoding/json"
	"fmt"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// longestValue is how many characters of a value are shown. Report lines have it whole.
const longestValue = 400

func (f *entry) programValue(quote quoter) string {
	if f.Values == nil {
		return ""
	}
	return showValue(f.ProgramValue, quote)
}

func (f *entry) stateValue(quote quoter) string {
	if f.Values == nil {
		return ""
	}
	return showValue(f.StateValue, quote)
}

func showValue(value json.RawMessage, quote quoter) string {
	switch string(value) {
	case "":
		return "not known yet"
	case "null":
		return "nothing"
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

// inside names the keys that matter in a document, each with its two values where those are plain.
func (f *entry) inside(quote quoter) (items []string) {
	if f.Values == nil || len(f.InnerPaths) == 0 {
		return nil
	}
	program := openDocument(f.ProgramValue)
	state := openDocument(f.StateValue)
	for _, text := range f.InnerPaths[:min(len(f.InnerPaths), listed)] {
		item, path := quote(text), evidence.ParsePath(text)
		ours := scalarAt(program, path, quote)
		theirs := scalarAt(state, path, quote)
		if ours != "" && theirs != "" {
			item += ": " + ours + " in the program, " + theirs + " in state"
		}
		items = append(items, item)
	}
	if more := len(f.InnerPaths) - listed; more > 0 {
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
		absent := "absent"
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
