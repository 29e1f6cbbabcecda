//go:build unix

package process

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A signal does not say whether it was sent to this process or to its group, which the child is in too. So a
// watcher stands in the group, and tells which signals it got. Its name has "pulumi" in it so that whatever
// picks both Pulumi and this command by name picks it as well.
const watcherRole Helper = "pulumi-signals"

const (
	// probe is the signal by which the watcher is asked whether it has told everything.
	probe = syscall.SIGCHLD
	// settling is left for a sender that goes through the processes one by one.
	settling = 100 * time.Millisecond
	// sameSignal is how far apart the two processes may see one signal.
	sameSignal = 500 * time.Millisecond
	// watcherTimeout is how long a watcher may take to answer.
	watcherTimeout = 2 * time.Second
)

func init() {
	watcherRole.Serve(func([]string) {
		signals := make(chan os.Signal, 2*len(relayed))
		signal.Notify(signals, append([]os.Signal{probe}, relayed...)...)
		signal.Ignore(faults...)
		signals <- probe
		go func() {
			for received := range signals {
				number, _ := received.(syscall.Signal)
				_, _ = os.Stdout.Write([]byte{byte(number)}) // If the parent is gone, so is standard input.
			}
		}()
		_, _ = io.Copy(io.Discard, os.Stdin)
	})
}

type watcher struct {
	command *exec.Cmd
	// answers gets a value for each probe, and is closed when the watcher is gone.
	answers chan struct{}
	// seen holds the time at which each signal last came.
	seen sync.Map
}

// startWatcher returns nil if none can be started.
func startWatcher() *watcher {
	w := &watcher{command: watcherRole.Command(), answers: make(chan struct{}, 1)}
	_, err := w.command.StdinPipe()
	var told io.Reader
	if err == nil {
		told, err = w.command.StdoutPipe()
	}
	if err != nil || w.command.Start() != nil {
		return nil
	}
	go w.listen(told)
	w.answered()
	return w
}

func (w *watcher) listen(told io.Reader) {
	defer close(w.answers)
	for number := make([]byte, 1); ; {
		if _, err := io.ReadFull(told, number); err != nil {
			return
		}
		if received := syscall.Signal(number[0]); received != probe {
			w.seen.Store(received, time.Now())
		} else if len(w.answers) == 0 {
			w.answers <- struct{}{}
		}
	}
}

func (w *watcher) answered() bool {
	select {
	case _, alive := <-w.answers:
		return alive
	case <-time.After(watcherTimeout):
		return false
	}
}

// reachedGroup reports whether a signal that this process has just got went to the child as well.
func (w *watcher) reachedGroup(received os.Signal) bool {
	since := time.Now().Add(-sameSignal)
	if w != nil {
		time.Sleep(settling)
		alive := w.command.Process.Signal(probe) == nil && w.answered()
		seen, _ := w.seen.Load(received)
		if when, _ := seen.(time.Time); alive || when.After(since) {
			return when.After(since)
		}
	}
	return (received == syscall.SIGINT || received == syscall.SIGQUIT) && inForeground()
}

// inForeground reports whether the keyboard's signals reach this process's group.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

func (w *watcher) stop() {
	if w != nil {
		_ = w.command.Process.Kill()
		_ = w.command.Wait() // It reports the kill.
	}
}
