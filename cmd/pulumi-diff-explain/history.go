package main

import (
	"cmp"
	"context"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/analysis"
	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/history"
	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/project"
)

// consultHistory gives the analysis the stack's history if a note needs it. A script may have used
// any stack and backend, so this is done only around Pulumi itself. Without the history the notes say what is open.
func consultHistory(ctx context.Context, command *cobra.Command, a *analysis.Analysis, v *invocation) {
	urn := resource.URN(cmp.Or(a.NeedsHistory(), a.NeedsDeclarations()))
	if !urn.IsValid() || !v.isPulumi() {
		return
	}
	defer showWaiting(command.ErrOrStderr(), func() string { return "the stack's history" })()
	backend := history.Folder(project.Above(v.project).BackendURL(), v.project, urn.Project().String(), urn.Stack().String())
	if backend == nil {
		backend = history.CLI{Program: v.arguments[0], Dir: v.project, Stack: cmp.Or(flagValue(v.arguments[1:], "-s", "--stack"), os.Getenv("PULUMI_OPTION_STACK"))}
	}
	// A destroy runs no program, and has an entry in the history too.
	run := history.Run{Start: v.start, Deployed: a.Seen.Deployed || v.is("destroy") && !v.hasSwitch("preview-only", "")}
	if a.NeedsHistory() != "" {
		if past, err := history.Read(ctx, backend, run); err == nil {
			a.UseHistory(past)
		}
	}
	if a.NeedsDeclarations() != "" {
		declarations, _ := history.Declarations(ctx, backend, run) // Without them a delete's note names nothing else.
		a.UseDeclarations(declarations)
	}
}
