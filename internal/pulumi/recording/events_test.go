//go:build unix

package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestEventsAreCollectedOverSeveralOperations(t *testing.T) {
	name := filepath.Join(t.TempDir(), "events")
	c := collector{File: File{name, must(os.Create(name))}}
	defer c.Close()
	event := func(n int) string { return fmt.Sprintf(`{"sequence":%d}`+"\n", n) }
	for i, step := range []struct {
		flag          int
		written, want string
	}{
		{os.O_TRUNC, event(1) + event(2)[:5], event(1)},
		{os.O_APPEND, event(2)[5:], event(2)},
		{os.O_APPEND, "", ""},
		// The next operation has written just as much, and then less.
		{os.O_TRUNC, event(3) + event(4), event(3) + event(4)},
		{os.O_TRUNC, event(5), event(5)},
	} {
		pulumi := must(os.OpenFile(name, os.O_WRONLY|step.flag, 0))
		must(pulumi.WriteString(step.written))
		must(0, pulumi.Close())
		if got := string(c.next().Lines); got != step.want {
			t.Errorf("step %d gave %q, want %q", i, got, step.want)
		}
	}
}
