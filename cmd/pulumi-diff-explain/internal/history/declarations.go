package history

import "context"

// Declaration is what state records of how the program declared a resource.
type Declaration struct {
	Dependencies []string
	// Callers has the source positions of the calls that led to it.
	Callers []string
}

// Declarations returns, by URN, those of the state that a run started from.
func Declarations(ctx context.Context, backend Backend, run Run) (map[string]Declaration, error) {
	state, err := stateBefore(ctx, backend, run)
	declarations := map[string]Declaration{}
	for urn, r := range state {
		declaration := Declaration{Dependencies: r.Dependencies}
		for _, frame := range r.StackTrace {
			declaration.Callers = append(declaration.Callers, frame.SourcePosition)
		}
		declarations[urn] = declaration
	}
	return declarations, err
}

func stateBefore(ctx context.Context, backend Backend, run Run) (checkpoint, error) {
	// A preview leaves state as it was, and every backend can export that.
	if cli, isCLI := backend.(CLI); isCLI && !run.Deployed {
		return cli.export(ctx)
	}
	entries, err := sinceLastWholeUp(ctx, backend, run)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return backend.checkpoint(ctx, entries[0])
}
