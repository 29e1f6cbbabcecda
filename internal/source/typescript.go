package source

import (
	"context"
	_ "embed"
	"regexp"

	"github.com/diffexplain/diffexplain/internal/plaintext"
)

//go:embed typescript.js
var typeScriptParser string

// typeScriptEditor edits TypeScript and JavaScript, in which a resource is `new Type(name, inputs, options)`.
type typeScriptEditor struct{}

func (typeScriptEditor) parse(ctx context.Context, file, text string) (*program, error) {
	return parseInChild(ctx, file, text, "node", "--input-type=commonjs", "--eval", typeScriptParser, file)
}

// argument returns the one at an index, and adds empty objects up to it.
func argument(d *declaration, index int) (*node, error) {
	if d.Root.IsPartial {
		return nil, errComputed
	}
	for len(d.Root.Entries) <= index {
		d.Root.add(nil, newNode(object))
	}
	return d.Root.Entries[index].Value, nil
}

func (typeScriptEditor) inputsOf(d *declaration) (*node, error) { return argument(d, 1) }

func (t typeScriptEditor) addOptions(p *program, d *declaration, options Options) error {
	var alias *node
	if parts := options.Alias; parts != nil {
		if parts.Parent != "" {
			return errOldParent
		}
		alias = aliasFields(object, parts, "type")
		if parts.NoParent {
			alias.set("parent", newCode(p.fromSDK("rootStackResource")))
		}
	}
	existing, err := argument(d, 2)
	if err != nil {
		return err
	}
	added := optionsNode(t, object, options.IgnoreChanges, alias, options.DeleteBeforeReplace)
	mergeOrWrap(existing, added, func() string { return p.fromSDK("mergeOptions") })
	return nil
}

func (typeScriptEditor) fieldName(name string) string { return name }

func (typeScriptEditor) style() style {
	return style{null: "null", yes: "true", no: "false", padding: " ", comment: "//", indent: "    "}
}

func (typeScriptEditor) quote(text string, like byte) string {
	if like == '\'' {
		return singleQuoted(string(plaintext.JSON(text)))
	}
	return string(plaintext.JSON(text))
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (t typeScriptEditor) key(name string, like byte) string {
	if identifier.MatchString(name) {
		return name
	}
	return t.quote(name, like)
}
