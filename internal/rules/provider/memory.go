package provider

import (
	"container/list"
	"sync"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// memoryCap bounds what is kept between calls. A refresh or an import is followed by nothing that would
// clear its record, so the oldest records make way.
const memoryCap = 64 << 20

// Rough sizes of what a record holds apart from its values.
const (
	recordBytes = 512
	pathBytes   = 512
)

// record is what the calls so far leave for a resource's next call.
type record struct {
	urn     string
	secrets []evidence.Path
	check   *checkRecord
	read    *readRecord
	diffed  *diffRecord
}

// checkRecord is the program's inputs, for the Diff that gets what Check made of them. It is empty when
// Check only added defaults, since the Diff's own inputs then tell the program's.
type checkRecord struct {
	program, old *evidence.Value // old has the files' paths, and serves engines that send Diff no old inputs
	checked      uint64
	bytes        int
}

// readRecord is a refresh, with the inputs and state from before it, or an import, with those that it read.
type readRecord struct {
	operation     note.Operation
	inputs, state *evidence.Value
	result        uint64 // fingerprint of the state that Read returned
	// reported holds the paths that got a note, and drifted, without indexes, those that were changed in the cloud.
	reported, drifted []evidence.Path
	bytes             int
}

// diffRecord holds the paths that were explained as a diff, for the Create or Update that should settle them.
type diffRecord struct {
	edits, faults []evidence.Path
	// stored is what state had at each fault.
	stored []storedValue
}

func (r *record) size() int {
	size := recordBytes + len(r.urn) + pathBytes*len(r.secrets)
	if r.check != nil {
		size += r.check.bytes
	}
	if r.read != nil {
		size += r.read.bytes + pathBytes*(len(r.read.reported)+len(r.read.drifted))
	}
	if r.diffed != nil {
		size += pathBytes * (len(r.diffed.edits) + len(r.diffed.faults))
	}
	return size
}

// memory holds records by URN. A call takes its resource's record out and puts back what is still needed,
// so no record is ever shared between goroutines.
type memory struct {
	mutex sync.Mutex
	byURN map[string]*list.Element
	byAge list.List
	bytes int
}

func (m *memory) take(urn string) record {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.remove(urn)
}

func (m *memory) remove(urn string) record {
	element := m.byURN[urn]
	if element == nil {
		return record{urn: urn}
	}
	r, _ := m.byAge.Remove(element).(record)
	delete(m.byURN, urn)
	m.bytes -= r.size()
	return r
}

func (m *memory) put(r record) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.byURN == nil {
		m.byURN = map[string]*list.Element{}
	}
	m.remove(r.urn)
	m.byURN[r.urn] = m.byAge.PushBack(r)
	for m.bytes += r.size(); m.bytes > memoryCap; {
		oldest, _ := m.byAge.Front().Value.(record)
		m.remove(oldest.urn)
	}
}
