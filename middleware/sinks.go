package middleware

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/setup"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// sinks sends notes to the report and to warnings.
type sinks struct {
	settings *setup.Settings
	mode     setup.Mode
	engine   *engine
	reports  []*reportSink
	handoff  *reportSink
	// keptDefaults holds the type and path of each default-kept that has had its warning.
	keptDefaults sync.Map
	identity     atomic.Pointer[identity]
}

// identity is the package that the provider serves, which Parameterize changes.
type identity struct{ name, version string }

func newSinks(settings *setup.Settings, mode setup.Mode, engine *engine) *sinks {
	s := &sinks{settings: settings, mode: mode, engine: engine}
	if s.identity.Store(&identity{settings.Name, settings.Version}); settings.Logger != nil {
		s.addReport("the provider's logger", settings.Logger, nil)
	}
	s.appendTo(setup.ReportVariable)
	s.handoff = s.appendTo(setup.HandoffVariable)
	return s
}

func (s *sinks) appendTo(variable string) *reportSink {
	path := s.settings.Getenv(variable)
	if path == "" {
		return nil
	}
	file := &report.File{Path: path, OnError: func(err error) {
		s.engine.sayOnce(variable, "Notes cannot be written to "+variable+": "+err.Error()+".")
	}}
	logger := zerolog.New(file)
	return s.addReport(variable, &logger, file)
}

// reportSink is one destination of report lines.
type reportSink struct {
	outbox
	logger *zerolog.Logger
	// file is nil for a logger of the provider's.
	file *report.File
}

func (s *sinks) addReport(name string, logger *zerolog.Logger, file *report.File) *reportSink {
	sink := &reportSink{logger: logger, file: file}
	sink.onTrouble = func() {
		s.engine.sayOnce(name, "Notes are not being taken by "+name+", so some come late or not at all. The deployment does not wait for them.")
	}
	s.reports = append(s.reports, sink)
	return sink
}

func (s *sinks) stamp() report.Line {
	return *report.NewLine(explain.Note{}, s.identity.Load().version)
}

// noteBytes is roughly what a note keeps alive apart from its paths.
const noteBytes = 512

func (s *sinks) write(sink *reportSink, line report.Line, notes []explain.Note) {
	bytes := 0
	for i := range notes {
		bytes += noteBytes + len(notes[i].Path) + len(notes[i].TFPath)
	}
	sink.send(bytes, func() {
		s.engine.guard("writing the report", func() {
			for _, line.Note = range notes {
				line.Write(sink.logger)
				sink.advance()
			}
			sink.file.Flush()
		})
	})
}

// flush waits a short while for the destinations that have fallen behind.
func (s *sinks) flush() {
	var waiting sync.WaitGroup
	for _, sink := range s.reports {
		waiting.Go(sink.flush)
	}
	s.engine.outbox.flush()
	waiting.Wait()
}

// greet says what is wrong with the set-up.
func (s *sinks) greet() {
	for topic, message := range map[string]string{"mode": s.mode.Complaint(), "notice": s.settings.Notice} {
		if message != "" {
			s.engine.sayOnce(topic, message)
		}
	}
}

// claim tells the command that a resource is explained here. Another version of the provider may lack the wrap.
func (s *sinks) claim(urn, rpc string) {
	if s.handoff == nil || rpc == "Create" || rpc == "Update" {
		return
	}
	claim := explain.Note{URN: urn, RPC: rpc}
	// The command needs the type for its own notes, and asks a wrapped provider for no mapping.
	if s.settings.Schema != nil {
		claim.TFType = s.settings.Schema(urns.Type(urn)).Is().TerraformName
	}
	s.write(s.handoff, s.stamp(), []explain.Note{claim})
}

func (s *sinks) record(notes []explain.Note) {
	if len(s.reports) == 0 {
		return
	}
	stamp := s.stamp()
	for _, sink := range s.reports {
		s.write(sink, stamp, notes)
	}
}

func (s *sinks) warn(ctx context.Context, notes []explain.Note) {
	if !s.mode.Warn || s.handoff != nil {
		return
	}
	shown := slices.DeleteFunc(slices.Clone(notes), func(note explain.Note) bool {
		return slices.Contains(s.mode.Muted, note.Cause) || s.repeatsKeptDefault(note)
	})
	// Knock-ons mean nothing once all their roots are muted.
	if !slices.ContainsFunc(shown, func(note explain.Note) bool {
		return note.Role == explain.RoleRoot || note.Effect == explain.EffectReplace
	}) {
		return
	}
	s.engine.warn(ctx, shown[0].URN, explain.Warning(shown), func() {
		s.engine.printOnce("engine", "The connection to Pulumi is lost, so no more notes are shown as warnings.")
	})
}

func (s *sinks) repeatsKeptDefault(note explain.Note) bool {
	if note.Cause != explain.DefaultKept || note.Effect != explain.EffectNone {
		return false
	}
	key := [2]string{urns.Type(note.URN), evidence.ParsePath(note.Path).WithoutIndexes().String()}
	_, repeated := s.keptDefaults.LoadOrStore(key, true)
	return repeated
}
