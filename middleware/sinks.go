package middleware

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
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
	s.identity.Store(&identity{settings.Name, settings.Version})
	if settings.Logger != nil {
		s.reports = append(s.reports, newLoggerSink(settings.Logger, engine))
	}
	if file := s.fileIn(setup.ReportVariable); file != nil {
		s.reports = append(s.reports, file)
	}
	s.handoff = s.fileIn(setup.HandoffVariable)
	return s
}

// fileIn returns nil if the variable names no file.
func (s *sinks) fileIn(variable string) *reportSink {
	path := s.settings.Getenv(variable)
	if path == "" {
		return nil
	}
	return newFileSink(variable, path, s.engine)
}

// flush waits a short while for the destinations that have fallen behind.
func (s *sinks) flush() {
	var waiting sync.WaitGroup
	for _, sink := range s.reports {
		waiting.Go(sink.flush)
	}
	if s.handoff != nil {
		waiting.Go(s.handoff.flush)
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

// handOff gives a call's findings to the command, if that is listening. They are not redacted, as the command knows
// more of the secrets, and the log that they go to has every value anyway.
func (s *sinks) handOff(urn string, schema *evidence.Schema, findings []*finding.Finding) {
	if s.handoff == nil {
		return
	}
	handoff := finding.Handoff{Format: finding.HandoffFormat, URN: urn, TFType: schema.Is().TerraformName, ProviderVersion: s.identity.Load().version}
	if len(findings) == 0 {
		s.handoff.append(append(plaintext.JSON(handoff), '\n'))
		return
	}
	// One to a line keeps each write short, so that it does not mix with Pulumi's own.
	var lines []byte
	for _, handoff.Finding = range findings {
		lines = append(append(lines, plaintext.JSON(handoff)...), '\n')
	}
	s.handoff.append(lines)
}

func (s *sinks) record(notes []*finding.Published) {
	if len(s.reports) == 0 {
		return
	}
	lines := make([]*report.Line, len(notes))
	for i, published := range notes {
		lines[i] = report.NewLine(published)
	}
	for _, sink := range s.reports {
		sink.write(lines)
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
