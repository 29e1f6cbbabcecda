package autofix

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/source"
)

// snippet is how a language that is not edited writes a fix, for the user to paste. Each format takes code.
type snippet struct {
	input       func(name string, value any) string
	ignore      string
	alias       string
	aliasPart   func(name, value string) string
	aliasJoin   string
	noParent    string
	deleteFirst string
}

func literal(value any) string { return string(plaintext.JSON(value)) }

func capital(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// snippets is by Pulumi's name for the language.
var snippets = map[string]*snippet{
	"go": {
		input:  func(name string, value any) string { return capital(name) + ": " + goInput(value) + "," },
		ignore: "pulumi.IgnoreChanges([]string{%s})", deleteFirst: "pulumi.DeleteBeforeReplace(true)",
		alias: "pulumi.Aliases([]pulumi.Alias{{%s}})", aliasJoin: ", ", noParent: "NoParent: pulumi.Bool(true)",
		aliasPart: func(name, value string) string { return capital(name) + ": " + goInput(value) },
	},
	"dotnet": {
		input:  func(name string, value any) string { return capital(name) + " = " + literal(value) + "," },
		ignore: "IgnoreChanges = { %s },", deleteFirst: "DeleteBeforeReplace = true,",
		alias: "Aliases = { new Alias { %s } },", aliasJoin: ", ", noParent: "NoParent = true",
		aliasPart: func(name, value string) string { return capital(name) + " = " + literal(value) },
	},
	"java": {
		input:  func(name string, value any) string { return "." + name + "(" + literal(value) + ")" },
		ignore: ".ignoreChanges(%s)", deleteFirst: ".deleteBeforeReplace(true)",
		alias:     ".aliases(Alias.builder()%s.build())",
		aliasPart: func(name, value string) string { return "." + name + "(" + literal(value) + ")" },
	},
}

func goInput(value any) string {
	switch value := value.(type) {
	case string:
		return "pulumi.String(" + strconv.Quote(value) + ")"
	case bool:
		return fmt.Sprintf("pulumi.Bool(%t)", value)
	}
	if strings.Contains(literal(value), ".") {
		return "pulumi.Float64(" + literal(value) + ")"
	}
	return "pulumi.Int(" + literal(value) + ")"
}

// adviceFor has a value only if the item's change was allowed to write it.
func adviceFor(item *Item, language string) (advice []string) {
	if len(item.changes) == 0 {
		return []string{item.Fix.Text}
	}
	change, code := item.changes[0], snippets[language]
	for _, step := range change.Steps {
		advice = append(advice, adviceForStep(step, change.Schema, code))
	}
	if change.Options.IsEmpty() {
		return advice
	}
	if option := code.option(change.Options); option != "" {
		return []string{"add this option: " + option}
	}
	return []string{item.Fix.Text}
}

// adviceForStep takes nil for a language without snippets.
func adviceForStep(step source.Step, schema *evidence.Schema, code *snippet) string {
	last := len(step.Path) - 1
	_, isObject := step.New.(map[string]any)
	_, isList := step.New.([]any)
	isField := last == 0 || schema.At(step.Path[:last]).Is().Type == evidence.ObjectType
	switch {
	case step.New == nil:
		return "remove " + step.Path.String()
	case code == nil || isObject || isList || !isField:
		return "set " + step.Path.String() + " to " + literal(step.New)
	case last == 0:
		return "write: " + code.input(step.Path.Top(), step.New)
	default:
		return "in " + step.Path[:last].String() + ", write: " + code.input(step.Path[last].Key, step.New)
	}
}

// option returns "" where there is no snippet.
func (s *snippet) option(options source.Options) string {
	switch {
	case s == nil:
		return ""
	case options.DeleteBeforeReplace:
		return s.deleteFirst
	case options.Alias != nil:
		return s.aliasOption(options.Alias)
	}
	quoted := make([]string, len(options.IgnoreChanges))
	for i, path := range options.IgnoreChanges {
		quoted[i] = literal(path)
	}
	return fmt.Sprintf(s.ignore, strings.Join(quoted, ", "))
}

func (s *snippet) aliasOption(parts *note.AliasParts) string {
	if parts.Parent != "" || (parts.NoParent && s.noParent == "") {
		return ""
	}
	var fields []string
	if parts.Name != "" {
		fields = append(fields, s.aliasPart("name", parts.Name))
	}
	if parts.Type != "" {
		fields = append(fields, s.aliasPart("type", parts.Type))
	}
	if parts.NoParent {
		fields = append(fields, s.noParent)
	}
	return fmt.Sprintf(s.alias, strings.Join(fields, s.aliasJoin))
}
