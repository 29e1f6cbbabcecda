package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/analysis"
	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
)

type logCommand struct {
	output
	mappings []string
	events   string
}

func newLogCommand() *cobra.Command {
	var l logCommand
	command := &cobra.Command{
		Use:   "log [flags] FILE|-",
		Short: "Explain a PULUMI_DEBUG_GRPC log, or show a report",
		Long:  "Explain a PULUMI_DEBUG_GRPC log, or show a report. Nothing that the log names is started.",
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
	return command
}

func (l *logCommand) explain(command *cobra.Command, name string) error {
	if err := l.validate(append(l.mappings, name, l.events)...); err != nil {
		return err
	}
	var mapped schemas
	for _, mapping := range l.mappings {
		if err := readFile(mapping, mapped.read); err != nil {
			return fmt.Errorf("--mapping: %w", err)
		}
	}
	a := analysis.New(analysis.Options{Standing: l.all, Schema: mapped.find})
	read := func(input io.Reader) error {
		meter := newProgress(input, command.ErrOrStderr())
		defer meter.clear()
		return a.ReadLog(command.Context(), meter)
	}
	var err error
	if name != "-" {
		err = readFile(name, read)
	} else if err = read(command.InOrStdin()); err != nil {
		err = fmt.Errorf("standard input: %w", err)
	}
	if a.Seen.Calls+a.Seen.Reported == 0 {
		if err == nil {
			err = fmt.Errorf("%s has no provider calls and no report lines; record a log with PULUMI_DEBUG_GRPC=FILE pulumi preview", name)
		}
		return err
	}
	if l.events != "" && (err == nil || errors.Is(err, grpclog.ErrCutOff)) {
		if eventsErr := readFile(l.events, a.ReadEvents); eventsErr != nil {
			err = fmt.Errorf("--events: %w", eventsErr)
		}
	}
	document := documentOf(command.Context(), a)
	if err != nil {
		document.Incomplete = err.Error() + ". Only what comes before that is explained."
	}
	if err := l.show(command, document); err != nil {
		return err
	}
	if err != nil && !errors.Is(err, grpclog.ErrCutOff) {
		return exitStatus(statusBadInput)
	}
	verdict := l.verdict(document.Lines)
	if verdict == nil && !document.IsWhole() && len(l.failOn) > 0 {
		return errGateOnPart
	}
	return verdict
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

// progressInterval is both how long a read may take in silence and how often progress is redrawn.
const progressInterval = time.Second

// progress shows on a terminal how much has been read.
type progress struct {
	io.Reader
	terminal io.Writer
	bytes    int
	next     time.Time
}

func newProgress(input io.Reader, stderr io.Writer) *progress {
	if !isTerminal(stderr) {
		stderr = io.Discard
	}
	return &progress{Reader: input, terminal: stderr, next: time.Now().Add(progressInterval)}
}

func (p *progress) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	if p.bytes += n; time.Now().After(p.next) {
		p.next = time.Now().Add(progressInterval)
		fmt.Fprintf(p.terminal, "\rReading the log: %d MB", p.bytes/1e6)
	}
	return n, err
}

func (p *progress) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }
