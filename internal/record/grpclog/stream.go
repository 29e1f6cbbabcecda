// Package grpclog reads the logs that PULUMI_DEBUG_GRPC writes, in the forms in which people keep them.
package grpclog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxEntryBytes is the largest entry that is read. A big provider's schema is tens of megabytes.
const MaxEntryBytes = 256 << 20

const readSize = 64 << 10

// ErrCutOff is the cause of an [Error] for input that ends in the middle of an entry.
var ErrCutOff = errors.New("the file is cut off in the middle of an entry")

// ErrInternal stands for a panic of ours, whose value may hold anything.
var ErrInternal = errors.New("an internal error occurred; please report it")

var (
	errTooLarge   = fmt.Errorf("the entry is larger than the limit of %d MiB", MaxEntryBytes>>20)
	errNotJSON    = errors.New("the entry that starts here is not valid JSON; remove any text around the entries, and any entry that is incomplete")
	errNotAnEntry = errors.New("this is JSON, but not a log entry")
	errGzip       = errors.New("the file is compressed with gzip; unpack it first")
	errZip        = errors.New("the file is a zip archive; unpack it first")
	errNotUTF8    = errors.New("the file is not UTF-8 text, and has no byte order mark; save it as UTF-8")
)

// Error is a problem at a line. It never quotes the input, which holds secrets.
type Error struct {
	Line  int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

// Stream reads JSON objects one after another: one to a line or pretty-printed, with or without commas, and
// perhaps in arrays or Markdown fences.
type Stream struct {
	source *bufio.Reader
	// start is the line on which the last object began, and line the one that is being read.
	start, line int
	inArray     bool
	// text is the object that is being read.
	text bytes.Buffer
}

// NewStream returns a stream over input.
func NewStream(input io.Reader) *Stream {
	text := transform.NewReader(bufio.NewReaderSize(input, readSize), unicode.BOMOverride(transform.Nop))
	return &Stream{source: bufio.NewReaderSize(text, readSize), line: 1}
}

// Line is the line on which the last object began.
func (s *Stream) Line() int { return s.start }

// Text returns a copy of the last object.
func (s *Stream) Text() []byte { return bytes.Clone(s.text.Bytes()) }

// Next decodes the next object into target, apart from the members that raw names: those get their text as it
// stands. It returns io.EOF at the end, and otherwise an [*Error].
func (s *Stream) Next(target any, raw map[string]*json.RawMessage) error {
	err := s.skipToObject()
	s.start = s.line
	if errors.Is(err, io.EOF) && !s.inArray {
		return io.EOF
	}
	var object frame
	if err == nil {
		err = s.read(&object)
	}
	if err == nil {
		err = json.Unmarshal(s.takeRaw(&object, raw), target)
	}
	if err != nil {
		return &Error{s.start, describe(err)}
	}
	return nil
}

// takeRaw copies out the members that raw names, and returns the object's text with null in their place.
func (s *Stream) takeRaw(object *frame, raw map[string]*json.RawMessage) []byte {
	text, done := s.text.Bytes(), 0
	var rest []byte
	for name, at := range object.members(text) {
		if raw[name] != nil {
			*raw[name] = bytes.Clone(bytes.TrimSpace(text[at.start:at.end]))
			rest = append(append(rest, text[done:at.start]...), "null"...)
			done = at.end
		}
	}
	return append(rest, text[done:]...)
}

// skipToObject passes over what stands between entries.
func (s *Stream) skipToObject() error {
	for {
		ahead, err := s.source.Peek(3)
		switch {
		case len(ahead) == 0:
			return err
		case len(ahead) > 1 && (ahead[0] == 0 || ahead[1] == 0):
			return errNotUTF8
		case ahead[0] == '{':
			return nil
		case string(ahead) == "```" || string(ahead) == "~~~":
			s.skipFence()
			continue
		case string(ahead) == "\ufeff": // Files that were joined each bring their own.
			_, _ = s.source.Discard(len(ahead) - 1) // What was peeked is there.
		case ahead[0] == '[' || ahead[0] == ']':
			s.inArray = ahead[0] == '['
		case ahead[0] == '\n':
			s.line++
		case strings.IndexByte(", \t\r", ahead[0]) < 0:
			return whyNoObject(ahead)
		}
		_, _ = s.source.Discard(1)
	}
}

// skipFence passes over a Markdown fence and its language.
func (s *Stream) skipFence() {
	for {
		next, err := s.source.ReadByte()
		if err != nil {
			return
		}
		if strings.IndexByte("\r\n{[", next) >= 0 {
			_ = s.source.UnreadByte() // It follows a ReadByte.
			return
		}
	}
}

func whyNoObject(ahead []byte) error {
	switch {
	case bytes.HasPrefix(ahead, []byte("\x1f\x8b")):
		return errGzip
	case string(ahead) == "PK\x03":
		return errZip
	case ahead[0] == '"':
		return errNotAnEntry
	default:
		return errNotJSON
	}
}

func (s *Stream) read(object *frame) error {
	defer func() { s.line += object.lines }()
	for s.text.Reset(); !object.complete(); {
		if _, err := s.source.Peek(1); err != nil {
			return err
		}
		chunk, _ := s.source.Peek(s.source.Buffered())
		n, err := object.take(chunk)
		switch {
		case err != nil:
			return err
		case object.length > MaxEntryBytes:
			return errTooLarge
		}
		s.text.Write(chunk[:n])
		_, _ = s.source.Discard(n)
	}
	return nil
}

func describe(err error) error {
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF):
		return ErrCutOff
	case errors.As(err, &syntax):
		return errNotJSON
	case errors.As(err, &mistyped):
		return fmt.Errorf("the entry's field %s has the wrong type", mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:])
	default:
		return err
	}
}
