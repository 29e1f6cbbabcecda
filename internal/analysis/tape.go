package analysis

import (
	"container/list"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// tapeBytes bounds the tape. A resource that does not fit keeps the notes of the first reading.
const tapeBytes = 256 << 20

// tape holds, in memory only, the entries about providers' settings and about resources that have something to
// explain. A nil *tape holds nothing.
type tape struct {
	byURN map[string]*track
	// undecided lists the tracks of resources that are not yet known to matter, oldest first. A refresh never
	// says that it has finished with one.
	undecided list.List
	bytes     int
}

// track is one resource's entries.
type track struct {
	urn     string
	entries []*grpclog.Entry
	bytes   int
	place   *list.Element
	// broken is set once an entry is missing.
	broken bool
}

func newTape() *tape { return &tape{byURN: map[string]*track{}} }

func (t *tape) record(urn string, entry *grpclog.Entry) {
	if t == nil {
		return
	}
	own := t.byURN[urn]
	if own == nil {
		own = &track{urn: urn}
		t.byURN[urn] = own
		if !urns.IsProvider(urn) {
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
	own.entries = append(own.entries, entry)
	own.bytes = own.bytes + entry.Bytes()
	t.bytes = t.bytes + entry.Bytes()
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
