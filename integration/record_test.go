package integration

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/diffexplain/diffexplain/internal/testkit/replay"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

var record = flag.Bool("record", false, "save each run of the command that can be replayed; scripts/record passes this")

// answersVariable names the file in which a lab provider records its answers, when it is the command that starts it.
const answersVariable = "LAB_ANSWERS"

// versionVariable tells a lab provider which of the installed versions it is.
const versionVariable = "LAB_VERSION"

// mostRecordedNotes leaves out the cases about size. The clock may cut their questions short, so a replay would ask more.
const mostRecordedNotes = 50

// recordAnswers takes over a lab provider's process if its answers are wanted.
func recordAnswers() {
	file, isRestarted := os.Getenv(answersVariable), os.Getenv("PULUMI_TF_DEBUG_GRPC") != ""
	if file == "" || !isRestarted {
		return
	}
	provider := exec.Command(must(os.Executable()), os.Args[1:]...)
	provider.Env = append(os.Environ(), answersVariable+"=")
	panic(replay.Record(provider, os.Getenv(versionVariable), file))
}

// explainRecorded runs a command under ours, which writes its notes to a file. With -record it saves that run.
func (s labStack) explainRecorded(t testing.TB, file string, flags, command []string, env ...string) (output []byte, status int) {
	r := &replay.Recording{Flags: flags, Command: command, Mode: s.variable("PULUMI_DIFF_EXPLAIN")}
	var log, answers string
	isRecorded := *record && s.canReplay(flags, command)
	if isRecorded {
		folder := t.TempDir()
		log, answers = filepath.Join(folder, "log"), filepath.Join(folder, "answers")
		env = append(env, "PULUMI_DEBUG_GRPC="+log, answersVariable+"="+answers)
		if command[0] == "pulumi" {
			if !slices.Contains(command, "--event-log") {
				r.Command = append(slices.Clone(command), "--event-log", "recorded-events")
			}
			r.EventsFile = r.Command[slices.Index(r.Command, "--event-log")+1]
			env = append(env, "PULUMI_DEBUG_COMMANDS=true")
		}
	}

	run := s.Command(explainCommand(), slices.Concat([]string{"run", "--output", file}, flags, []string{"--"}, r.Command)...)
	run.Env = append(run.Env, env...)
	output, _ = run.CombinedOutput() // The status is returned.
	r.Status = run.ProcessState.ExitCode()
	if !isRecorded {
		return output, r.Status
	}

	notes := string(must(os.ReadFile(file)))
	if strings.Count(notes, "\n") > mostRecordedNotes {
		return output, r.Status
	}

	r.Log, r.Answers = withoutSchemas(must(os.ReadFile(log))), must(replay.ReadAnswers(answers))
	if r.EventsFile != "" {
		r.Events = string(must(os.ReadFile(filepath.Join(s.Dir, r.EventsFile))))
	}
	must(0, r.ReadFiles(s.Dir))
	must(0, r.Save(recordingName(t), notes, s.scrubber()))
	return output, r.Status
}

// variable returns the value that the stack's commands get.
func (s labStack) variable(name string) (value string) {
	for _, setting := range s.Env {
		if given, isThis := strings.CutPrefix(setting, name+"="); isThis {
			value = given
		}
	}
	return value
}

// canReplay admits one Pulumi command, or one preview of the Automation API, around a lab provider without the wrap.
// A recording has one log, and only its JSON is compared.
func (s labStack) canReplay(flags, command []string) bool {
	isJSON := slices.Contains(flags, "json") || slices.Contains(flags, "--format=json")
	needsMore := slices.ContainsFunc(flags, func(flag string) bool {
		return strings.HasPrefix(flag, "--twice") || strings.HasPrefix(flag, "--fail-on")
	})
	isInlinePreview := len(command) == 3 && command[1] == automationArgument && strings.Count(command[2], `"Kind"`) == 1 && strings.Contains(command[2], `"preview"`)
	launches := s.variable(launchVariable)
	for _, installed := range must(filepath.Glob(replay.InstalledAt(s.Dir, "*"))) {
		launches += string(must(os.ReadFile(installed)))
	}
	isBare := launches != "" && !strings.Contains(launches, `"Bare":false`)
	isStateText := s.variable("PULUMI_DIY_BACKEND_GZIP") == ""
	return isJSON && !needsMore && isBare && isStateText && (command[0] == "pulumi" || isInlinePreview)
}

// withoutSchemas leaves out the entries for the plugins' schemas, which are large and which the command does not read.
func withoutSchemas(log []byte) string {
	var kept strings.Builder
	for line := range bytes.Lines(log) {
		if !bytes.Contains(line, []byte(`/GetSchema"`)) {
			kept.Write(line)
		}
	}
	return kept.String()
}

var goFolders = sync.OnceValue(func() []string {
	return strings.Fields(string(must(exec.Command("go", "env", "GOMODCACHE", "GOROOT").Output())))
})

// scrubber takes this machine's paths out of a recording.
func (s labStack) scrubber() *strings.Replacer {
	return strings.NewReplacer(
		s.Dir, replay.Folder, must(os.Executable()), "/integration.test", sandbox.Checkout(), "/checkout",
		goFolders()[0], "/modules", goFolders()[1], "/go", must(os.UserCacheDir()), "/cache")
}

var (
	capital       = regexp.MustCompile(`[A-Z]`)
	notInFileName = regexp.MustCompile(`[^a-z0-9]+`)
	// recordedRuns counts the runs of each test.
	recordedRuns      = map[string]int{}
	recordedRunsMutex sync.Mutex
)

// recordingName is short enough for any file system. The hash keeps apart tests whose names differ only further on.
func recordingName(t testing.TB) string {
	recordedRunsMutex.Lock()
	defer recordedRunsMutex.Unlock()
	recordedRuns[t.Name()]++
	const longest = 60
	_, subtest, isSubtest := strings.Cut(t.Name(), "/")
	if !isSubtest {
		subtest = capital.ReplaceAllString(strings.TrimPrefix(t.Name(), "Test"), " $0")
	}
	words := strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(subtest), "-"), "-")
	name := fmt.Sprintf("%.*s.%.2x-%d", longest, words, sha256.Sum256([]byte(t.Name())), recordedRuns[t.Name()])
	return sandbox.Checkout("cmd", "pulumi-diff-explain", "testdata", "replays", name)
}
