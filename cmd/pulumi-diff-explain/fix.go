package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/autofix"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/pulumi/process"
	"github.com/diffexplain/diffexplain/internal/record"
)

var risks = []string{
	string(explain.RiskHidesChanges), string(explain.RiskAdoptsDrift), string(explain.RiskDiscardsValue),
	string(explain.RiskTakesOver), string(explain.RiskReplaces), string(explain.RiskDeletes),
}

type fixCommand struct {
	runCommand
	write  bool
	allow  []string
	choice autofix.Choice
}

func newFixCommand() *cobra.Command {
	c := fixCommand{runCommand: runCommand{printsNoNotes: true}}
	command := &cobra.Command{
		Use:   "fix [flags] -- pulumi preview ...",
		Short: "Edit your program to remove the diffs that have a fix",
		Long: `Run a preview, and print a patch with the fixes that have no risk. It edits Pulumi YAML,
TypeScript, JavaScript and Python, and never runs an update.

With --write it applies the patch and previews again. If a diff is still there, or anything
gets worse, it restores every file and exits with 2.`,
		Example: "  pulumi-diff-explain fix -- pulumi preview\n  pulumi-diff-explain fix --write --allow hides-changes --only web -- pulumi preview",
		Args:    needsCommand,
		RunE:    c.fix,
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&c.write, "write", false, "apply the patch, and keep it if a second preview shows that it works")
	flags.StringSliceVar(&c.allow, "allow", nil, "also make fixes with these `RISKS`: "+strings.Join(risks, ", "))
	flags.StringSliceVar(&c.choice.Only, "only", nil, "fix only the resources with these `NAMES`")
	flags.BoolVar(&c.twice, "twice", false, "run the preview once more to find values that change on every run")
	c.addProveFlag(command)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("allow", cobra.FixedCompletions(risks, cobra.ShellCompDirectiveNoFileComp)))
	return command
}

func (c *fixCommand) validate(command *cobra.Command, v *invocation) error {
	for _, word := range c.allow {
		risk := strings.ToLower(strings.TrimSpace(word))
		if !slices.Contains(risks, risk) {
			return fmt.Errorf("--allow has %q, which is not one of %s", word, strings.Join(risks, ", "))
		}
		c.choice.Allowed = append(c.choice.Allowed, explain.Risk(risk))
	}
	switch {
	case command.Flags().Changed("only") && len(c.choice.Only) == 0:
		return errors.New("--only is empty; give it the names of resources")
	case v.isOneOperation() && !v.isPreview():
		return errors.New("fix works only with `pulumi preview`, or a script that runs it")
	case c.twice && !v.isPreview():
		return errTwiceNeedsPreview
	default:
		return c.questions.validate(command)
	}
}

func (c *fixCommand) fix(command *cobra.Command, arguments []string) error {
	v := newInvocation(arguments)
	if err := c.validate(command, v); err != nil {
		return err
	}
	defer process.SurviveBrokenPipes()()
	first, err := c.runAndExplain(command, v)
	switch {
	case err != nil:
		return err
	case first.isInterrupted:
		return errors.New("interrupted, so nothing was edited")
	case first.document.Incomplete != "":
		complain(command, first.document.Incomplete)
		return failureOf(first, statusBadInput)
	}

	for _, name := range c.choice.Only {
		if !slices.ContainsFunc(first.driver.Record.Resources(), func(r *record.Resource) bool {
			return name == r.URN || name == urns.Name(r.URN) || name == first.driver.Record.Names.Name(r.URN)
		}) {
			return fmt.Errorf("--only has %q, but the preview has no such resource", name)
		}
	}

	plan := autofix.NewPlan(command.Context(), first.driver, first.document.Lines, c.choice, v.start)
	out := fixReport{command: command, plan: plan, run: first, choice: c.choice}
	for _, remark := range first.document.Remarks {
		out.say(remark)
	}
	out.leftAlone()
	switch {
	case len(plan.Files) == 0 && first.document.Status != 0:
		out.say("The preview failed, and no edits were made.")
		return failureOf(first, 0)
	case len(plan.Files) == 0:
		out.say("No edits were made.")
		return nil
	case !c.write:
		out.edits(false)
		return errors.Join(out.patch(), failureOf(first, 0))
	case !v.isPreview() && !autofix.IsOnlyPreview(first.driver.Record):
		return errors.Join(out.patch(), errors.New("nothing was written, because the command may do more than preview, and so cannot be run again to check the edits"))
	}

	if err := c.writeAndCheck(command, arguments, plan, first); err != nil {
		return err
	}
	out.edits(true)
	return out.patch()
}

// failureOf returns Pulumi's exit status if it failed, and otherwise the given one. It returns nil for 0.
func failureOf(run explainedRun, otherwise int) error {
	for _, status := range []int{run.document.Status, otherwise} {
		if status != 0 {
			return exitStatus(status)
		}
	}
	return nil
}

// writeAndCheck leaves the files as they were unless it returns nil.
func (c *fixCommand) writeAndCheck(command *cobra.Command, arguments []string, plan *autofix.Plan, first explainedRun) error {
	// No signal may end us while the files are edited and not yet checked.
	guard := process.NewParent()
	defer guard.Close()
	ctx, stop := guard.UntilSignal(command.Context())
	defer stop()

	if err := plan.Write(); err != nil {
		return err
	}
	fmt.Fprintln(command.ErrOrStderr(), "Checking the edits with a second preview.")
	objection := contain(func() error { return c.check(ctx, command, arguments, plan, first) })
	if objection == nil {
		return nil
	}
	if err := plan.Restore(); err != nil {
		return fmt.Errorf("the edits did not work, because %w. %w", objection, err)
	}
	return fmt.Errorf("every file is restored, because %w", objection)
}

func (c *fixCommand) check(ctx context.Context, command *cobra.Command, arguments []string, plan *autofix.Plan, first explainedRun) error {
	second, err := c.runAndExplain(command, newInvocation(arguments))
	switch {
	case second.isInterrupted || ctx.Err() != nil:
		return errors.New("the second preview was interrupted")
	case err != nil || second.document.Status != 0 || second.document.Failed:
		return errors.New("the second preview failed")
	case !second.document.IsWhole():
		return errors.New("the second preview was not recorded in full")
	}
	if objections := plan.Objections(first.driver.Record, second.driver.Record, second.document.Lines); len(objections) > 0 {
		const mostNamed = 5
		return errors.New(plaintext.List(objections, mostNamed, plaintext.Line))
	}
	return nil
}
