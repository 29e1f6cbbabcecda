package main

import (
	"fmt"
	"io"
	"time"

	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// waitingInterval is how long a step after Pulumi may take in silence.
const waitingInterval = 4 * time.Second

func showWaiting(stderr io.Writer, what func() string) (done func()) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for waited := waitingInterval; ; waited += waitingInterval {
			select {
			case <-stop:
				return
			case <-time.After(waitingInterval):
				fmt.Fprintf(stderr, "Pulumi has finished. Waiting for %s (%s). Press Ctrl-C to skip.\n", plaintext.Line(what()), waited)
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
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
	p.bytes += n
	if time.Now().After(p.next) {
		p.next = time.Now().Add(progressInterval)
		fmt.Fprintf(p.terminal, "\rReading the log: %d MB", p.bytes/1e6)
	}
	return n, err
}

func (p *progress) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }
