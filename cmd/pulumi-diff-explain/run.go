package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/autofix"
	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/output/otelenv"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/pulumi/process"
	"github.com/diffexplain/diffexplain/internal/pulumi/recording"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/repro"
)

type runCommand struct {
	output
	questions
	twice bool
	// printsNoNotes is set for fix and repro, which keep standard output for themselves.
	printsNoNotes bool
}

func newRunCommand() *cobra.Command {
	var c runCommand
	command := &cobra.Command{
		Use:   "run [flags] -- pulumi preview|up|refresh|import ...",
		Short: "Run a Pulumi command, and explain what it does",
		Long: `Run a Pulumi command or a script, and explain what it does.

To test its notes, the command then starts each provider with a diff again, and asks it for
more plans. That configures the provider, but changes no resource.`,
		Example: "  pulumi-diff-explain run -- pulumi preview\n" +
			"  pulumi-diff-explain run --against aws@6.46.0 -- pulumi preview\n" +
			"  pulumi-diff-explain run --fail-on recurring --format markdown --output why.md -- pulumi preview --refresh",
		Args: needsCommand,
		RunE: c.run,
	}
	command.Flags().SetInterspersed(false)
	c.addFlags(command)
	return command
}

func needsCommand(command *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return fmt.Errorf("%s needs a command, as in: pulumi-diff-explain %[1]s -- pulumi preview", command.Name())
	}
	return nil
}

func (c *runCommand) addFlags(command *cobra.Command) {
	c.output.addFlags(command)
	c.questions.addFlags(command)
	command.Flags().BoolVar(&c.twice, "twice", false, "run the preview a second time to find values that change on every run")
}

// prepare checks the flags, before Pulumi starts.
func (c *runCommand) prepare(command *cobra.Command, v *invocation) error {
	if err := cmp.Or(c.questions.validate(command), c.output.validate(command, v.ownLog.name, v.ownEvents.name)); err != nil {
		return err
	}
	if c.twice && !v.isPreview() {
		return errTwiceNeedsPreview
	}
	c.toStandardError = v.printsJSON() && !command.Flags().Changed("format")
	c.chooseValues(command)
	return nil
}

// run exits as Pulumi does. Once that has started, only a gate can make the status another.
func (c *runCommand) run(command *cobra.Command, arguments []string) error {
	v := newInvocation(arguments)
	if err := c.prepare(command, v); err != nil {
		return err
	}
	defer process.SurviveBrokenPipes()()
	if v.asksToConfirm() && isTerminal(command.ErrOrStderr()) {
		fmt.Fprintln(command.ErrOrStderr(), "The notes come after the update. To read them before you confirm, use `pulumi-diff-explain up`.")
	}
	run, err := c.runAndExplain(command, v)
	if err != nil {
		return err
	}
	accept(&run.document, c.accepted)
	c.showOrComplain(command, run.document)
	return c.verdict(run)
}

// showOrComplain reports whether the notes were written.
func (c *runCommand) showOrComplain(command *cobra.Command, document render.Document) bool {
	err := contain(func() error { return c.show(command, document) })
	if err != nil {
		complain(command, "The notes could not be written: "+err.Error()+".")
	}
	return err == nil
}

// verdict is Pulumi's own failure, or else the gate's.
func (c *runCommand) verdict(run explainedRun) error {
	switch {
	case run.document.Status != 0:
		return exitStatus(run.document.Status)
	case !run.document.IsWhole() && len(c.gate) > 0:
		return errGateOnPart
	default:
		return c.gate.verdict(run.document)
	}
}

// explainedRun is one run of the user's command.
type explainedRun struct {
	document render.Document
	driver   *driver.Driver
	// isInterrupted is set if a signal came, while Pulumi ran or afterwards.
	isInterrupted bool
}

