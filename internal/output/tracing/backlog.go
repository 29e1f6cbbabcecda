package tracing

import (
	"sync"
	"time"
)

const (
	// firstDelay is short so that a dead collector is found out while Pulumi works, and not when it waits to exit.
	firstDelay = 50 * time.Millisecond
	laterDelay = 500 * time.Millisecond
)

// backlog holds the work on spans that no call need wait for.
type backlog struct {
	mutex    sync.Mutex
	jobs     []func()
	hasBegun bool
	// working keeps a flush from overtaking a batch that has begun.
	working sync.Mutex
}

// add takes a job that must not panic. A nil *backlog runs it at once.
func (b *backlog) add(job func()) {
	if b == nil {
		job()
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case !b.hasBegun:
		time.AfterFunc(firstDelay, b.work)
	case len(b.jobs) == 0:
		time.AfterFunc(laterDelay, b.work)
	}
	b.jobs, b.hasBegun = append(b.jobs, job), true
}

// work runs the jobs that have been added, in order.
func (b *backlog) work() {
	if b == nil {
		return
	}
	b.working.Lock()
	defer b.working.Unlock()
	b.mutex.Lock()
	jobs := b.jobs
	b.jobs = nil
	b.mutex.Unlock()
	for _, job := range jobs {
		job()
	}
}
