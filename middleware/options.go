package middleware

import (
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// Option configures the wrap. None is needed. PULUMI_DIFF_EXPLAIN=0 turns everything off whatever the options say.
type Option setup.Option

func option(change func(*setup.Settings)) Option { return Option(setup.NewOption(change)) }

// WithMode sets the mode, in the words of PULUMI_DIFF_EXPLAIN, such as "1" or "all,prove".
// That variable wins when it is set.
func WithMode(mode string) Option {
	return option(func(s *setup.Settings) { s.ModeWords = mode })
}

// WithHost supplies the engine connection for warnings. The Main and NewServer functions have their own.
// Without one, warnings go to standard error.
func WithHost(host *provider.HostClient) Option {
	return option(func(s *setup.Settings) { s.Host = host })
}

// WithName sets the provider's name in notes and as the tracing service. The Main and NewServer functions
// know it; otherwise notes take it from each resource's type.
func WithName(name string) Option {
	return option(func(s *setup.Settings) { s.Name = name })
}

// WithTracerProvider sends spans to the given provider in place of one set up from the environment.
// Its owner shuts it down. [otelx.NewTracerProvider] makes the one that the environment asks for.
func WithTracerProvider(tracerProvider trace.TracerProvider) Option {
	return option(func(s *setup.Settings) { s.TracerProvider = tracerProvider })
}

// WithLogger also writes each note to the logger, with the fields of a report line. Calls are concurrent,
// so its writer must be safe for that.
func WithLogger(logger zerolog.Logger) Option {
	return option(func(s *setup.Settings) { s.Logger = &logger })
}

// WithNotes calls receive with the notes of each call that has any, before that call returns.
// Their paths have map keys, which may be secret. Calls are concurrent. Given more than once, it calls each function in turn.
func WithNotes(receive func([]explain.Note)) Option {
	return option(func(s *setup.Settings) {
		if receive != nil {
			s.OnNotes = append(slices.Clip(s.OnNotes), receive)
		}
	})
}
