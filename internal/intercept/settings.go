// Package intercept sits around a resource provider's calls: it traces them, has them explained, and sends
// the notes to warnings, spans and the report. The middleware packages are its public face.
package intercept

import (
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/tracing"
)

// The environment variables.
const (
	ModeVariable   = "PULUMI_DIFF_EXPLAIN"
	ReportVariable = "PULUMI_DIFF_EXPLAIN_REPORT"
	// HandoffVariable is set by `pulumi-diff-explain run`. Notes go to that file in place of warnings, after
	// a line without a cause that says the provider has the wrap.
	HandoffVariable = "PULUMI_DIFF_EXPLAIN_HANDOFF"
)

// Settings is what options and the Main functions configure.
type Settings struct {
	Name, Version  string
	Mode           string
	Host           *provider.HostClient
	TracerProvider trace.TracerProvider
	Logger         *zerolog.Logger
	OnNotes        func([]explain.Note)
	Schema         func(token string) *evidence.Schema
	// Notice is said once, with the first call.
	Notice string
	// Isolated ignores the environment, for tests that must behave the same wherever they run.
	Isolated bool
}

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

func (s *Settings) getenv(name string) string {
	if s.Isolated {
		return ""
	}
	return os.Getenv(name)
}

// mode reads the environment, which a user controls, before the code, which only the provider's author does.
func (s *Settings) mode() Mode {
	if text := s.getenv(ModeVariable); strings.TrimSpace(text) != "" {
		return ParseMode(text)
	}
	return ParseMode(s.Mode)
}

// Enabled reports whether anything asks for output.
func (s *Settings) Enabled() bool {
	mode := s.mode()
	return !mode.Off && (mode.Warn || s.TracerProvider != nil || s.Logger != nil || s.OnNotes != nil ||
		s.getenv(ReportVariable) != "" || s.getenv(HandoffVariable) != "" || !s.Isolated && tracing.Requested())
}

// Mode is a value of PULUMI_DIFF_EXPLAIN.
type Mode struct {
	Off, Warn, All, Prove bool
	// Muted causes get no warnings.
	Muted []explain.Cause
	// Unknown holds the words that mean nothing.
	Unknown []string
}

// ParseMode reads a comma list of words. An unknown word turns warnings on, so that it can be complained of.
func ParseMode(text string) Mode {
	var mode Mode
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		word = strings.Join(strings.Fields(word), "")
		switch cause, muted := strings.CutPrefix(word, "-"); {
		case word == "":
			continue
		case word == "0" || word == "false":
			mode.Off = true
		case word == "1" || word == "true":
		case word == "all":
			mode.All = true
		case word == "prove":
			mode.Prove = true
		case muted && slices.Contains(explain.Causes(), explain.Cause(cause)):
			mode.Muted = append(mode.Muted, explain.Cause(cause))
		default:
			mode.Unknown = append(mode.Unknown, word)
		}
		mode.Warn = true
	}
	return mode
}

// Complaint is the message about unknown words, or empty.
func (m Mode) Complaint() string {
	if len(m.Unknown) == 0 {
		return ""
	}
	var codes []string
	for _, cause := range explain.Causes() {
		codes = append(codes, string(cause))
	}
	return ModeVariable + ` has the unknown word "` + strings.Join(m.Unknown, `", "`) + `". Valid words are 1, true, 0, false, ` +
		"all, prove and -CODE, where CODE is one of: " + strings.Join(codes, ", ") + "."
}
