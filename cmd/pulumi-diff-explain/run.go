package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/process"
	"github.com/diffexplain/diffexplain/internal/render"
)

// signalStatus plus a signal's number is how a shell reports a program that the signal ended.
const signalStatus = 128

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

func newRunCommand() *cobra.Command {
	var o output
	command := &cobra.Command{
		Use:   "run [flags] -- pulumi preview|up|refresh|import ...",
		Short: "Run Pulumi, then explain what it did",
		Long: "Run Pulumi, then explain what it did. Pulumi's gRPC log, which holds secrets in plain text,\n" +
			"is kept in a private folder and removed before the notes are shown.",
		Example: "  pulumi-diff-explain run -- pulumi preview\n" +
			"  pulumi-diff-explain run --fail-on recurring --format markdown --output why.md -- pulumi preview --refresh",
		Args: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				return errors.New("run needs a command, as in: pulumi-diff-explain run -- pulumi preview")
			}
			return nil
		},
		RunE: func(command *cobra.Command, arguments []string) error { return run(command, &o, arguments) },
	}
	command.Flags().SetInterspersed(false)
	o.addFlags(command)
	return command
}

func run(command *cobra.Command, o *output, arguments []string) error {
	if err := o.validate(); err != nil {
		return err
	}
	document, status, err := record(command, o.all, arguments)
	if err == nil {
		err = o.write(command, document)
	}
	if document.Incomplete != "" {
		complain(command, document.Incomplete)
	}
	switch {
	case status == 0 && err == nil:
		return o.verdict(document.Lines)
	case status == 0:
		return err
	case err != nil:
		complain(command, err.Error())
	}
	return exitStatus(status)
}

// record runs Pulumi and explains the recording, which is gone when it returns.
func record(command *cobra.Command, standing bool, arguments []string) (document render.Document, status int, err error) {
	// From here on no signal that can be caught ends the process before the folder is removed.
	signals := make(chan os.Signal, len(stopSignals))
	signal.Notify(signals, append(stopSignals, syscall.SIGPIPE)...)
	defer signal.Stop(signals)
	folder, err := os.MkdirTemp("", "pulumi-diff-explain-")
	if err == nil {
		defer os.RemoveAll(folder)
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return document, 0, err
	}
	r, child := prepare(folder, arguments, standing)
	child.Stdin, child.Stdout, child.Stderr = command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()
	if status, err = wait(child, signals); err != nil {
		return document, 0, err
	}
	ctx, stop := signal.NotifyContext(command.Context(), stopSignals...)
	defer stop()
	a, err := r.analyse(ctx, command, standing)
	if ctx.Err() != nil {
		return document, max(status, signalStatus+int(syscall.SIGINT)), errors.New("interrupted")
	}
	document.Lines = a.Finish()
	if err != nil {
		document.Incomplete = "Pulumi's record of the run could be read only in part: " + err.Error() + "."
	} else if a.Calls == 0 {
		document.Incomplete = "Pulumi made no provider calls, so nothing could be explained."
	}
	return document, status, nil
}

// wait runs Pulumi so that it gets each signal exactly once: a second interrupt makes it abort at once.
// At a terminal it gets the keyboard's itself. Elsewhere a signal may be sent to this process or to its
// group, so Pulumi is kept out of the group and the signal is passed on.
func wait(child *exec.Cmd, signals <-chan os.Signal) (status int, err error) {
	foreground := process.InForeground()
	if !foreground {
		process.Detach(child)
	}
	if err := child.Start(); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			if fromKeyboard := received == os.Interrupt || received == syscall.SIGQUIT; received != syscall.SIGPIPE && (!foreground || !fromKeyboard) {
				_ = process.Signal(child, received) // It fails only if Pulumi has just ended.
			}
		case err := <-done:
			if child.ProcessState == nil {
				return 0, err
			}
			if ended, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && ended.Signaled() {
				return signalStatus + int(ended.Signal()), nil
			}
			return child.ProcessState.ExitCode(), nil
		}
	}
}
