// Package programs is the property test of the source editors. It generates a program and random edits, has them made,
// and runs the result.
package programs

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/source"
)

type values = map[string]any

func field(name string, t evidence.Type, element *evidence.Schema) *evidence.Schema {
	return &evidence.Schema{Traits: evidence.Traits{Name: name, Type: t}, Element: element}
}

func object(name string, all ...*evidence.Schema) *evidence.Schema {
	fields := &evidence.Fields{All: all, ByName: map[string]*evidence.Schema{}}
	for _, f := range all {
		fields.ByName[f.Name] = f
	}
	return &evidence.Schema{Traits: evidence.Traits{Name: name, Type: evidence.ObjectType}, Fields: func() *evidence.Fields { return fields }}
}

var (
	anyText = field("", evidence.StringType, nil)
	// Schema is that of every generated resource.
	Schema = object("",
		field("diskSize", evidence.FloatType, nil), field("displayName", evidence.StringType, nil), field("enabled", evidence.BoolType, nil),
		field("tags", evidence.MapType, anyText), field("zoneNames", evidence.ListType, anyText),
		object("bootDisk", field("sizeGb", evidence.FloatType, nil), field("diskLabel", evidence.StringType, nil), field("extraTags", evidence.MapType, anyText)),
		field("networkRules", evidence.ListType, object("", field("portNumber", evidence.FloatType, nil), field("protocolName", evidence.StringType, nil))),
	)

	// texts has what a careless editor would turn into code, an interpolation or another type.
	texts = []string{
		"a", "web server", "", "true", "12", "1e3", "null", "~", "2026-01-02", "it's", `say "hi"`, `back\slash\n`, "two\nlines\n", "tab\t", " edge ",
		"${secret}", "$${kept}", "$5 and $$", "`${1+1}`", "{0} %s", "a: b # c", "- x", "[a, b]", "*/ //", "naïve", "Привет", "日本語", "😀", "\u2028", "\x00\x1b[0m",
	}
	mapKeys = []string{"team", "appName", "cost center", "a.b/c", "имя", "it's", "7"}
	numbers = []float64{0, 1, -3, 0.5, 8080, 1 << 40}
)

// sharedText is the value of a variable that programs refer to. No edit may touch such a reference.
const sharedText = "from a variable"

// resource is one declaration, and the change that it is to get.
type resource struct {
	name          string
	before, after values
	// ignored is the ignoreChanges that it has, if any.
	ignored []string
	options source.Options
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// children returns the names that an object or a map may have.
func children(s *evidence.Schema) []string {
	if s.Type == evidence.MapType {
		return mapKeys
	}
	return slices.Sorted(maps.Keys(s.Properties().ByName))
}

func (g generator) value(s *evidence.Schema) any {
	switch s.Type {
	case evidence.FloatType:
		return pick(g, numbers...)
	case evidence.BoolType:
		return g.oneIn(2)
	case evidence.StringType:
		return pick(g, texts...)
	case evidence.ListType:
		elements := make([]any, g.IntN(4))
		for i := range elements {
			elements[i] = g.value(s.Element)
		}
		return elements
	}
	fields := values{}
	for _, name := range children(s) {
		if g.oneIn(2) {
			fields[name] = g.value(s.Child(evidence.Key(name)))
		}
	}
	return fields
}

// edited changes, removes or adds some parts of a value.
func (g generator) edited(s *evidence.Schema, old any) any {
	switch old := old.(type) {
	case values:
		fields := maps.Clone(old)
		for _, name := range children(s) {
			switch {
			case old[name] == sharedText || !g.oneIn(3):
			case g.oneIn(3):
				delete(fields, name)
			default:
				fields[name] = g.edited(s.Child(evidence.Key(name)), old[name])
			}
		}
		return fields
	case []any:
		elements := []any{}
		for _, element := range old {
			if g.oneIn(4) {
				element = g.edited(s.Element, element)
			}
			if !g.oneIn(4) {
				elements = append(elements, element)
			}
		}
		if g.oneIn(4) {
			elements = append(elements, g.value(s.Element))
		}
		return elements
	default:
		return g.value(s)
	}
}

func (g generator) resource(index int) resource {
	r := resource{name: fmt.Sprint("r", index)}
	r.before, _ = g.value(Schema).(values)
	if g.oneIn(4) {
		r.before["displayName"] = sharedText
	}
	if g.oneIn(3) {
		r.ignored = []string{"enabled"}
	}
	r.after = r.before
	if !g.oneIn(4) {
		r.after, _ = g.edited(Schema, r.before).(values)
	}
	switch g.IntN(8) {
	case 0:
		r.options.IgnoreChanges = []string{"diskSize", `tags["it's"]`, "bootDisk.sizeGb"}
	case 1:
		r.options.Alias = &note.AliasParts{Name: pick(g, texts[:2]...) + pick(g, texts...)}
	case 2:
		r.options.DeleteBeforeReplace = true
	}
	return r
}
