package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/sandbox"
)

const largeURN = "urn:pulumi:dev::app::cloud:index:Thing::thing"

// inFourGB starts a shell line that runs with 4 GB of address space for each process.
const inFourGB = "ulimit -v 4000000 && "

// repeated joins copies of a format, with each one's number for #.
func repeated(count int, format, separator string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(items, separator)
}

// editOf is the Diff of an edit to the property v.
func editOf(urn, before, after, more string) string {
	return fmt.Sprintf(`{"method":"/pulumirpc.ResourceProvider/Diff","request":{"urn":%q,"olds":{"v":%s},"oldInputs":{"v":%[2]s},"news":{"v":%s}%s},`+
		`"response":{"changes":"DIFF_SOME","diffs":["v"]}}`+"\n", urn, before, after, more)
}

func editOfText(text string) string {
	return editOf(largeURN, string(must(json.Marshal(text))), string(must(json.Marshal(strings.Replace(text, "7", "8", 1)))), "")
}

// Work that grows with the square of these sizes takes minutes or gigabytes, and so runs into the limits. This is
// no measure of speed, which scripts/bench has.
func TestLargeInputsStayWithinLimitsOnMemoryAndWork(t *testing.T) {
	t.Parallel()
	const many = 60_000
	keys := func(value string) string { return "{" + repeated(many, `"k#":`+value, ",") + "}" }
	for name, c := range map[string]struct{ log, want string }{
		"one key many times": {editOfText(repeated(10_000, "sshd: 10.0.0.#", "\n")), "[input-changed]"},
		"many YAML keys":     {editOfText(repeated(many+20_000, "k#: 7", "\n")), "[input-changed]"},
		"aliases":            {editOfText("a: &a [" + repeated(many, "#", ",") + "]\nb: [" + repeated(100_000, "*a", ",") + "]"), "[input-changed]"},
		"ignoreChanges":      {editOf(largeURN, keys("1"), keys("2"), `,"ignoreChanges":[`+repeated(many, `"v.other#"`, ",")+"]"), "59995 more"},
		"dependencies": {
			editOf(largeURN, keys("1"), keys("2"), "") + `{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"object":{"v":` + keys("2") +
				`},"replaceOnChanges":[` + repeated(many, `"v.other#"`, ",") + `],"propertyDependencies":{"v":{"urns":[` + repeated(many, `"urn#"`, ",") +
				`]}}},"response":{"urn":"` + largeURN + `"}}`, "59995 more",
		},
		"a list past the limit": {editOf(largeURN, "1", "["+strings.Repeat("0,", 30<<20)+"0]", ""), "[unexplained/too-large]"},
		"a long key above many": {editOf(largeURN, `{"`+strings.Repeat("k", 1<<20)+`":`+keys("1")+"}", `{"`+strings.Repeat("k", 1<<20)+`":`+keys("2")+"}", ""), "[unexplained/too-large]"},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.Command("sh", "-c", inFourGB+`ulimit -t 30 && exec "$0" log -`, explainCommand())
			command.Stdin = strings.NewReader(c.log)
			if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), c.want) {
				t.Errorf("%v\n%.1000s", err, output)
			}
		})
	}
}

func TestALongTextWithOneKeyKillsNoProvider(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind})
	declare := func(lines string) { stack.declare("note: "+string(must(json.Marshal(lines))), "") }
	lines := repeated(10_000, "sshd: 10.0.0.#", "\n")
	declare(lines)
	stack.run("up")
	declare(strings.Replace(lines, "7", "8", 1))
	for _, line := range []string{"pulumi preview", "PULUMI_DIFF_EXPLAIN=0 " + explainCommand() + " run -- pulumi preview"} {
		if output, err := stack.Command("sh", "-c", inFourGB+line).CombinedOutput(); err != nil || !strings.Contains(string(output), "[input-changed]") {
			t.Errorf("%s: %v\n%.2000s", line, err, output)
		}
	}
}

// worstInput is a program, at a size that is 1 for the usual and 10 for ten times that, before and after an edit.
type worstInput struct {
	name    string
	program func(size int, edited bool) string
}

func things(count int, properties, options string) string {
	return "resources:\n" + repeated(count, "  r#: {type: '"+labToken+"', properties: {"+properties+"}, options: {"+options+"}}", "\n") + "\n"
}

// texts gives the things a text each. It is read from a file, so that the program's own parsing does not flatter the ratio.
func texts(name string, count int, text func(size int, edited bool) string) worstInput {
	return worstInput{name, func(size int, edited bool) string {
		file := filepath.Join(os.Getenv(gateVariable), "text")
		must(0, os.WriteFile(file, []byte(text(size, edited)), 0o600))
		return things(count, "note: {'fn::readFile': '"+file+"'}", "")
	}}
}

func either(edited bool, before, after string) string {
	if edited {
		return after
	}
	return before
}

