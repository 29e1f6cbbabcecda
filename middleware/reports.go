package middleware

import (
	"bytes"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
)

// noteBytes is roughly what a note takes apart from its paths, in memory and as a line.
const noteBytes = 768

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
	if s.file == nil {
		s.send(sizeOf(notes), func() { s.engine.guard("writing the report", func() { s.log(stamp, notes) }) })
		return
	}
	// Only what can block is handed over. Growing a new goroutine's stack would cost more than making the lines.
	text := bytes.NewBuffer(make([]byte, 0, sizeOf(notes)))
	logger := zerolog.New(text)
	for _, stamp.Note = range notes {
		stamp.Write(&logger)
	}
	s.send(text.Cap(), func() {
		for lines := text.Bytes(); len(lines) > 0; s.advance() {
			lines = s.file.Append(lines)
		}
	})
}

func (s *reportSink) log(stamp report.Line, notes []explain.Note) {
	for _, stamp.Note = range notes {
		stamp.Write(s.logger)
		s.advance()
	}
}
