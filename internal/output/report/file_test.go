package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAWriteHasWholeLinesThatAPipeKeepsTogether(t *testing.T) {
	var text string
	for _, length := range []int{2048, 2048, 10, atomicBytes + 1, 10, 20} {
		text += strings.Repeat("x", length-1) + "\n"
	}
	file := &File{Path: filepath.Join(t.TempDir(), "report"), OnError: func(err error) { t.Fatal(err) }}
	var writes []int
	for lines := []byte(text); len(lines) > 0; {
		rest := file.Append(lines)
		writes, lines = append(writes, len(lines)-len(rest)), rest
	}
	if want := []int{atomicBytes, 10, atomicBytes + 1, 30}; !slices.Equal(writes, want) {
		t.Errorf("writes of %v bytes, want %v", writes, want)
	}
	if written, err := os.ReadFile(file.Path); err != nil || string(written) != text {
		t.Errorf("the file has %d bytes of %d: %v", len(written), len(text), err)
	}
}
