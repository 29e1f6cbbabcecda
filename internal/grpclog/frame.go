package grpclog

import (
	"bytes"
	"fmt"
)

// maxNesting is the limit of encoding/json.
const maxNesting = 10_000

var errTooDeep = fmt.Errorf("the entry is nested deeper than the limit of %d levels", maxNesting)

// frame finds where one JSON object ends, and where its members lie. Most of a log is never decoded, so this is
// the only pass over it. It checks enough to notice an entry that breaks off and runs into the next; whoever
// decodes a member checks the rest.
type frame struct {
	text []byte
	// marks holds the offsets of the object's own braces, colons and commas.
	marks             []int
	depth, lines      int
	inString, escaped bool
	// last is the last byte outside strings that was no white space.
	last byte
}

// take adds the part of chunk that belongs to the object, and returns its length.
func (f *frame) take(chunk []byte) (n int, err error) {
	for n < len(chunk) && err == nil && !f.complete() {
		if f.inString {
			n, err = f.takeString(chunk, n)
		} else {
			err = f.takeByte(chunk[n], len(f.text)+n)
			n++
		}
	}
	f.text = append(f.text, chunk[:n]...)
	return n, err
}

func (f *frame) complete() bool { return f.depth == 0 && len(f.marks) > 0 }

func (f *frame) takeString(chunk []byte, n int) (int, error) {
	for ; n < len(chunk); n++ {
		switch b := chunk[n]; {
		case b < ' ':
			return n, errNotJSON
		case f.escaped:
			f.escaped = false
		case b == '\\':
			f.escaped = true
		case b == '"':
			f.inString = false
			return n + 1, nil
		}
	}
	return n, nil
}

func (f *frame) takeByte(b byte, offset int) error {
	own := f.depth == 1
	switch b {
	case '\n':
		f.lines++
		return nil
	case ' ', '\t', '\r':
		return nil
	case '"':
		f.inString, own = true, false
	case '{', '[':
		if own = f.depth == 0; !own && f.last != ':' && f.last != ',' && f.last != '[' {
			return errNotJSON
		}
		if f.depth++; f.depth > maxNesting {
			return errTooDeep
		}
	case '}', ']':
		f.depth--
	case ':', ',':
	default:
		own = false
	}
	if f.last = b; own {
		if len(f.marks) == maxMembers {
			return errNotAnEntry
		}
		f.marks = append(f.marks, offset)
	}
	return nil
}

// maxMembers is far above the twenty or so that any entry, event or report line has.
const maxMembers = 1000

// without returns the object's text with null for the value of each member that keep takes.
func (f *frame) without(keep func(name string, value []byte) bool) []byte {
	var rest []byte
	done := 0
	for i := 1; i+1 < len(f.marks); i++ {
		colon, end := f.marks[i], f.marks[i+1]
		name := bytes.Trim(bytes.TrimSpace(f.text[f.marks[i-1]+1:colon]), `"`)
		if f.text[colon] == ':' && keep(string(name), bytes.TrimSpace(f.text[colon+1:end])) {
			rest, done = append(append(rest, f.text[done:colon+1]...), "null"...), end
		}
	}
	return append(rest, f.text[done:]...)
}
