package middleware

import (
	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/internal/output/report"
)

// lineBytes is roughly what a line keeps alive apart from its paths.
const lineBytes = 1024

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
		engine.sayOnce(name, "Notes are not being accepted by "+name+", so some may be late or missing. The deployment does not wait for them.")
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

// write sends the lines to the sink's file or logger.
func (s *reportSink) write(lines []*report.Line) {
	if s.file != nil {
		var text []byte
		for _, line := range lines {
			text = append(text, line.JSON()...)
		}
		s.append(text)
		return
	}
	size := 0
	for _, line := range lines {
		size += lineBytes + len(line.Path) + len(line.TFPath)
	}
	s.run(size, func() {
		for _, line := range lines {
			line.Log(s.logger)
			s.advance()
		}
	})
}

// append sends whole lines to the sink's file.
func (s *reportSink) append(text []byte) {
	s.run(len(text), func() {
		for rest := text; len(rest) > 0; s.advance() {
			rest = s.file.Append(rest)
		}
	})
}

func (s *reportSink) run(size int, job func()) {
	s.send(size, func() { s.engine.guard("writing the report", job) })
}
