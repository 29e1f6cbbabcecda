package grpclog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
)

const (
	// maxNesting is the limit of encoding/json.
	maxNesting = 10_000
	// maxMarks is far above what the twenty or so members of any entry, request, event or report line have.
	maxMarks = 1000
)

var errTooDeep = fmt.Errorf("the entry is nested deeper than the limit of %d levels", maxNesting)

// frame finds where one JSON object ends, and where its members lie. Pulumi logs each value some twenty times, and
// few of those are decoded, so this pass decides what reading costs. It checks enough to notice an entry that breaks
// off and runs into the next; whoever decodes a member checks the rest.
type frame struct {
	// marks holds the offsets of the object's own braces, colons and commas.
	marks                []int
	length, depth, lines int
	inString, escaped    bool
	// last is the last byte outside strings that was no white space.
	last byte
}

// take goes on with the object, and returns how much of chunk belongs to it.
func (f *frame) take(chunk []byte) (n int, err error) {
	for n < len(chunk) && err == nil && !f.complete() {
		if f.inString {
			n, err = f.takeString(chunk, n)
		} else {
			err = f.takeByte(chunk[n], f.length+n)
			n++
		}
	}
	f.length += n
	return n, err
}

func (f *frame) complete() bool { return f.depth == 0 && len(f.marks) > 0 }

// takeString goes to the next quote, or the end of the chunk.
func (f *frame) takeString(chunk []byte, start int) (int, error) {
	part := chunk[start:]
	end := bytes.IndexByte(part, '"')
	quoted := end >= 0
	if quoted {
		part = part[:end]
	}
	if bytes.IndexByte(part, '\n') >= 0 {
		return start, errNotJSON
	}
	backslashes := 0
	for backslashes < len(part) && part[len(part)-1-backslashes] == '\\' {
		backslashes++
	}
	if backslashes == len(part) && f.escaped {
		backslashes++
	}
	f.escaped = backslashes%2 == 1
	if !quoted {
		return len(chunk), nil
	}
	f.inString, f.escaped = f.escaped, false
	return start + len(part) + 1, nil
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
		own = f.depth == 0
		if !own && f.last != ':' && f.last != ',' && f.last != '[' {
			return errNotJSON
		}
		f.depth++
		if f.depth > maxNesting {
			return errTooDeep
		}
	case '}', ']':
		f.depth--
	case ':', ',':
	default:
		own = false
	}
	f.last = b
	if own {
		if len(f.marks) == maxMarks {
			return errNotAnEntry
		}
		f.marks = append(f.marks, offset)
	}
	return nil
}

// span is where a member's value lies.
type span struct{ start, end int }

// members yields the members of the object that the frame has taken from text.
func (f *frame) members(text []byte) iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		for i := 1; i+1 < len(f.marks); i++ {
			colon := f.marks[i]
			name := bytes.Trim(bytes.TrimSpace(text[f.marks[i-1]+1:colon]), `"`)
			if text[colon] == ':' && !yield(string(name), span{colon + 1, f.marks[i+1]}) {
				return
			}
		}
	}
}

// Object is a JSON object's members, not yet decoded. One that is null is left out.
type Object map[string]json.RawMessage

// Split takes an object apart without copying it. Nothing and null give an empty one, and anything else false.
func Split(data json.RawMessage) (Object, bool) {
	if len(data) == 0 || string(data) == "null" {
		return nil, true
	}
	f := frame{marks: make([]int, 0, 32)}
	if _, err := f.take(data); err != nil || data[0] != '{' || !f.complete() {
		return nil, false
	}
	object := make(Object, len(f.marks)/2)
	for name, at := range f.members(data) {
		if value := bytes.TrimSpace(data[at.start:at.end]); string(value) != "null" {
			object[name] = value
		}
	}
	return object, true
}

// Text returns a member that is a string, or "".
func (o Object) Text(name string) (text string) {
	if value := o[name]; value != nil {
		_ = fastJSON.Unmarshal(value, &text) // Any other type leaves it empty.
	}
	return text
}
