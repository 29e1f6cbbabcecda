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

// newScore returns a score that fails the test at its end unless 90% are right.
func newScore(t *testing.T) *score {
	s := &score{}
	t.Cleanup(func() {
		if t.Log("in all: ", s); s.count[right] < 9*(s.count[missed]+s.count[wrong]) {
			t.Error("fewer than 90% are right")
		}
	})
	return s
}

func (s *score) add(v verdict) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.count = merged(s.count, map[verdict]int{v: s.count[v] + 1})
}

func (s *score) String() string {
	return fmt.Sprintf("%d right, %d missed, %d wrong", s.count[right], s.count[missed], s.count[wrong])
}
