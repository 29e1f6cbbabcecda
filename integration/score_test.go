package integration

import (
	"cmp"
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
func newScore(t *testing.T, name string) *score {
	s := &score{}
	t.Cleanup(func() { t.Logf("in all, %s: %s", name, s) })
	return s
}

// expectedVerdict is what a case must get. known is empty unless the case is known to fall short. One that is now right
// fails too, so that it cannot slip back unseen.
func expectedVerdict(known verdict) verdict { return cmp.Or(known, right) }

func (s *score) add(v verdict) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.count = merged(s.count, map[verdict]int{v: s.count[v] + 1})
}

func (s *score) String() string {
	return fmt.Sprintf("%d right, %d missed, %d wrong", s.count[right], s.count[missed], s.count[wrong])
}
