//go:build unix

package main

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffexplain/diffexplain/internal/testkit/replay"
)

var update = flag.Bool("update", false, "rewrite the notes of the replays")

// These tell the stand-in for the provider, a copy of the test program, what to play.
const (
	recordingVariable = "TEST_RECORDING"
	stackVariable     = "TEST_STACK"
)

func init() {
	if filepath.Base(os.Args[0]) == replay.PluginName {
		stack := os.Getenv(stackVariable)
		panic(replay.Play(must(replay.Load(os.Getenv(recordingVariable), stack)).Answers, stack))
	}
}

// The notes are the command's own from the recorded run. They show a change, and do not show that a note is right: the
// test that was recorded did that.
func TestReplays(t *testing.T) {
	files := must(filepath.Glob(filepath.Join(must(os.Getwd()), "testdata", "replays", "*"+replay.InputsSuffix)))
	if len(files) == 0 {
		t.Fatal("there are no recordings")
	}
	defer func(usual func(string) bool) { isPulumisProgram = usual }(isPulumisProgram)
	for _, file := range files {
		name := strings.TrimSuffix(file, replay.InputsSuffix)
		t.Run(filepath.Base(name), func(t *testing.T) {
			stack := t.TempDir()
			recording := must(replay.Load(name, stack))
			// A run in which the provider was not asked may have been around a shim.
			wasAsked := slices.ContainsFunc(recording.Answers, func(answer replay.Answer) bool { return answer.Method == "Configure" })
			isPulumisProgram = func(name string) bool { return wasAsked && filepath.Base(name) == "pulumi" }
			t.Chdir(stack)
			t.Setenv(recordingVariable, name)
			t.Setenv(stackVariable, stack)
			t.Setenv("PULUMI_HOME", filepath.Join(stack, "home"))
			t.Setenv("PULUMI_BACKEND_URL", "file://"+filepath.Join(stack, "backend"))
			t.Setenv("PULUMI_DIFF_EXPLAIN", recording.Mode)

			result := invoke("", must(recording.Restore(stack, must(os.Executable())))...)
			if call := replay.Unrecorded(stack); call != "" {
				t.Fatalf("the provider was sent a call that is not recorded, so run scripts/record:\n%s", call)
			}
			if result.status != recording.Status || strings.Contains(result.stderr, "pulumi-diff-explain:") {
				t.Errorf("exit status %d:\n%s", result.status, result.stderr)
			}
			notes := must(replay.Comparable(strings.ReplaceAll(result.stdout, stack, replay.Folder)))
			if *update {
				must(0, os.WriteFile(name+replay.NotesSuffix, []byte(notes), 0o644))
			}
			if difference := cmp.Diff(string(must(os.ReadFile(name+replay.NotesSuffix))), notes); difference != "" {
				t.Errorf("notes (-recorded +now):\n%s", difference)
			}
		})
	}
}