// runAndExplain runs Pulumi and explains the recording, which is gone when it returns. It fails only if Pulumi did not start.
func (c *runCommand) runAndExplain(command *cobra.Command, v *invocation) (explainedRun, error) {
	parent := process.NewParent()
	defer parent.Close()
	reading, stopReading := context.WithCancel(command.Context())
	defer stopReading()
	providers := c.providers(reading, command, v, parent)
	defer providers.Close()
	d := c.newDriver(command, v, parent, providers)

	r, lost := v.newRecording()
	followed := make(chan error, 1)
	events := make(chan []recording.Batch, 1)
	if lost == nil {
		defer r.Close()
		parent.OnStart = r.Started
		go func() { followed <- follow(reading, d, r) }()
		go func() { events <- v.collectEvents(r) }()
	}

	child := v.command(r, c.wrapModes())
	child.Stdin = command.InOrStdin()
	child.Stdout = command.OutOrStdout()
	child.Stderr = command.ErrOrStderr()
	if c.printsNoNotes {
		child.Stdout = child.Stderr
	}
	status, err := parent.Run(child)
	if err != nil {
		complain(command, err.Error())
		err = exitStatus(cmp.Or(status, statusBadInput))
	}
	if lost != nil {
		document := render.Document{Status: status, Incomplete: "Pulumi ran without a recording, so nothing is explained: " + lost.Error() + "."}
		return explainedRun{document: document, driver: d, isInterrupted: parent.Interrupted}, err
	}

	// From here on a signal stops only the wait for more evidence.
	ctx, stop := parent.UntilSignal(command.Context())
	defer stop()
	context.AfterFunc(ctx, stopReading)
	r.End()
	batches := <-events
	lost = <-followed
	if err != nil {
		return explainedRun{}, err
	}
	lost = cmp.Or(lost, contain(func() error { return readRest(ctx, d, v, r, batches) }))
	d.Record.Failed = d.Record.Failed || status != 0

	var document render.Document
	var failures []string
	lost = cmp.Or(contain(func() error {
		result := d.Explain(ctx)
		document = c.documentOf(d.Record, result)
		var remarks []string
		remarks, failures = c.remarks(providers, result)
		document.Remarks = append(remarks, document.Remarks...)
		if !c.printsNoNotes {
			document.Tips = tipsFor(d, result.Lines)
		}
		sendSpans(ctx, command, result.Traces, &document)
		return result.Err
	}), lost)

	document.Status = status
	switch {
	case ctx.Err() != nil:
		document.Incomplete = "Interrupted after Pulumi had finished, so notes may be missing or less certain."
	case lost != nil:
		document.Incomplete = fmt.Sprintf("Part of the recording is lost, so notes may be missing: %v. Pulumi was not affected.", lost)
	case d.Record.Entries == 0 && status == 0:
		document.Incomplete = "The recording has no provider calls, so nothing could be explained."
	default:
		document.Incomplete = strings.Join(failures, " ")
	}
	return explainedRun{document: document, driver: d, isInterrupted: parent.Interrupted || ctx.Err() != nil}, nil
}

// tipsFor names the other commands that could help with some notes.
func tipsFor(d *driver.Driver, lines []*report.Line) (tips []string) {
	if autofix.CanHelp(d, lines) {
		tips = append(tips, "`pulumi-diff-explain fix -- pulumi preview` prints these edits as a patch, and --write applies them.")
	}
	if slices.ContainsFunc(lines, func(line *report.Line) bool {
		return line.ProviderFix != "" && line.Against == "" && repro.IsReportable(line.Note)
	}) {
		tips = append(tips, "To report a provider's bug, run `pulumi-diff-explain repro NAME --output DIR -- pulumi preview`.")
	}
	return tips
}

func (c *runCommand) newDriver(command *cobra.Command, v *invocation, parent *process.Parent, providers *asking.Providers) *driver.Driver {
	stderr := command.ErrOrStderr()
	live := &driver.Live{
		Past: record.Past{
			Backend: v.backend, IsOneCommand: v.isOneOperation(), Start: v.start,
			Waiting: func() func() { return showWaiting(stderr, func() string { return "the stack's history" }) },
		},
		Providers: providers, Candidates: c.candidates,
		// An update must not share its machine with one more provider, which may take gigabytes.
		StartsEarly: v.isPreview(),
	}
	if c.twice && v.isPreview() {
		live.PreviewAgain = func(ctx context.Context, read func(io.Reader) (bool, error)) error {
			if parent.Interrupted {
				return nil
			}
			return v.previewAgain(ctx, stderr, read)
		}
	}
	options := c.driverOptions()
	options.Traces, options.Live = otelenv.Requested(), live
	if v.isOneOperation() {
		options.Stack, options.ProjectFolder = v.flags.value("stack"), v.flags.value("cwd")
		if v.isStackImplied {
			options.Stack = ""
		}
		options.ConfigFile = v.flags.value("config-file")
	}
	return driver.New(options)
}

// collectEvents follows the event log around a script, in which each operation empties it.
func (v *invocation) collectEvents(r *recording.Recording) []recording.Batch {
	if v.isOneOperation() {
		return nil
	}
	return r.CollectEvents()
}

// wrapModes is what the flags ask of providers that explain themselves.
func (c *runCommand) wrapModes() (modes []string) {
	if c.all {
		modes = append(modes, "all")
	}
	if c.mode == asking.Always {
		modes = append(modes, "prove")
	}
	return modes
}

// follow reads the log while Pulumi writes it, and after a failure keeps it from piling up.
func follow(ctx context.Context, d *driver.Driver, r *recording.Recording) error {
	err := contain(func() error { return d.ReadLog(ctx, r.Follow()) })
	if err != nil {
		r.Discard()
	}
	return err
}

// readRest reads what could not be read while Pulumi ran.
func readRest(ctx context.Context, d *driver.Driver, v *invocation, r *recording.Recording, batches []recording.Batch) error {
	err := v.ownLog.readNew(true, func(input io.Reader) error { return d.ReadLog(ctx, input) })
	var eventsErr error
	switch {
	case v.ownEvents.name != "":
		eventsErr = v.ownEvents.readNew(false, d.Record.ReadEvents)
	case v.isOneOperation():
		eventsErr = d.Record.ReadEvents(r.Events.Reader())
	default:
		for _, batch := range batches {
			eventsErr = cmp.Or(eventsErr, d.Record.ReadEventsOf(batch.Time, bytes.NewReader(batch.Lines)))
		}
	}
	// The closing line says when there are no events.
	if errors.Is(eventsErr, record.ErrNoEvents) || errors.Is(eventsErr, errNotRegular) {
		return err
	}
	return cmp.Or(err, eventsErr)
}
