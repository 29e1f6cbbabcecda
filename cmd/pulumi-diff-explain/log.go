package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/output/otelenv"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

var errEventsCutOff = errors.New("it ends before the event that closes a run")

type logCommand struct {
	output
	mappings []string
	events   string
	trace    bool
}

func newLogCommand() *cobra.Command {
	var l logCommand
	command := &cobra.Command{
		Use:   "log [flags] FILE|-",
		Short: "Explain a saved PULUMI_DEBUG_GRPC log, or show a saved report",
		Long:  "Explain a saved PULUMI_DEBUG_GRPC log, or show a saved report. No provider is started,\nso the notes are not tested.",
		Example: "  PULUMI_DEBUG_GRPC=grpc.json pulumi preview\n  pulumi-diff-explain log grpc.json\n" +
			"  pulumi-diff-explain log --mapping aws.json --format markdown grpc.json",
		Args: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) != 1 {
				return errors.New("log takes one FILE, or - for standard input")
			}
			return nil
		},
		RunE: func(command *cobra.Command, arguments []string) error { return l.explain(command, arguments[0]) },
	}
	l.addFlags(command)
	command.Flags().StringArrayVar(&l.mappings, "mapping", nil, "a provider's mapping `FILE`, from \"pulumi package get-mapping terraform NAME\"; may be repeated")
	command.Flags().StringVar(&l.events, "events", "", "the `FILE` that Pulumi's --event-log wrote in the same run")
	command.Flags().BoolVar(&l.trace, "trace", false, "send the log's calls and their notes as spans, to OTEL_EXPORTER_OTLP_ENDPOINT")
	return command
}

func (l *logCommand) explain(command *cobra.Command, name string) error {
	if err := l.validate(command, append(l.mappings, name, l.events)...); err != nil {
		return err
	}
	if l.trace && !otelenv.Requested() {
		return errors.New("--trace needs a collector: set OTEL_EXPORTER_OTLP_ENDPOINT, for example to http://127.0.0.1:4318")
	}
	var mapped schemas
	for _, mapping := range l.mappings {
		if err := readFile(mapping, mapped.read); err != nil {
			return fmt.Errorf("--mapping: %w", err)
		}
	}
	l.chooseValues(command)
	options := l.driverOptions()
	options.Mappings, options.Traces = mapped.find, l.trace
	options.ShowsKeys = setup.ParseMode(os.Getenv(setup.ModeVariable)).Keys
	d := driver.New(options)
	err := readLog(command, d, name)
	// A run with no notes writes an empty report. A recording that failed is empty too, so no gate can pass on it.
	if isEmpty := err == nil && d.EntriesRead == 0; isEmpty && len(l.gate) == 0 {
		return l.show(command, render.Document{Remarks: []string{"The file is empty. A run with no notes writes an empty report."}})
	}
	if d.Record.CallEntries+d.ReportLines == 0 {
		return cmp.Or(err, fmt.Errorf("%s has no provider calls and no report lines; record a log with PULUMI_DEBUG_GRPC=FILE pulumi preview", name))
	}
	isLogUsable := err == nil || errors.Is(err, grpclog.ErrCutOff)
	if l.events != "" && isLogUsable {
		if eventsErr := readFile(l.events, d.Record.ReadEvents); eventsErr != nil {
			err = fmt.Errorf("--events: %w", eventsErr)
		} else if err == nil && !d.Record.EventsEnded {
			err = fmt.Errorf("--events: %s: %w", l.events, errEventsCutOff)
		}
	}

	result := d.Explain(command.Context())
	err = cmp.Or(result.Err, err)
	document := l.documentOf(d.Record, result)
	sent := sendSpans(command.Context(), command, result.Traces, &document)
	accept(&document, l.accepted)
	if err != nil {
		document.Incomplete = err.Error() + ". Only what comes before that is explained."
	}
	if err := l.show(command, document); err != nil {
		return err
	}
	isCutOff := errors.Is(err, grpclog.ErrCutOff) || errors.Is(err, errEventsCutOff)
	failed := err != nil && !isCutOff
	if failed || !sent {
		return exitStatus(statusBadInput)
	}
	return l.gate.verdict(document)
}

func readLog(command *cobra.Command, d *driver.Driver, name string) error {
	read := func(input io.Reader) error {
		meter := newProgress(input, command.ErrOrStderr())
		defer meter.clear()
		return d.ReadLog(command.Context(), meter)
	}
	if name != "-" {
		return readFile(name, read)
	}
	if err := read(command.InOrStdin()); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return nil
}

func workingFolder() string {
	folder, _ := os.Getwd() // Without it fewer source positions are shown.
	return folder
}

func readFile(name string, read func(io.Reader) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
