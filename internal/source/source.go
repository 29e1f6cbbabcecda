// Package source edits the declarations of resources in a program's files.
//
// A language's [Editor] parses a file only to find where its literals are, and says how to spell new ones. The rest is
// shared: a [Change] is made to the tree of those literals, and the tree then gives the bytes to splice in. Every other
// byte stays.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Editor knows one language.
type Editor interface {
	// parse takes the file's name only to choose a dialect, and to find the project's own parser.
	parse(ctx context.Context, file, text string) (*program, error)
	// inputsOf returns the object that has a declaration's inputs, and adds one if there is none.
	inputsOf(d *declaration) (*node, error)
	// addOptions merges options with those that the declaration has.
	addOptions(p *program, d *declaration, options Options) error
	spelling
}

// EditorFor returns nil for a file that no editor knows.
func EditorFor(file string) Editor {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".yaml", ".yml":
		return yamlEditor{}
	case ".json":
		return yamlEditor{isJSON: true}
	case ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs":
		return typeScriptEditor{}
	case ".py":
		return pythonEditor{}
	default:
		return nil
	}
}

// Target is a resource to edit.
type Target struct {
	// Name is the resource's name, and Type the last part of its type.
	Name, Type string
	// Package starts its type.
	Package string
	// Line and Column are where the SDK says that it is declared. They are 0 if it does not.
	Line, Column int
}

// TargetOf takes a type such as aws:s3/bucket:Bucket.
func TargetOf(name, token string) Target {
	parts := strings.Split(token, ":")
	return Target{Name: name, Package: parts[0], Type: parts[len(parts)-1]}
}

// Request asks for the first of some changes that can be made.
type Request struct {
	Target  Target
	Changes []Change
}

// Outcome says what became of a [Request].
type Outcome struct {
	// Made is the index of the change that was made, unless there is a Refusal. That is then the first change's.
	Made    int
	Refusal error
	// Line is the declaration's, if it was found.
	Line int
}

// MaxFileBytes is the size of the largest file that is edited.
const MaxFileBytes = 32 << 20

const byteOrderMark = "\ufeff"

// Edit returns the edits to a file's text, in order, and an outcome for each request. After an error nothing may be edited.
func Edit(ctx context.Context, editor Editor, file, text string, requests []Request) ([]udiff.Edit, []Outcome, error) {
	if !utf8.ValidString(text) {
		return nil, nil, errors.New("it is not saved as UTF-8")
	}
	body := strings.TrimPrefix(text, byteOrderMark)
	p, err := editor.parse(ctx, file, body)
	if err != nil {
		return nil, nil, err
	}
	p.index(body)

	outcomes := make([]Outcome, len(requests))
	isChanged := map[*declaration]bool{}
	for i, request := range requests {
		d, err := p.find(request.Target)
		if err != nil {
			outcomes[i].Refusal = err
			continue
		}
		outcomes[i] = makeFirst(editor, p, d, request.Changes)
		isChanged[d] = isChanged[d] || outcomes[i].Refusal == nil
	}
	changed := slices.DeleteFunc(slices.Clone(p.Declarations), func(d *declaration) bool { return !isChanged[d] })
	if len(changed) == 0 {
		return nil, outcomes, nil
	}

	edits := splice(editor, p, changed)
	if err := verify(ctx, editor, file, body, edits, changed); err != nil {
		return nil, nil, err
	}
	for i := range edits {
		edits[i].Start += len(text) - len(body)
		edits[i].End += len(text) - len(body)
	}
	return edits, outcomes, nil
}

// makeFirst tries each change on a copy, so that one which is refused half-way leaves no trace.
func makeFirst(editor Editor, p *program, d *declaration, changes []Change) Outcome {
	outcome := Outcome{Line: d.Line}
	for i, change := range changes {
		before, neededImport := d.Root.clone(), p.needsImport
		err := change.makeIn(editor, p, d)
		if err == nil {
			return Outcome{Made: i, Line: d.Line}
		}
		d.Root, p.needsImport = before, neededImport
		outcome.Refusal = cmp.Or(outcome.Refusal, err)
	}
	return outcome
}

var errWouldDamage = errors.New("its layout is too unusual to edit safely")

// verify parses the edited text, in which each changed declaration must hold what was intended and nothing else.
func verify(ctx context.Context, editor Editor, file, text string, edits []udiff.Edit, changed []*declaration) error {
	edited, err := udiff.Apply(text, edits)
	if err != nil {
		return errWouldDamage
	}
	p, err := editor.parse(ctx, file, edited)
	if err != nil {
		return cmp.Or(ctx.Err(), errWouldDamage)
	}
	byStart := map[int]*declaration{}
	for _, d := range p.Declarations {
		byStart[d.Start] = d
	}
	shift := 0
	for _, d := range changed {
		for ; len(edits) > 0 && edits[0].End <= d.Start; edits = edits[1:] {
			shift += len(edits[0].New) - (edits[0].End - edits[0].Start)
		}
		now := byStart[d.Start+shift]
		if now == nil || !reflect.DeepEqual(now.Root.meaning(), d.Root.meaning()) {
			return fmt.Errorf("at line %d %w", d.Line, errWouldDamage)
		}
	}
	return nil
}
