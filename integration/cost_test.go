package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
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
func editOf(before, after, more string) string {
	return fmt.Sprintf(`{"method":"/pulumirpc.ResourceProvider/Diff","request":{"urn":%q,"olds":{"v":%s},"oldInputs":{"v":%[2]s},"news":{"v":%s}%s},`+
		`"response":{"changes":"DIFF_SOME","diffs":["v"]}}`+"\n", largeURN, before, after, more)
}

func editOfText(text string) string {
	return editOf(string(must(json.Marshal(text))), string(must(json.Marshal(strings.Replace(text, "7", "8", 1)))), "")
}

// Work that grows with the square of these sizes takes minutes or gigabytes, and so runs into the limits. This is
// no measure of speed, which scripts/bench has.
func TestLargeInputsStayWithinLimitsOnMemoryAndWork(t *testing.T) {
	t.Parallel()
	const many = 60_000
	keys := func(value string) string { return "{" + repeated(many, `"k#":`+value, ",") + "}" }
	directives := func(edition string) string {
		text := string(must(json.Marshal(repeated(many, "%TAG !t#! x\n", "") + "---\na: " + edition)))
		return "{" + repeated(4, `"k#":`+strings.TrimSuffix(text, `"`)+`#"`, ",") + "}"
	}
	for name, c := range map[string]struct{ log, want string }{
		"one key many times": {editOfText(repeated(10_000, "sshd: 10.0.0.#", "\n")), "[input-changed]"},
		"many YAML keys":     {editOfText(repeated(many+20_000, "k#: 7", "\n")), "[input-changed]"},
		"YAML directives":    {editOf(directives("a"), directives("b"), ""), "[input-changed]"},
		"aliases":            {editOfText("a: &a [" + repeated(many, "#", ",") + "]\nb: [" + repeated(100_000, "*a", ",") + "]"), "[input-changed]"},
		"ignoreChanges":      {editOf(keys("1"), keys("2"), `,"ignoreChanges":[`+repeated(many, `"v.other#"`, ",")+"]"), "59995 more"},
		"dependencies": {
			editOf(keys("1"), keys("2"), "") + `{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"object":{"v":` + keys("2") +
				`},"replaceOnChanges":[` + repeated(many, `"v.other#"`, ",") + `],"propertyDependencies":{"v":{"urns":[` + repeated(many, `"urn#"`, ",") +
				`]}}},"response":{"urn":"` + largeURN + `"}}`, "59995 more",
		},
		"a list past the limit": {editOf("1", "["+strings.Repeat("0,", 30<<20)+"0]", ""), "[unexplained/too-large]"},
		"a long key above many": {editOf(`{"`+strings.Repeat("k", 1<<20)+`":`+keys("1")+"}", `{"`+strings.Repeat("k", 1<<20)+`":`+keys("2")+"}", ""), "[unexplained/too-large]"},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.Command("sh", "-c", inFourGB+`ulimit -t 30 && exec "$0" log -`, explainCommand())
			command.Env = append(os.Environ(), "PULUMI_DIFF_EXPLAIN=keys")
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

// worstInput is a program at a size, which is 1 for the usual and 10 for ten times that. Its edition is "a" or "b".
type worstInput struct {
	name    string
	program func(size int, edition string) []declaration
}

func notes(name string, count int, note func(size int, edition string) any) worstInput {
	return worstInput{name, func(size int, edition string) []declaration {
		program := []declaration{{Count: 1, Properties: values{"note": note(size, edition)}}}
		// No two are the same, or the command would parse only one of them.
		for i := 1; i < count; i++ {
			program = append(program, declaration{Count: 1, Properties: values{"note": note(size, fmt.Sprint(edition, i))}})
		}
		return program
	}}
}

func inJSON(text string) json.RawMessage { return json.RawMessage(strings.ReplaceAll(text, "'", `"`)) }

var worstInputs = []worstInput{
	notes("one-key-many-times", 1, func(size int, edition string) any { return repeated(5000*size, "sshd: 10.0.0.#", "\n") + edition }),
	notes("yaml-keys", 1, func(size int, edition string) any { return repeated(5000*size, "key#: 1", "\n") + edition }),
	notes("yaml-aliases", 1, func(size int, edition string) any {
		return "a: &a [1, 2, 3]\nb: [" + repeated(10_000*size, "*a", ",") + "]\nc: " + edition
	}),
	notes("dense-yaml-in-30-resources", 30, func(size int, edition string) any { return "[" + repeated(12_000*size, "1", ",") + "," + edition + "]" }),
	notes("dense-json-in-30-resources", 30, func(size int, edition string) any {
		return "[" + repeated(12_000*size, "1e1", ",") + `,"` + edition + `"]`
	}),
	notes("long-text", 1, func(size int, edition string) any { return strings.Repeat("a ", 1_500_000*size) + edition }),
	notes("every-value-edited", 1, func(size int, edition string) any {
		return inJSON("[" + repeated(200*size, "{"+repeated(100, "'k#':'"+edition+"'", ",")+"}", ",") + "]")
	}),
	notes("lookalike-elements", 1, func(size int, edition string) any {
		elements := make([]values, 1200*size)
		for i := range elements {
			// Each field is shared with as many other elements as the search looks at.
			elements[i] = values{"edition": edition}
			for field := range 16 {
				elements[i][fmt.Sprint("f", field)] = 1 + i*(6*field+7)%len(elements)/16
			}
		}
		if edition == "b" {
			slices.Reverse(elements)
		}
		return elements
	}),
	notes("deep-lists", 1, func(size int, edition string) any {
		return inJSON(strings.Repeat("['x',", 90) + "[" + repeated(330*size, "'"+edition+"#'", ",") + "]" + strings.Repeat("]", 90))
	}),
	{"ignore-changes", func(size int, edition string) []declaration {
		return []declaration{{
			Count: 1, Properties: values{"labels": inJSON("{" + repeated(500*size, "'k#':'"+edition+"'", ",") + "}")},
			IgnoreChanges: strings.Fields(repeated(500*size, "labels.other#", " ")),
		}}
	}},
	{"dependencies", func(size int, edition string) []declaration {
		return []declaration{{Count: 50 * size, Properties: values{"note": edition}}, {Count: 1, Properties: values{}, DependsOnAll: true}}
	}},
}

// BenchmarkWorstInputs compares the CPU time of whole previews, over all their processes. The provider is not
// bridged and does next to nothing, which makes ours the largest share.
func BenchmarkWorstInputs(b *testing.B) {
	for _, input := range worstInputs {
		for _, size := range []int{1, 10} {
			b.Run(fmt.Sprint(input.name, "/", size), func(b *testing.B) {
				stack := newLabStack(b, launch{Case: plainLabels, Kind: plainKind}, "PULUMI_DIFF_EXPLAIN=0")
				stack.declareInGo(input.program(size, "a")...)
				if output, err := stack.Command("pulumi", sandbox.Unattended([]string{"up"})...).CombinedOutput(); err != nil {
					b.Fatalf("%v\n%.2000s", err, output)
				}
				stack.declareInGo(input.program(size, "b")...)
				seconds := func(prefix, want string) float64 {
					command := stack.Command("sh", "-c", inFourGB+prefix+" pulumi preview --non-interactive")
					if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) || strings.Contains(string(output), "too-large") {
						b.Fatalf("%s: %v\n%.2000s", prefix, err, output)
					}
					return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
				}
				var bare, wrap, logged, command []float64
				for b.Loop() {
					for start := time.Now(); len(bare) < 5 && time.Since(start) < 15*time.Second; {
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
