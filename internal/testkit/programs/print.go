package programs

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// Language is the name of a program's file.
type Language string

// The languages.
const (
	YAML       Language = "Pulumi.yaml"
	TypeScript Language = "index.ts"
	JavaScript Language = "index.js"
	Python     Language = "__main__.py"
)

// printer writes a program in a random layout. It shares no code with the editors.
type printer struct {
	generator
	language Language
	unit     string
	text     strings.Builder
	// kept has the stretches of the text that no edit may touch.
	kept []span
}

type span struct{ start, end int }

func (p *printer) print(parts ...string) { p.text.WriteString(strings.Join(parts, "")) }

// keeping marks what a function prints as not to be touched.
func (p *printer) keeping(isKept bool, write func()) {
	start := p.text.Len()
	write()
	if isKept {
		p.kept = append(p.kept, span{start, p.text.Len()})
	}
}

var capital = regexp.MustCompile(`[A-Z]`)

// nameOf spells a field's name.
func (l Language) nameOf(name string) string {
	if l == Python {
		return strings.ToLower(capital.ReplaceAllString(name, "_$0"))
	}
	return name
}

var simpleText = regexp.MustCompile(`^[\pL][\pL ]*\pL$`)

func (p *printer) quoted(text string) string {
	isSimple := simpleText.MatchString(text) && text != "true" && text != "null"
	switch {
	case isSimple && p.language == YAML && p.oneIn(2):
		return text
	case isSimple && p.oneIn(2):
		return "'" + text + "'"
	case p.language == YAML:
		return strconv.Quote(strings.ReplaceAll(text, "$", "$$"))
	case p.language == Python:
		return strconv.Quote(text)
	default:
		return string(plaintext.JSON(text))
	}
}

func (p *printer) scalar(value any) string {
	text, isText := value.(string)
	switch {
	case value == sharedText && p.language == YAML:
		return `"${shared}"`
	case value == sharedText:
		return "shared"
	case isText:
		return p.quoted(text)
	case p.language == Python:
		return strings.NewReplacer("true", "True", "false", "False").Replace(string(plaintext.JSON(value)))
	default:
		return string(plaintext.JSON(value))
	}
}

// item is a field or an element, and its value after the edit. That is nil where it is hard to tell, as in a list.
type item struct {
	name          string
	schema        *evidence.Schema
	before, after any
}

func (it item) isKept() bool { return reflect.DeepEqual(it.before, it.after) }

func (it item) items() (items []item) {
	if elements, isList := it.before.([]any); isList {
		for _, element := range elements {
			items = append(items, item{schema: it.schema.Element, before: element})
		}
		return items
	}
	before, _ := it.before.(values)
	after, _ := it.after.(values)
	for _, name := range children(it.schema) {
		if before[name] != nil {
			items = append(items, item{name, it.schema.Child(evidence.Key(name)), before[name], after[name]})
		}
	}
	return items
}

func (p *printer) key(parent *evidence.Schema, name string) string {
	if parent.Type == evidence.MapType || p.language == Python {
		if parent.Type == evidence.ObjectType {
			name = p.language.nameOf(name)
		}
		return p.quoted(name)
	}
	return name
}

func (p *printer) comment(isKept bool) {
	if !p.oneIn(4) {
		return
	}
	mark := "#"
	if p.language == TypeScript || p.language == JavaScript {
		mark = "//"
	}
	p.print("  ")
	p.keeping(isKept, func() { p.print(mark, pick(p.generator, " a, b: {c}", " 説明 😀", ` it's "so"`)) })
}

// brackets prints a collection on one line, or with a line for each entry.
func (p *printer) brackets(open, closing, indent string, commentsAreKept bool, entries ...func(indent string)) {
	p.print(open)
	hasLines := len(entries) > 0 && p.oneIn(2)
	for i, entry := range entries {
		if hasLines {
			p.print("\n", indent, p.unit)
		} else if i > 0 {
			p.print(" ")
		}
		entry(indent + p.unit)
		if i < len(entries)-1 || (hasLines && p.oneIn(2)) {
			p.print(",")
		}
		if hasLines {
			p.comment(commentsAreKept)
		}
	}
	if hasLines {
		p.print("\n", indent)
	}
	p.print(closing)
}

// entries returns what prints each of a collection's. As keywords they are Python's arguments.
func (p *printer) entries(it item, asKeywords bool) (entries []func(string)) {
	for _, child := range it.items() {
		entries = append(entries, func(indent string) {
			p.keeping(child.isKept(), func() {
				switch {
				case asKeywords:
					p.print(p.language.nameOf(child.name), "=")
				case child.name != "":
					p.print(p.key(it.schema, child.name), ": ")
				}
				p.inline(child, indent)
			})
		})
	}
	return entries
}

