package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

// signalStatus plus a signal's number is how a shell reports a program that the signal ended.
const signalStatus = 128

// ErrInterrupted is the error for a signal that came before the child could start.
var ErrInterrupted = errors.New("interrupted before the command started")

// Parent runs one child in this process's own group, so that the terminal and job control treat the two as one
// job. Until it is closed, no signal that can be caught ends this process.
type Parent struct {
	signals chan os.Signal
	// ignored holds the signals that this process was started to ignore, as by nohup.
	ignored []os.Signal
	// Interrupted is set once a signal has come that asks the child to stop.
	Interrupted bool
	// OnStart, if set, is called with the child's process ID.
	OnStart func(pid int)
}

// NewParent starts to catch signals.
func NewParent() *Parent {
	caught := slices.Concat(relayed, faults)
	p := &Parent{signals: make(chan os.Signal, 2*len(caught))}
	for _, s := range caught {
		// A child inherits that a signal is ignored, but only for as long as it is not caught here.
		if signal.Ignored(s) {
			p.ignored = append(p.ignored, s)
		} else {
			signal.Notify(p.signals, s)
		}
	}
	return p
}

// Close gives the signals their usual effect back.
func (p *Parent) Close() { signal.Stop(p.signals) }

// Run runs the child, and returns its exit status as a shell would. The child gets each signal exactly once,
// whether it was sent to this process or to the group: a second interrupt makes Pulumi abandon its work.
func (p *Parent) Run(child *exec.Cmd) (status int, err error) {
	w := startWatcher()
	defer w.stop()
	for len(p.signals) > 0 {
		if early, ok := (<-p.signals).(syscall.Signal); ok && isStop(early) {
			return signalStatus + int(early), ErrInterrupted
		}
	}
	if err := child.Start(); err != nil {
		return 0, err
	}
	if p.OnStart != nil {
		p.OnStart(child.Process.Pid)
	}
	// Whether to heed an ignored signal is up to the child now, and Pulumi does heed an interrupt.
	for _, s := range p.ignored {
		signal.Notify(p.signals, s)
	}
	done := make(chan error, 1)
	go func() { done <- child.Wait() }()
	for {
		select {
		case received := <-p.signals:
			if isStop(received) && !slices.Contains(p.ignored, received) {
				p.Interrupted = true
			}
			if slices.Contains(relayed, received) && !w.reachedGroup(received) {
				_ = child.Process.Signal(received) // It fails only if the child has just ended.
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

// UntilSignal returns a context that ends at the next signal that would have ended this process.
func (p *Parent) UntilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for ctx.Err() == nil {
			select {
			case received := <-p.signals:
				if isStop(received) && !slices.Contains(p.ignored, received) {
					cancel()
				}
			case <-ctx.Done():
			}
		}
	}()
	return ctx, cancel
}
