// Package grpclog reads the logs that PULUMI_DEBUG_GRPC writes, in the forms in which people keep them.
package grpclog

import (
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

// maxNesting is the limit of encoding/json.
const maxNesting = 10_000

// readSize keeps the decoder's unread buffer short, as its lines are counted after every entry.
const readSize = 16 << 10

// ErrCutOff is the cause of an [Error] for input that ends in the middle of an entry.
var ErrCutOff = errors.New("the file is cut off in the middle of an entry")

var errTooLarge = fmt.Errorf("the entry is larger than the limit of %d MiB", MaxEntryBytes>>20)

// Error is a problem at a line. It never quotes the input, which holds secrets.
type Error struct {
	Line  int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

// Stream reads JSON objects one after another: one to a line, pretty-printed, or in arrays.
type Stream struct {
	source  *meter
	decoder *json.Decoder
	inArray bool
	line    int
}

// meter counts the lines read, and stops an entry that grows too large.
type meter struct {
	io.Reader
	lines, entryBytes int
}

func (m *meter) Read(buffer []byte) (int, error) {
	if m.entryBytes > MaxEntryBytes {
		return 0, errTooLarge
	}
	n, err := m.Reader.Read(buffer[:min(len(buffer), readSize)])
	m.lines, m.entryBytes = m.lines+bytes.Count(buffer[:n], []byte{'\n'}), m.entryBytes+n
	return n, err
}

// unread describes the decoder's buffer when that is copied into it.
type unread struct {
	lines int
	first byte
}

func (u *unread) Write(buffer []byte) (int, error) {
	if rest := bytes.TrimLeft(buffer, ", \t\r\n"); len(rest) > 0 {
		u.lines, u.first = bytes.Count(rest, []byte{'\n'}), rest[0]
	}
	return len(buffer), nil
}

// NewStream returns a stream over input.
func NewStream(input io.Reader) *Stream {
	source := &meter{Reader: transform.NewReader(input, unicode.BOMOverride(transform.Nop))}
	return &Stream{source: source, decoder: json.NewDecoder(source)}
}

// Line is the line on which the last object began.
func (s *Stream) Line() int { return s.line }

// Next decodes the next object into target. It returns io.EOF at the end, and otherwise an [*Error].
func (s *Stream) Next(target any) error {
	for {
		s.source.entryBytes = 0
		more := s.decoder.More()
		var next unread
		_, _ = io.Copy(&next, s.decoder.Buffered()) // From memory to a writer that cannot fail.
		s.line = s.source.lines - next.lines + 1
		if more && (s.inArray || next.first != '[') {
			return s.describe(s.decoder.Decode(target))
		}
		token, err := s.decoder.Token()
		if errors.Is(err, io.EOF) && !s.inArray {
			return io.EOF
		} else if err != nil {
			return s.describe(err)
		}
		s.inArray = token == json.Delim('[')
	}
}

func (s *Stream) describe(err error) error {
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = ErrCutOff
	case errors.As(err, &syntax) && strings.Contains(syntax.Error(), "exceeded max depth"):
		err = fmt.Errorf("the entry is nested deeper than the limit of %d levels", maxNesting)
	case errors.As(err, &syntax):
		err = errors.New("the entry that starts here is not valid JSON; remove any text around the entries, and any entry that is incomplete")
	case errors.As(err, &mistyped) && mistyped.Field != "":
		err = fmt.Errorf("the entry's field %s has the wrong type", mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:])
	case errors.As(err, &mistyped):
		err = errors.New("this is JSON, but not a log entry")
	}
	return &Error{s.line, err}
}
