package middleware

import (
	"sync"
	"time"
)

const (
	// patience is the longest that a call, or a flush, waits for a destination that takes nothing.
	patience = time.Second
	// patiencePerJob is how much of that each job gives back, and so what a slow destination costs a call at length.
	patiencePerJob = 5 * time.Millisecond
	// outboxBytes bounds what waits for a destination.
	outboxBytes = 32 << 20
)

// outbox does the writing for one destination, in order, on a goroutine of its own. A call waits for its job
// while the destination is quick, so that its notes come before its answer. Nothing that the destination does can
// hold it for long.
type outbox struct {
	// onTrouble is called when a job is stuck or dropped, perhaps many times.
	onTrouble func()

	mutex sync.Mutex
	jobs  []job
	bytes int
	// waited is the part of patience that is used up.
	waited time.Duration
	// progress is when a job last began.
	progress time.Time
}

type job struct {
	run   func()
	bytes int
	done  chan struct{}
}

// send queues a job that keeps the given number of bytes alive. run must not panic.
func (o *outbox) send(bytes int, run func()) {
	done, wait := o.enqueue(job{run, bytes, make(chan struct{})})
	if done == nil {
		o.onTrouble()
		return
	}
	start, timer := time.Now(), time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-done:
	case <-timer.C:
	}
	o.mutex.Lock()
	o.waited = min(patience, o.waited+time.Since(start))
	o.mutex.Unlock()
	if o.stuck() {
		o.onTrouble()
	}
}

// enqueue returns the job's channel, or nil if there is no room, and how long the caller may wait.
func (o *outbox) enqueue(next job) (done chan struct{}, wait time.Duration) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.jobs) > 0 && o.bytes+next.bytes > outboxBytes {
		return nil, 0
	}
	o.jobs, o.bytes = append(o.jobs, next), o.bytes+next.bytes
	if len(o.jobs) == 1 {
		o.progress = time.Now()
		go o.work(next)
	}
	o.waited = max(0, o.waited-patiencePerJob)
	return next.done, patience - o.waited
}

// work runs jobs until there are none, so an idle outbox has no goroutine.
func (o *outbox) work(current job) {
	for more := true; more; {
		current.run()
		o.mutex.Lock()
		close(current.done)
		o.jobs[0] = job{}
		o.jobs = o.jobs[1:]
		o.bytes -= current.bytes
		o.progress = time.Now()
		more = len(o.jobs) > 0
		if more {
			current = o.jobs[0]
		}
		o.mutex.Unlock()
	}
}

// advance tells the outbox that a long job is getting on.
func (o *outbox) advance() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.progress = time.Now()
}

func (o *outbox) stuck() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return len(o.jobs) > 0 && time.Since(o.progress) > patience*9/10
}

// flush waits for the jobs that are queued, unless the destination is stuck already.
func (o *outbox) flush() {
	o.mutex.Lock()
	var last chan struct{}
	if len(o.jobs) > 0 {
		last = o.jobs[len(o.jobs)-1].done
	}
	o.mutex.Unlock()
	if last == nil {
		return
	}
	if !o.stuck() {
		select {
		case <-last:
			return
		case <-time.After(patience):
		}
	}
	o.onTrouble()
}
