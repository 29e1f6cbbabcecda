package analysis

import (
	"container/list"
	"context"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// tapeBytes bounds the tape. A resource that does not fit keeps the notes of the first reading.
const tapeBytes = 256 << 20

// tape holds, in memory only, the entries about providers' settings and about resources that have something to
// explain. A nil *tape holds nothing.
type tape struct {
	byURN map[string]*track
	// undecided lists the tracks of resources that are not yet known to matter, oldest first. A refresh never
	// says that it has finished with one.
	undecided      list.List
	bytes, entries int
}

// track is one resource's entries.
type track struct {
	urn     string
	entries []taped
	bytes   int
	place   *list.Element
	// broken is set once an entry is missing.
	broken bool
}

type taped struct {
	*grpclog.Entry
	position int
}

func newTape() *tape { return &tape{byURN: map[string]*track{}} }

func (t *tape) record(urn string, entry *grpclog.Entry) {
	if t == nil {
		return
	}
	own := t.byURN[urn]
	if own == nil {
		own = &track{urn: urn}
		if t.byURN[urn] = own; !strings.HasPrefix(urns.Type(urn), urns.ProviderPrefix) {
			own.place = t.undecided.PushBack(own)
		}
	}
	for t.bytes+entry.Bytes() > tapeBytes && t.undecided.Len() > 0 {
		oldest, _ := t.undecided.Front().Value.(*track)
		t.erase(oldest)
	}
	if own.broken || t.bytes+entry.Bytes() > tapeBytes {
		t.erase(own)
		return
	}
	t.entries++
	own.entries = append(own.entries, taped{entry, t.entries})
	own.bytes, t.bytes = own.bytes+entry.Bytes(), t.bytes+entry.Bytes()
}

func (t *tape) erase(own *track) {
	t.decide(own)
	t.bytes -= own.bytes
	own.entries, own.bytes, own.broken = nil, 0, true
}

func (t *tape) decide(own *track) {
	if own.place != nil {
		t.undecided.Remove(own.place)
		own.place = nil
	}
}

// hold keeps a resource's entries for good.
func (t *tape) hold(urn string) {
	if t != nil && t.byURN[urn] != nil {
		t.decide(t.byURN[urn])
	}
}

// release drops the entries of a resource that Pulumi has finished with, unless they are held.
func (t *tape) release(urn string) {
	if t != nil && t.byURN[urn] != nil && t.byURN[urn].place != nil {
		t.erase(t.byURN[urn])
		delete(t.byURN, urn)
	}
}

// Reexplain explains the kept entries again, with the schemas and the history that the first reading lacked.
func (a *Analysis) Reexplain(ctx context.Context, schema func(token string) *evidence.Schema) error {
	a.options.Schema, a.waiting = schema, waiting{}
	var entries []taped
	again := map[string]bool{}
	for urn, own := range a.tape.byURN {
		// Every provider's own calls are needed for what they say of its resources.
		knowsMore := schema(urns.Type(urn)) != nil || a.past.asked[urn] || strings.HasPrefix(urns.Type(urn), urns.ProviderPrefix)
		if !own.broken && !a.isWrapped(urn) && knowsMore {
			again[urn], entries = true, append(entries, own.entries...)
		}
	}
	for _, provider := range a.Providers {
		provider.explainer = a.newExplainer()
	}
	isRedone := func(line *report.Line) bool { return again[line.URN] }
	a.lines, a.calls.failed = slices.DeleteFunc(a.lines, isRedone), slices.DeleteFunc(a.calls.failed, isRedone)
	slices.SortFunc(entries, func(x, y taped) int { return x.position - y.position })
	for _, entry := range entries {
		if err := a.reread(ctx, entry.Entry); err != nil {
			return &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
	}
	return nil
}

func (a *Analysis) reread(ctx context.Context, entry *grpclog.Entry) error {
	if _, isProviders := entry.ProviderRPC(); !isProviders {
		_, err := a.explainRegistration(entry)
		return err
	}
	a.waiting.keep(entry.URN(), entry)
	return a.explainCall(ctx, entry)
}
