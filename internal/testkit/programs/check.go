package programs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/source"
)

// Declared is what a program passes for one resource, under the language's own names.
type Declared struct{ Inputs, Options map[string]any }

// Trial is a generated program, with the edits that it is to get.
type Trial struct {
	Text     string
	Requests []source.Request
	language Language
	want     map[string]Declared
	kept     []span
	newline  string
}

// NewTrial lets the seed's lowest bits choose CRLF, a byte order mark and tabs, so that eight seeds in a row have every mix.
func NewTrial(language Language, seed uint64, resources int) Trial {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	p := &printer{generator: g, language: language, unit: pick(g, "  ", "    ")}
	hasCRLF, hasMark, hasTabs := seed&1 != 0, seed&2 != 0, seed&4 != 0 && language != YAML
	if hasTabs {
		p.unit = "\t"
	}
	if hasMark {
		p.print("\ufeff")
	}
	p.print(language.head())

	t := Trial{language: language, want: map[string]Declared{}, newline: "\n"}
	line, counted := 1, 0
	for i := range resources {
		r := g.resource(i)
		line, counted = line+strings.Count(p.text.String()[counted:], "\n"), p.text.Len()
		target := source.TargetOf(r.name, "cloud:index:Thing")
		if language != YAML {
			target.Line = line
		}
		change := source.Change{Steps: source.Steps(r.before, r.after), Options: r.options, Schema: Schema}
		isEdited := len(change.Steps) > 0 || !r.options.IsEmpty()
		if isEdited {
			t.Requests = append(t.Requests, source.Request{Target: target, Changes: []source.Change{change}})
		}
		p.keeping(!isEdited, func() { p.declaration(r) })
		p.print("\n")
		t.want[r.name] = language.declared(r)
	}
	t.Text, t.kept = p.text.String(), p.kept
	if hasCRLF {
		t.saveWithCRLF()
	}
	return t
}

func (t *Trial) saveWithCRLF() {
	var breaks []int
	for at, r := range t.Text {
		if r == '\n' {
			breaks = append(breaks, at)
		}
	}
	moved := func(at int) int {
		before, _ := slices.BinarySearch(breaks, at)
		return at + before
	}
	for i, kept := range t.kept {
		t.kept[i] = span{moved(kept.start), moved(kept.end)}
	}
	t.Text, t.newline = strings.ReplaceAll(t.Text, "\n", "\r\n"), "\r\n"
}

func (l Language) declared(r resource) Declared {
	inputs, _ := l.renamed(Schema, r.after).(values)
	options := values{}
	var ignored []any
	for _, path := range slices.Concat(r.ignored, r.options.IgnoreChanges) {
		if isTopLevel := !strings.ContainsAny(path, ".["); isTopLevel {
			path = l.nameOf(path)
		}
		ignored = append(ignored, path)
	}
	if ignored != nil {
		options[l.nameOf("ignoreChanges")] = ignored
	}
	if alias := r.options.Alias; alias != nil {
		options["aliases"] = []any{values{"name": alias.Name}}
	}
	if r.options.DeleteBeforeReplace {
		options[l.nameOf("deleteBeforeReplace")] = true
	}
	return Declared{inputs, options}
}

func (l Language) renamed(s *evidence.Schema, value any) any {
	switch value := value.(type) {
	case values:
		fields := values{}
		for key, child := range value {
			name := key
			if s.Type == evidence.ObjectType {
				name = l.nameOf(key)
			}
			fields[name] = l.renamed(s.Child(evidence.Key(key)), child)
		}
		return fields
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = l.renamed(s.Element, element)
		}
		return elements
	default:
		return value
	}
}

// Check edits the program as if it were in a folder. run must return what the edited text declares, by name.
func (t Trial) Check(ctx context.Context, folder string, run func(text string) (map[string]Declared, error)) error {
	file := filepath.Join(folder, string(t.language))
	edits, outcomes, err := source.Edit(ctx, source.EditorFor(file), file, t.Text, t.Requests)
	if err != nil {
		return fmt.Errorf("%w:\n%s", err, t.Text)
	}
	for i, outcome := range outcomes {
		if outcome.Refusal != nil {
			return fmt.Errorf("%s is refused, because %w:\n%s", t.Requests[i].Target.Name, outcome.Refusal, t.Text)
		}
	}
	edited, err := udiff.Apply(t.Text, edits)
	if err != nil {
		return err
	}
	patch := udiff.Unified("before", "after", t.Text, edited)
	for _, kept := range t.kept {
		touches := func(edit udiff.Edit) bool { return edit.Start < kept.end && edit.End > kept.start }
		if slices.ContainsFunc(edits, touches) {
			return fmt.Errorf("an edit touches %q:\n%s", t.Text[kept.start:kept.end], patch)
		}
	}
	if strings.ContainsAny(strings.ReplaceAll(edited, t.newline, ""), "\r\n") || edited[0] != t.Text[0] {
		return fmt.Errorf("the line ends or the byte order mark have changed:\n%q", edited)
	}
	got, err := run(edited)
	if err != nil {
		return fmt.Errorf("%w:\n%s", err, patch)
	}
	if difference := cmp.Diff(t.want, got, cmpopts.EquateEmpty()); difference != "" {
		return fmt.Errorf("the program declares (-wanted +got):\n%s\n%s", difference, patch)
	}
	return nil
}
