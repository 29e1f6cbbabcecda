package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/tracing"
)

// sendSpans sends one trace for each provider, names them in the document, and reports whether all arrived.
func sendSpans(ctx context.Context, command *cobra.Command, traces []*driver.Trace, document *render.Document) bool {
	defer showWaiting(command.ErrOrStderr(), func() string { return "the collector to take the spans" })()
	for _, trace := range traces {
		id, err := tracing.Send(ctx, trace.Provider, trace.Version, trace.Calls)
		if err != nil {
			complain(command, fmt.Sprintf("The spans were not all sent: %v.", err))
			return false
		}
		for _, line := range trace.Lines {
			line.TraceID = id
		}
		if id != "" && len(trace.Lines) > 0 {
			document.Remarks = append(document.Remarks, fmt.Sprintf("The calls to %s are in the trace %s.", trace.Provider, id))
		}
	}
	return true
}
