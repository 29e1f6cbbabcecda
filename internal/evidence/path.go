package evidence

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Indexes that stand for something other than one position.
const (
	// AnyIndex is any element of a list or set.
	AnyIndex = -1
	// CountIndex is the number of elements of a list, set or map.
	CountIndex = -2
	keyIndex   = -3
)

// Step is one key or index of a path.
type Step struct {
	Key   string
	Index int
}

// Key returns the step to an object's field or a map's entry.
func Key(key string) Step { return Step{Key: key, Index: keyIndex} }

// Index returns the step to a list's element.
func Index(i int) Step { return Step{Index: i} }

// IsKey reports whether the step is a key and not an index.
func (s Step) IsKey() bool { return s.Index == keyIndex }

// Path is a Pulumi property path. The empty path is the whole resource.
type Path []Step

// ParsePath reads a Pulumi property path, with "*" as AnyIndex. Text that does not parse gives its first
// name alone, so that nothing unchecked is ever printed.
func ParsePath(text string) Path {
	parsed, err := resource.ParsePropertyPath(text)
	if err != nil {
		if end := strings.IndexAny(text, ".["); end >= 0 {
			text = text[:end]
		}
		return Path{Key(text)}
	}
	path := make(Path, 0, len(parsed))
	quotesStar := strings.Contains(text, `"*"`)
	for _, step := range parsed {
		switch step := step.(type) {
		case int:
			path = append(path, Index(max(step, AnyIndex)))
		case string:
			if step == "*" && !quotesStar {
				path = append(path, Index(AnyIndex))
			} else {
				path = append(path, Key(step))
			}
		}
	}
	return path
}

// String spells the path as Pulumi does.
func (p Path) String() string {
	text := make([]byte, 0, 64)
	for i, step := range p {
		switch {
		case step.Index == AnyIndex:
			text = append(text, "[*]"...)
		case step.Index >= 0:
			text = append(strconv.AppendInt(append(text, '['), int64(step.Index), 10), ']')
		case !step.IsKey():
		case !isPlainName(step.Key):
			text = append(text, `["`+strings.ReplaceAll(step.Key, `"`, `\"`)+`"]`...)
		case i > 0:
			text = append(append(text, '.'), step.Key...)
		default:
			text = append(text, step.Key...)
		}
	}
	return string(text)
}

func isPlainName(key string) bool {
	for _, c := range []byte(key) {
		isWordCharacter := unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || c == '_'
		if c > unicode.MaxASCII || !isWordCharacter {
			return false
		}
	}
	return key != ""
}

// Append returns a new path, never one that shares p's memory.
func (p Path) Append(steps ...Step) Path { return slices.Concat(p, steps) }

// Top is the name of the top-level property, or "" for the whole resource.
func (p Path) Top() string {
	if len(p) == 0 {
		return ""
	}
	return p[0].Key
}

// OutermostList returns the path of the first list or set that p passes through.
func (p Path) OutermostList() (Path, bool) {
	i := slices.IndexFunc(p, func(s Step) bool { return !s.IsKey() })
	return p[:max(i, 0)], i >= 0
}

// WithoutIndexes returns the path with every index as AnyIndex.
func (p Path) WithoutIndexes() Path {
	general := p.Append()
	for i, step := range general {
		if !step.IsKey() {
			general[i] = Index(AnyIndex)
		}
	}
	return general
}

// In returns what is at the path in a value that encoding/json has decoded, or nil.
func (p Path) In(value any) any {
	for _, step := range p {
		fields, _ := value.(map[string]any)
		elements, _ := value.([]any)
		value = fields[step.Key]
		if step.Index >= 0 && step.Index < len(elements) {
			value = elements[step.Index]
		}
	}
	return value
}
