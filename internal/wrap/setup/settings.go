// Package setup holds what configures the wrap: its variables, its mode and the settings behind its options.
// It is apart from the middleware so that the bridge packages and explaintest can set what is not exported.
package setup

import (
	"os"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/output/otelenv"
	"github.com/diffexplain/diffexplain/internal/wrap/hostfilter"
)

// The environment variables.
const (
	ModeVariable   = "PULUMI_DIFF_EXPLAIN"
	ReportVariable = "PULUMI_DIFF_EXPLAIN_REPORT"
	// HandoffVariable is set by `pulumi-diff-explain run`. Findings go to that file in place of warnings.
	HandoffVariable = "PULUMI_DIFF_EXPLAIN_HANDOFF"
)

// Settings is what options and the Main functions configure.
type Settings struct {
	Name, Version string
	// ModeWords is the mode that the provider's author chose.
	ModeWords      string
	Host           *provider.HostClient
	TracerProvider trace.TracerProvider
	Logger         *zerolog.Logger
	OnNotes        []func([]explain.Note)
	Schema         func(token string) *evidence.Schema
	// Types lists a bridged provider's resource types.
	Types func() []evidence.ResourceType
	// Notice is said once, with the first call.
	Notice string
	// Isolated ignores the environment, for tests that must behave the same wherever they run.
	Isolated bool
	// Rewrap puts a wrap in the place of the one that a server has, and takes over its evidence and its OnNotes.
	Rewrap bool
	// Filter stands between the provider and the engine under prove.
	Filter *hostfilter.Filter
}

// Wrapped is a server that has the wrap.
type Wrapped interface{ Settings() *Settings }

// Option is what middleware.Option is defined as, so that nothing of Settings is part of the exported API.
type Option struct{ apply func(*Settings) }

// NewOption returns the option that makes a change.
func NewOption(change func(*Settings)) Option { return Option{change} }

// Apply returns the settings with the options applied.
func Apply[O ~struct{ apply func(*Settings) }](settings Settings, options []O) Settings {
	for _, option := range options {
		if change := Option(option).apply; change != nil {
			change(&settings)
		}
	}
	return settings
}

// Getenv reads a variable, unless the settings are isolated.
func (s *Settings) Getenv(name string) string {
	if s.Isolated {
		return ""
	}
	return os.Getenv(name)
}

// Mode reads the environment, which a user controls, before the code, which only the provider's author does.
func (s *Settings) Mode() Mode {
	if text := s.Getenv(ModeVariable); strings.TrimSpace(text) != "" {
		return ParseMode(text)
	}
	return ParseMode(s.ModeWords)
}

// Enabled reports whether anything asks for output.
func (s *Settings) Enabled() bool {
	mode := s.Mode()
	byOption := s.TracerProvider != nil || s.Logger != nil || len(s.OnNotes) > 0
	byVariable := mode.Warn || s.Getenv(ReportVariable) != "" || s.Getenv(HandoffVariable) != ""
	byExporter := !s.Isolated && otelenv.Requested()
	return !mode.Off && (byOption || byVariable || byExporter)
}