func (p *printer) inline(it item, indent string) {
	stays := it.after != nil
	switch t := it.schema.Type; {
	case t == evidence.ListType:
		p.brackets("[", "]", indent, stays, p.entries(it, false)...)
	case t == evidence.ObjectType && p.language == Python && p.oneIn(2):
		p.brackets("cloud.PartArgs(", ")", indent, stays, p.entries(it, true)...)
	case t == evidence.ObjectType || t == evidence.MapType:
		p.brackets("{", "}", indent, stays, p.entries(it, false)...)
	default:
		p.print(p.scalar(it.before))
	}
}

// block prints a YAML value after its colon or dash.
func (p *printer) block(it item, indent string, followsDash bool) {
	var items []item
	if t := it.schema.Type; t == evidence.ListType || t == evidence.MapType || t == evidence.ObjectType {
		items = it.items()
	}
	switch {
	case it.before == "two\nlines\n":
		p.print(" |\n", indent, "two\n", indent, "lines")
		return
	case len(items) == 0 || p.oneIn(4):
		p.print(" ")
		p.inline(it, indent)
		p.comment(it.after != nil)
		return
	}
	for i, child := range items {
		if followsDash && i == 0 {
			p.print(" ")
		} else {
			p.print("\n", indent)
		}
		p.keeping(child.isKept(), func() {
			if child.name == "" {
				p.print("-")
				p.block(child, indent+"  ", true)
			} else {
				p.print(p.key(it.schema, child.name), ":")
				p.block(child, indent+p.unit, false)
			}
		})
	}
}

func (p *printer) declaration(r resource) {
	inputs := item{schema: Schema, before: r.before, after: r.after}
	name := func(string) { p.keeping(true, func() { p.print(strconv.Quote(r.name)) }) }
	saying := func(text string) func(string) { return func(string) { p.print(text) } }
	var ignored string
	if r.ignored != nil {
		ignored = "[" + p.quoted(r.ignored[0]) + "]"
	}
	// Options that are a variable must be merged with, and not edited.
	isShared := p.oneIn(3)

	switch p.language {
	case YAML:
		inner := p.unit + p.unit
		p.keeping(true, func() { p.print(p.unit, r.name, ":\n", inner, "type: cloud:index:Thing") })
		if len(r.before) > 0 {
			p.print("\n", inner, "properties:")
			p.block(inputs, inner+p.unit, false)
		}
		if ignored != "" {
			p.print("\n", inner, "options:", pick(p.generator, " {ignoreChanges: "+ignored+"}", "\n"+inner+p.unit+"ignoreChanges: "+ignored))
		}
	case Python:
		arguments := append([]func(string){name}, p.entries(inputs, true)...)
		if ignored != "" && isShared {
			arguments = append(arguments, saying("opts=common"))
		} else if ignored != "" {
			arguments = append(arguments, saying("opts=cloud.pulumi.ResourceOptions(ignore_changes="+ignored+")"))
		}
		p.brackets(r.name+" = cloud.Thing(", ")", "", true, arguments...)
	default:
		arguments := []func(string){name, func(indent string) { p.inline(inputs, indent) }}
		if ignored != "" && isShared {
			arguments = append(arguments, saying("common"))
		} else if ignored != "" {
			arguments = append(arguments, saying("{ ignoreChanges: "+ignored+" }"))
		}
		p.brackets("const "+r.name+" = new cloud.Thing(", ");", "", true, arguments...)
	}
}

// head is what comes before the resources. It does not import Pulumi, so that an edit may have to.
func (l Language) head() string {
	return fmt.Sprintf(map[Language]string{
		YAML:       "# Пример\nname: demo\nruntime: yaml\nvariables:\n  shared: %q\nresources:\n",
		Python:     "\"\"\"Пример.\"\"\"\nimport cloud\n\nshared = %q\ncommon = cloud.pulumi.ResourceOptions(ignore_changes=['enabled'])\n",
		TypeScript: "// Пример\nimport * as cloud from \"cloud\";\n\nconst shared: string = %q;\nconst common = { ignoreChanges: ['enabled'] };\n",
		JavaScript: "'use strict';\nconst cloud = require('cloud');\n\nconst shared = %q;\nconst common = { ignoreChanges: ['enabled'] };\n",
	}[l], sharedText)
}
