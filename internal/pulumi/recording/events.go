package recording

import (
	"bytes"
	"io"
	"time"
)

// eventBytes bounds the events that are collected. Later ones are dropped.
const eventBytes = 512 << 20

// Batch is whole lines of the event log, and a time at which they were all there.
type Batch struct {
	Time  time.Time
	Lines []byte
}

// CollectEvents reads the event log until the run is over. It is for a run of several operations, each of which begins
// by emptying the file. What one wrote in the last moment before that is lost.
func (r *Recording) CollectEvents() (batches []Batch) {
	c := collector{File: r.Events}
	for ended, total := false, 0; !ended; {
		select {
		case <-r.ended:
			ended = true
		case <-time.After(pollInterval):
		}
		if batch := c.next(); len(batch.Lines) > 0 && total < eventBytes {
			batches = append(batches, batch)
			total += len(batch.Lines)
		}
	}
	return batches
}

// collector keeps a zero in the file's first byte. Pulumi only appends, so any other means that it has begun anew.
type collector struct {
	File
	offset int64
}

func (c *collector) next() Batch {
	text, _ := io.ReadAll(io.NewSectionReader(c.File, c.offset, eventBytes)) // What is not read counts as lost.
	now := time.Now()
	if c.offset > 0 && !c.isMarked() {
		c.offset = 0
		return c.next()
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	if len(text) == 0 {
		return Batch{}
	}
	if c.offset == 0 {
		_, _ = c.WriteAt([]byte{0}, 0) // Without it the lines are read again, which repeats steps and no more.
	}
	c.offset += int64(len(text))
	// If the file was emptied just as it was marked, the text starts with that mark or in the middle of a line.
	text = bytes.TrimLeft(text, "\x00")
	if !bytes.HasPrefix(text, []byte(`{"sequence"`)) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return Batch{now, text}
}

func (c *collector) isMarked() bool {
	var first [1]byte
	n, _ := c.ReadAt(first[:], 0) // An empty file has no mark.
	info, err := c.Stat()
	return n == 1 && first[0] == 0 && err == nil && info.Size() >= c.offset
}