var worstInputs = []worstInput{
	texts("one-key-many-times", 1, func(size int, edited bool) string {
		return repeated(5000*size, "sshd: 10.0.0.#", "\n") + either(edited, "", "0")
	}),
	texts("yaml-keys", 1, func(size int, edited bool) string {
		return repeated(5000*size, "key#: 1", "\n") + either(edited, "", "0")
	}),
	texts("yaml-aliases", 1, func(size int, edited bool) string {
		return "a: &a [1, 2, 3]\nb: [" + repeated(10_000*size, "*a", ",") + "]\nc: " + either(edited, "1", "2")
	}),
	texts("dense-yaml-in-30-resources", 30, func(size int, edited bool) string {
		return "[" + repeated(12_000*size, "1", ",") + either(edited, ",a]", ",b]")
	}),
	texts("dense-json-in-30-resources", 30, func(size int, edited bool) string {
		return "[" + repeated(12_000*size, "1e1", ",") + either(edited, ",1]", ",2]")
	}),
	texts("long-text", 1, func(size int, edited bool) string {
		return strings.Repeat("a ", 1_500_000*size) + either(edited, "b", "c")
	}),
	{"every-key-edited", func(size int, edited bool) string {
		return things(1, "note: ["+repeated(200*size, "{"+repeated(100, "k#: "+either(edited, "a", "b"), ", ")+"}", ", ")+"]", "")
	}},
	{"ignore-changes", func(size int, edited bool) string {
		return things(1, "labels: {"+repeated(500*size, "k#: "+either(edited, "a", "b"), ", ")+"}", "ignoreChanges: ["+repeated(500*size, "labels.other#", ", ")+"]")
	}},
	{"lookalike-elements", func(size int, edited bool) string {
		elements := make([]string, 1200*size)
		for i := range elements {
			// Each field is shared with as many other elements as the search looks at, and the edit reverses the list.
			n := map[bool]int{false: i, true: len(elements) - i}[edited]
			for field := range 16 {
				elements[i] += fmt.Sprintf("f%d: %d, ", field, 1+(n*(2*field+7))%len(elements)/16)
			}
			elements[i] = "{" + elements[i] + "e: " + either(edited, "a", "b") + "}"
		}
		return things(1, "note: ["+strings.Join(elements, ", ")+"]", "")
	}},
	{"deep-lists", func(size int, edited bool) string {
		return things(1, "note: "+strings.Repeat("[x, ", 90)+"["+repeated(1400*size, either(edited, "a#", "b#"), ", ")+"]"+strings.Repeat("]", 90), "")
	}},
	{"dependencies", func(size int, edited bool) string {
		return things(30*size, "note: "+either(edited, "a", "b"), "") + "  last: {type: '" + labToken + "', properties: {labels: {" +
			repeated(30*size, "k#: '${r#.note}'", ", ") + "}}}\n"
	}},
}

// BenchmarkWorstInputs compares the CPU time of whole previews, over all their processes. The provider is not
// bridged and does next to nothing, which makes ours the largest share.
func BenchmarkWorstInputs(b *testing.B) {
	for _, input := range worstInputs {
		for _, size := range []int{1, 10} {
			b.Run(fmt.Sprint(input.name, "/", size), func(b *testing.B) {
				b.Setenv(gateVariable, b.TempDir())
				stack := newLabStack(b, launch{Case: plainLabels, Kind: plainKind}, "PULUMI_DIFF_EXPLAIN=0")
				must(0, stack.SetProgram(input.program(size, false)))
				must(stack.Command("pulumi", sandbox.Unattended([]string{"up"})...).Output())
				must(0, stack.SetProgram(input.program(size, true)))
				seconds := func(prefix, want string) float64 {
					command := stack.Command("sh", "-c", inFourGB+prefix+" pulumi preview --non-interactive")
					if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) || strings.Contains(string(output), "too-large") {
						b.Fatalf("%s: %v\n%.2000s", prefix, err, output)
					}
					return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
				}
				var bare, wrap, logged, command []float64
				for b.Loop() {
					for range 3 {
						base := seconds("", "to update")
						bare = append(bare, base)
						wrap = append(wrap, seconds("PULUMI_DIFF_EXPLAIN=1 PULUMI_DIFF_EXPLAIN_REPORT=/dev/null", "[input-changed")/base)
						logged = append(logged, seconds("PULUMI_DEBUG_GRPC=/dev/null PULUMI_DEBUG_COMMANDS=true PULUMI_OPTION_EVENT_LOG=/dev/null", "to update")/base)
						command = append(command, seconds(explainCommand()+" run --", "[input-changed")/base)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(bare), "bare-cpu-s")
				b.ReportMetric(median(wrap), "wrap-x-bare")
				b.ReportMetric(median(logged), "pulumis-logging-x-bare")
				b.ReportMetric(median(command), "run-x-bare")
			})
		}
	}
}
