package intercept

import (
	"context"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// sinks sends notes to the report and to warnings.
type sinks struct {
	settings *Settings
	mode     Mode
	engine   *engine
	loggers  []*zerolog.Logger
	handoff  *zerolog.Logger
	// keptDefaults holds the type and path of each default-kept that has had its warning.
	keptDefaults sync.Map
}

func newSinks(settings *Settings, mode Mode, engine *engine) *sinks {
	s := &sinks{settings: settings, mode: mode, engine: engine}
	if settings.Logger != nil {
		s.loggers = append(s.loggers, settings.Logger)
	}
	s.appendTo(ReportVariable)
	s.handoff = s.appendTo(HandoffVariable)
	return s
}

func (s *sinks) appendTo(variable string) *zerolog.Logger {
	path := s.settings.getenv(variable)
	if path == "" {
		return nil
	}
	logger := zerolog.New(&report.File{Path: path, OnError: func(err error) {
		s.engine.sayOnce(variable, "Notes cannot be written to "+variable+": "+err.Error()+".")
	}})
	s.loggers = append(s.loggers, &logger)
	return &logger
}

// greet says what is wrong with the set-up, and tells the command that this provider explains itself.
func (s *sinks) greet(urn string) {
	for topic, message := range map[string]string{"mode": s.mode.Complaint(), "notice": s.settings.Notice} {
		if message != "" {
			s.engine.sayOnce(topic, message)
		}
	}
	if s.handoff != nil {
		line := report.NewLine(explain.Note{URN: urn}, s.settings.Version)
		line.Write(s.handoff)
	}
}

func (s *sinks) record(notes []explain.Note) {
	if len(s.loggers) == 0 {
		return
	}
	line := report.NewLine(explain.Note{}, s.settings.Version)
	for _, line.Note = range notes {
		for _, logger := range s.loggers {
			line.Write(logger)
		}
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
	if !s.engine.warn(ctx, shown[0].URN, explain.Warning(shown)) {
		s.engine.sayOnce("engine", "The connection to Pulumi is lost, so no more notes are shown as warnings.")
	}
}

func (s *sinks) repeatsKeptDefault(note explain.Note) bool {
	if note.Cause != explain.DefaultKept || note.Effect != explain.EffectNone {
		return false
	}
	key := [2]string{urns.Type(note.URN), evidence.ParsePath(note.Path).WithoutIndexes().String()}
	_, repeated := s.keptDefaults.LoadOrStore(key, true)
	return repeated
}
