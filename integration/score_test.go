package integration

import (
	"fmt"
	"sync"
	"testing"
)

type verdict string

const (
	right  verdict = "right"
	missed verdict = "missed"
	wrong  verdict = "wrong"
)

type score struct {
	mutex sync.Mutex
	count map[verdict]int
}

// newScore returns a score that is logged at the end of the test.
func newScore(t *testing.T) *score {
	s := &score{}
	t.Cleanup(func() { t.Log("in all: ", s) })
	return s
}

// expectedVerdict is what a case must get. A known miss that is now right fails too, so that it cannot slip back unseen.
func expectedVerdict(isKnownMiss bool) verdict {
	if isKnownMiss {
		return missed
	}
	return right
}

func (s *score) add(v verdict) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.count = merged(s.count, map[verdict]int{v: s.count[v] + 1})
}

func (s *score) String() string {
	return fmt.Sprintf("%d right, %d missed, %d wrong", s.count[right], s.count[missed], s.count[wrong])
}
