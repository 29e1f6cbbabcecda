package main

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// statusDeclined is for an update that the user did not confirm.
const statusDeclined = 1

const pulumiProgram = "pulumi"

type upCommand struct {
	runCommand
	yes bool
}

func newUpCommand() *cobra.Command {
	var c upCommand
	command := &cobra.Command{
		Use:   "up [flags] [-- FLAGS OF pulumi up]",
		Short: "Preview, explain, ask, and then update",
		Long: "Run a preview, explain it, and ask before updating. Nothing is changed if the preview fails,\n" +
			"if --fail-on matches, or if you decline. After the update, only new notes are shown.",
		Example: "  pulumi-diff-explain up\n  pulumi-diff-explain up --yes --fail-on replace,delete -- --stack prod --refresh",
		Args: func(command *cobra.Command, arguments []string) error {
			if len(arguments) > 0 && command.ArgsLenAtDash() != 0 {
				return errors.New("up takes only flags; put those for Pulumi after --, as in: pulumi-diff-explain up -- --stack prod")
			}
			return nil
		},
		RunE: c.up,
	}
	c.addFlags(command)
	command.Flags().BoolVarP(&c.yes, "yes", "y", false, "update without asking; required without a terminal")
	return command
}

func (c *upCommand) up(command *cobra.Command, flags []string) error {
	preview := newInvocation(slices.Concat([]string{pulumiProgram, "preview"}, flags))
	if err := c.prepare(command, preview); err != nil {
		return err
	}
	if canAsk := isTerminal(command.InOrStdin()) && !preview.flags.isOn("non-interactive"); !canAsk && !c.yes {
		return errors.New("up cannot ask for confirmation without a terminal; run `pulumi-diff-explain up --yes`")
	}
	if err := checkFlagsOfUp(command.Context(), preview); err != nil {
		return err
	}
	stack, err := pinStack(command.Context(), preview)
	if err != nil {
		return err
	}
	step := func(operation ...string) *invocation {
		v := newInvocation(slices.Concat([]string{pulumiProgram}, operation, stack, flags))
		v.isStackImplied = stack != nil
		return v
	}
	defer process.SurviveBrokenPipes()()

	previewed, err := c.runAndExplain(command, step("preview"))
	if err != nil {
		return err
	}
	known := slices.Clone(previewed.document.Lines)
	accept(&previewed.document, c.accepted)
	if err := c.approve(command, previewed); err != nil {
		complain(command, "Nothing was updated.")
		return err
	}

	c.against, c.candidates, c.appends = nil, nil, true
	updated, err := c.runAndExplain(command, step("up", "--yes", "--skip-preview"))
	if err != nil {
		return err
	}
	c.showOrComplain(command, onlyNews(updated.document, known))
	if updated.document.Status != 0 {
		return exitStatus(updated.document.Status)
	}
	return nil
}

// approve shows the preview's notes, and returns nil if the update may go ahead.
func (c *upCommand) approve(command *cobra.Command, preview explainedRun) error {
	isShown := c.showOrComplain(command, preview.document)
	if err := c.verdict(preview); err != nil {
		return err
	}
	switch {
	case !isShown:
		return exitStatus(statusBadInput)
	case preview.isInterrupted, !c.yes && !c.confirm(command, preview.document):
		return exitStatus(statusDeclined)
	default:
		return nil
	}
}

// confirm catches no signal, so Ctrl-C ends the command.
func (c *upCommand) confirm(command *cobra.Command, document render.Document) bool {
	stderr := command.ErrOrStderr()
	if c.file != "" {
		complain(command, "The notes are in "+c.file+".")
	}
	fmt.Fprint(stderr, "\n", strings.TrimSpace(render.Losses(document)+" Do you want to perform this update? [y/N]"), " ")
	answer, err := bufio.NewReader(command.InOrStdin()).ReadString('\n')
	return err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// onlyNews leaves out what the preview has said. A cause may have become known since, as for an input that was unknown,
// so it goes by what happens to each path.
func onlyNews(document render.Document, previewed []*report.Line) render.Document {
	type outcome struct {
		urn, path string
		effect    explain.Effect
		// isOfApply sets apart what only an update can show.
		isOfApply bool
	}
	outcomeOf := func(line *report.Line) outcome {
		return outcome{line.URN, line.Path, line.Effect, line.Cause == explain.ApplyInconsistent}
	}
	isKnown := map[outcome]bool{}
	for _, line := range previewed {
		isKnown[outcomeOf(line)] = true
	}
	document.Lines = slices.DeleteFunc(document.Lines, func(line *report.Line) bool {
		return isKnown[outcomeOf(line)] && line.Effect != explain.EffectError
	})
	document.FollowsPreview = true
	if len(document.Lines) == 0 {
		document.Remarks = nil
	}
	return document
}
