package source

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"strconv"

	"github.com/pulumi/pulumi/pkg/v3/codegen/python"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

//go:embed python.py
var pythonParser string

// pythonEditor edits Python, in which a resource is `Type(name, input=value, opts=options)`, or `Type(name, TypeArgs(...), options)`.
type pythonEditor struct{}

func (pythonEditor) parse(ctx context.Context, file, text string) (*program, error) {
	// -I keeps the project's own files from being imported in the place of the standard library's.
	return parseInChild(ctx, file, text, pythonProgram(), "-I", "-c", pythonParser)
}

// pythonProgram looks where Pulumi does.
func pythonProgram() string {
	if chosen := os.Getenv("PULUMI_PYTHON_CMD"); chosen != "" {
		return chosen
	}
	if _, err := exec.LookPath("python3"); err == nil {
		return "python3"
	}
	return "python"
}

// positional returns the arguments that follow the name and have no keyword.
func positional(d *declaration) (arguments []*node) {
	for _, e := range d.Root.Entries[1:] {
		if e.Key == nil {
			arguments = append(arguments, e.Value)
		}
	}
	return arguments
}

// argumentsOf returns nil for what a declaration does not have. One positional argument may be either, so the parser
// gives a call of ResourceOptions that name.
func argumentsOf(d *declaration) (inputs, options *node, err error) {
	rest := positional(d)
	switch {
	case len(rest) == 2:
		inputs, options = rest[0], rest[1]
	case len(rest) == 1 && rest[0].Function == "ResourceOptions":
		options = rest[0]
	case len(rest) == 1 && (rest[0].hasFields() || d.Root.field("opts") != nil):
		inputs = rest[0]
	case len(rest) > 0:
		return nil, nil, errComputed
	}
	// A resource may also have an input named args.
	if e := d.Root.field("args"); e != nil && e.Value.Function == d.Type+"Args" {
		inputs = e.Value
	}
	if e := d.Root.field("opts"); e != nil {
		options = e.Value
	}
	return inputs, options, nil
}

func (pythonEditor) inputsOf(d *declaration) (*node, error) {
	inputs, _, err := argumentsOf(d)
	if inputs == nil {
		return d.Root, err
	}
	return inputs, nil
}

func (py pythonEditor) addOptions(p *program, d *declaration, options Options) error {
	_, existing, err := argumentsOf(d)
	if err != nil || (existing == nil && d.Root.IsPartial) {
		return errComputed
	}
	var alias *node
	if parts := options.Alias; parts != nil {
		if parts.Parent != "" {
			return errOldParent
		}
		alias = aliasFields(keywords, parts, "type_")
		alias.Function = p.fromSDK("Alias")
		if parts.NoParent {
			alias.set("parent", newCode(p.fromSDK("ROOT_STACK_RESOURCE")))
		}
	}
	var ignored []string
	for _, path := range options.IgnoreChanges {
		// The SDK translates the name of a top-level property, and passes on any longer path as it is.
		if steps := evidence.ParsePath(path); len(steps) == 1 && steps.Top() == path {
			path = py.fieldName(path)
		}
		ignored = append(ignored, path)
	}
	added := optionsNode(py, keywords, ignored, alias, options.DeleteBeforeReplace)
	class := func() string {
		added.Function = p.fromSDK("ResourceOptions")
		return added.Function
	}
	if existing == nil {
		class()
		d.Root.set("opts", added)
		return nil
	}
	mergeOrWrap(existing, added, func() string { return class() + ".merge" })
	return nil
}

func (pythonEditor) fieldName(name string) string { return python.PyName(name) }

func (pythonEditor) style() style {
	return style{null: "None", yes: "True", no: "False", comment: "#", indent: "    "}
}

// quote uses Go's escapes, all of which Python has too.
func (pythonEditor) quote(text string, like byte) string {
	if like == '\'' {
		return singleQuoted(strconv.Quote(text))
	}
	return strconv.Quote(text)
}

func (py pythonEditor) key(name string, like byte) string { return py.quote(name, like) }
