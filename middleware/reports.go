package middleware

import (
	"bytes"
	"slices"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

const (
	// noteBytes is roughly what a note keeps alive apart from its paths.
	noteBytes      = 512
	usualLineBytes = 768
	// notesPerBatch bounds the lines that are in memory at once.
	notesPerBatch = 32
)

func sizeOf(notes []explain.Note) (size int) {
	for i := range notes {
		size += noteBytes + len(notes[i].Path) + len(notes[i].TFPath)
	}
	return size
}

// reportSink is one destination of report lines: a file, or else the provider's logger.
type reportSink struct {
	outbox
	engine *engine
	file   *report.File
	logger *zerolog.Logger
}

func newReportSink(name string, engine *engine) *reportSink {
	sink := &reportSink{engine: engine}
	sink.onTrouble = func() {
		engine.sayOnce(name, "Notes are not being taken by "+name+", so some come late or not at all. The deployment does not wait for them.")
	}
	return sink
}

func newLoggerSink(logger *zerolog.Logger, engine *engine) *reportSink {
	sink := newReportSink("the provider's logger", engine)
	sink.logger = logger
	return sink
}

func newFileSink(variable, path string, engine *engine) *reportSink {
	sink := newReportSink(variable, engine)
	sink.file = &report.File{Path: path, OnError: func(err error) {
		engine.sayOnce(variable, "Notes cannot be written to "+variable+": "+err.Error()+".")
	}}
	return sink
}

// write sends a line for each note, with the stamp's other fields.
func (s *reportSink) write(stamp report.Line, notes []explain.Note) {
	job := func() {
		for batch := range slices.Chunk(notes, notesPerBatch) {
			s.prepare(stamp, batch)()
		}
	}
	// Growing a new goroutine's stack would cost more than making a few lines does.
	if len(notes) <= notesPerBatch {
		job = s.prepare(stamp, notes)
	}
	s.send(sizeOf(notes), func() { s.engine.guard("writing the report", job) })
}

// prepare does the part of writing that cannot block, and returns the rest.
func (s *reportSink) prepare(stamp report.Line, notes []explain.Note) func() {
	if s.file == nil {
		return func() {
			for _, stamp.Note = range notes {
				stamp.Write(s.logger)
				s.advance()
			}
		}
	}
	text := bytes.NewBuffer(make([]byte, 0, usualLineBytes*len(notes)))
	logger := zerolog.New(text)
	for _, stamp.Note = range notes {
		stamp.Write(&logger)
	}
	return func() {
		for lines := text.Bytes(); len(lines) > 0; s.advance() {
			lines = s.file.Append(lines)
		}
	}
}
