package source

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// yamlEditor edits Pulumi YAML, which may also be written as JSON.
type yamlEditor struct{ isJSON bool }

func (yamlEditor) parse(_ context.Context, _, text string) (*program, error) { return parseYAML(text) }

func (yamlEditor) inputsOf(d *declaration) (*node, error) { return sectionOf(d, "properties") }

// sectionOf returns a resource's properties or options, and adds them if it has none.
func sectionOf(d *declaration, name string) (*node, error) {
	if e := d.Root.field(name); e != nil {
		return e.Value, nil
	}
	if d.Root.Kind != object || d.Root.IsPartial {
		return nil, errComputed
	}
	d.Root.set(name, newNode(object))
	return d.Root.field(name).Value, nil
}

func (y yamlEditor) addOptions(p *program, d *declaration, options Options) error {
	var alias *node
	if parts := options.Alias; parts != nil {
		alias = aliasFields(object, parts, "type")
		if parts.NoParent {
			alias.set("noParent", newScalar(true))
		}
		if parts.Parent != "" {
			parent, err := p.find(TargetOf(urns.Name(parts.Parent), urns.Type(parts.Parent)))
			if err != nil || !identifier.MatchString(parent.key) {
				return errOldParent
			}
			alias.set("parent", newCode(`"${`+parent.key+`}"`))
		}
	}
	existing, err := sectionOf(d, "options")
	if err != nil {
		return err
	}
	if !mergeInto(existing, optionsNode(y, object, options.IgnoreChanges, alias, options.DeleteBeforeReplace)) {
		return errComputed
	}
	return nil
}

func (yamlEditor) fieldName(name string) string { return name }

func (yamlEditor) style() style {
	return style{null: "null", yes: "true", no: "false", comment: "#", indent: "  "}
}

// plainText has nothing that means something to YAML, in either of its styles.
var plainText = regexp.MustCompile(`^[\pL\pN_/]([\pL\pN_./@+=-]| [\pL\pN])*$`)

func (y yamlEditor) quote(text string, like byte) string {
	text = EscapeInterpolation(text)
	// The library knows which words would be read as numbers, dates or booleans.
	encoded, _ := yaml.Marshal(text) // Any string can be written.
	switch {
	case y.isJSON:
		return string(plaintext.JSON(text))
	case like == 0 && plainText.MatchString(text) && string(encoded) == text+"\n":
		return text
	case like == '\'' && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	default:
		return strconv.Quote(text)
	}
}

func (y yamlEditor) key(name string, _ byte) string { return y.quote(name, 0) }

// EscapeInterpolation writes a text so that Pulumi YAML reads it back. That takes $$ for $, and ${ for an expression.
func EscapeInterpolation(text string) string {
	if strings.Contains(text, "${") || strings.Contains(text, "$$") {
		return strings.ReplaceAll(text, "$", "$$")
	}
	return text
}

// unescapeInterpolation reports false for a text with an expression in it.
func unescapeInterpolation(text string) (literal string, isLiteral bool) {
	return strings.ReplaceAll(text, "$$", "$"), !strings.Contains(strings.ReplaceAll(text, "$$", ""), "${")
}
