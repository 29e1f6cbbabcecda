package autofix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/source"
)

// Plan is the edits for one run. Making it changes nothing.
type Plan struct {
	// Items has one for each fix that edits the program, whether it is made or not.
	Items []*Item
	Files []*File
	// Problems has one for each file, or missing tool, that stopped some items.
	Problems []error
	// OtherStacks names those that share the edited program.
	OtherStacks []string
}

var errSeeProblem = errors.New("its file cannot be edited")

// NewPlan takes the notes of a preview that began at the given time.
func NewPlan(ctx context.Context, d *driver.Driver, lines []*report.Line, choice Choice, start time.Time) *Plan {
	p := &Plan{Items: itemsOf(lines, choice)}
	if len(p.Items) == 0 {
		return p
	}
	inputs, sites := d.NewInputs(lines), newSites(d)
	for _, item := range p.Items {
		item.Place = item.Lines[0].Where().DeclaredAt
		if inner := item.Lines[0].Where().DeclaredIn; inner != "" {
			item.Place = inner
		}
		item.prepare(inputs)
		if item.Refusal == nil {
			item.Refusal = sites.refusalAt(item.URN)
		}
	}

	copies := sites.settleShared(p.Items)
	byFile := map[string][]*Item{}
	for _, item := range p.Items {
		if copies[item] != nil {
			file := sites.of(item.URN).file
			byFile[file] = append(byFile[file], item)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		outcomes := p.editFile(ctx, name, start, requestsOf(sites, byFile[name]))
		for i, outcome := range outcomes {
			for _, item := range copies[byFile[name][i]] {
				item.settle(outcome, name)
			}
		}
	}

	for _, item := range p.Items {
		if item.Refusal != nil {
			item.Advice = adviceFor(item, sites.languageOf(item.URN))
		}
	}
	if made := p.Made(); len(made) > 0 {
		p.OtherStacks = sites.projectOf(made[0].URN).OtherStacks(urns.StackOf(made[0].URN).Name)
	}
	return p
}

func requestsOf(sites *sites, items []*Item) (requests []source.Request) {
	for _, item := range items {
		at := sites.of(item.URN)
		target := source.TargetOf(urns.Name(item.URN), urns.Type(item.URN))
		target.Line, target.Column = at.line, at.column
		requests = append(requests, source.Request{Target: target, Changes: item.changes})
	}
	return requests
}

// editFile returns an outcome for each request.
func (p *Plan) editFile(ctx context.Context, name string, start time.Time, requests []source.Request) (outcomes []source.Outcome) {
	file, err := readFile(name, start)
	if err == nil {
		file.edits, outcomes, err = source.Edit(ctx, source.EditorFor(name), name, file.before, requests)
	}
	if err == nil {
		if len(file.edits) > 0 {
			p.Files = append(p.Files, file)
		}
		return outcomes
	}

	var missing source.MissingToolError
	if !errors.As(err, &missing) {
		err = fmt.Errorf("%s is left alone, because %w", name, err)
	}
	if !slices.Contains(p.Problems, err) {
		p.Problems = append(p.Problems, err)
	}
	return slices.Repeat([]source.Outcome{{Refusal: errSeeProblem}}, len(requests))
}

func (item *Item) settle(outcome source.Outcome, file string) {
	item.Refusal = outcome.Refusal
	if outcome.Refusal == nil {
		item.Fix = item.fixes[outcome.Made]
	}
	if item.Place == "" && outcome.Line > 0 {
		item.Place = fmt.Sprint(filepath.Base(file), ":", outcome.Line)
	}
}

// Made returns the items that the plan edits.
func (p *Plan) Made() []*Item {
	return slices.DeleteFunc(slices.Clone(p.Items), func(item *Item) bool { return item.Refusal != nil })
}
