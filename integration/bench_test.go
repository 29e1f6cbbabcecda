package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

func timed(run func()) float64 {
	start := time.Now()
	run()
	return time.Since(start).Seconds()
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return (samples[len(samples)/2] + samples[(len(samples)-1)/2]) / 2
}

// inPairs times a baseline and a subject in turn, changing which goes first, for at least the given time.
// It returns the medians of the baseline's seconds and of each pair's ratio and difference.
func inPairs(b *testing.B, least time.Duration, baseline, subject func()) (seconds, ratio, difference float64) {
	var bases, ratios, differences []float64
	pair := func() {
		var base, measured float64
		if len(bases)%2 == 0 {
			base, measured = timed(baseline), timed(subject)
		} else {
			measured, base = timed(subject), timed(baseline)
		}
		bases, ratios, differences = append(bases, base), append(ratios, measured/base), append(differences, measured-base)
	}
	start := time.Now()
	for b.Loop() {
		pair()
	}
	for time.Since(start) < least {
		pair()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(bases)), "pairs")
	return median(bases), median(ratios), median(differences)
}

// BenchmarkCheckAndDiff compares the wrapped provider with the bare one. With a diff, every block has one.
func BenchmarkCheckAndDiff(b *testing.B) {
	type variant struct {
		mode, collection string
		kind             kind
		blocks           int
	}
	variants := []variant{{"off", "list", sdkKind, 20}}
	for _, k := range []kind{sdkKind, frameworkKind} {
		for _, mode := range []string{"clean", "diff"} {
			for _, collection := range []string{"list", "set"} {
				for _, blocks := range []int{2, 20, 200} {
					// The Plugin Framework's own time for a set grows with the square of its size.
					if k == sdkKind || blocks == 20 || collection == "list" {
						variants = append(variants, variant{mode, collection, k, blocks})
					}
				}
			}
		}
	}
	for _, v := range variants {
		b.Run(fmt.Sprint(v.kind, "/", v.mode, "/", v.collection, "/", v.blocks), func(b *testing.B) {
			element := []*property{
				{terraformName: "label", shape: aString}, {terraformName: "size", shape: anInteger}, {terraformName: "mode", shape: aString, defaulted: true, inSet: true},
				{terraformName: "speed", shape: aBlock, children: []*property{{terraformName: "read", shape: anInteger}, {terraformName: "write", shape: anInteger}}},
			}
			th := generatedThing([]*property{{terraformName: "disks", shape: map[string]shape{"list": aBlockList, "set": aBlockSet}[v.collection], children: element}}, v.kind)
			program := func(read string) string {
				return "disks: [" + strings.Join(numbered(v.blocks, func(name string) string {
					return "{label: " + name + ", size: 10, speed: {read: " + read + ", write: 1}}"
				}), ", ") + "]"
			}
			created, previewed := properties(program("1")), properties(program(map[bool]string{false: "1", true: "2"}[v.mode == "diff"]))
			bare := lifecycle.New(configure(b, th.server(v.kind), "", ""), labToken, "thing")
			must(0, bare.Up(b.Context(), created))

			if v.mode != "off" {
				for _, variable := range append(discardingCollector(b), "PULUMI_DIFF_EXPLAIN_REPORT="+filepath.Join(b.TempDir(), "report")) {
					name, value, _ := strings.Cut(variable, "=")
					b.Setenv(name, value)
				}
			}
			wrapped := *bare
			wrapped.Server = configure(b, th.server(v.kind), "", "")
			preview := func(r *lifecycle.Resource) func() {
				return func() {
					if must(r.Preview(b.Context(), previewed)).Changes != (v.mode == "diff") {
						b.Fatal("the preview is not what the benchmark is about")
					}
				}
			}
			seconds, ratio, _ := inPairs(b, min(25, time.Duration(5+v.blocks/2))*time.Second, preview(bare), preview(&wrapped))
			b.ReportMetric(seconds*1000, "bare-ms")
			b.ReportMetric(ratio, "x-bare")
			if v.mode == "off" {
				b.ReportMetric(testing.AllocsPerRun(20, preview(&wrapped))/testing.AllocsPerRun(20, preview(bare)), "allocs-x-bare")
			}
		})
	}
}

// discardingCollector takes OTLP over HTTP without reading it, so that its work is not counted as ours.
func discardingCollector(b *testing.B) []string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { _, _ = io.Copy(io.Discard, request.Body) }))
	b.Cleanup(server.Close)
	return []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL}
}

func (s labStack) previewWith(env ...string) func() {
	return func() {
		command := s.Command("pulumi", "preview", "--non-interactive")
		command.Env = append(command.Env, env...)
		must(command.Output())
	}
}

// BenchmarkWholePreview has warnings, report and spans on, for 1,000 resources.
func BenchmarkWholePreview(b *testing.B) {
	for name, program := range map[string]string{"clean": "value: Tcp", "all-differ": "value: tcp"} {
		b.Run(name, func(b *testing.B) {
			stack := newLabStack(b, respelling(muxedKind))
			stack.declareMany(1000, program)
			on := append(discardingCollector(b), "PULUMI_DIFF_EXPLAIN_REPORT="+filepath.Join(b.TempDir(), "report"))
			seconds, ratio, _ := inPairs(b, 100*time.Second, stack.previewWith("PULUMI_DIFF_EXPLAIN=0"), stack.previewWith(on...))
			b.ReportMetric(seconds, "bare-s")
			b.ReportMetric(ratio, "x-bare")
		})
	}
}

// benchmarkRun compares the wall time of a preview under the command, whose output must have want, with the bare one's.
func (s labStack) benchmarkRun(b *testing.B, want string) {
	program := explainCommand()
	// What Pulumi's own two logs cost is the floor.
	logs := b.TempDir()
	logging := s.previewWith("PULUMI_DEBUG_GRPC="+filepath.Join(logs, "calls"), "PULUMI_DEBUG_COMMANDS=true", "PULUMI_OPTION_EVENT_LOG="+filepath.Join(logs, "events"))
	var floors []float64
	for range 3 {
		floors = append(floors, timed(logging)/timed(s.previewWith()))
	}
	seconds, ratio, _ := inPairs(b, 100*time.Second, s.previewWith(), func() {
		output := must(s.Command(program, "run", "--", "pulumi", "preview", "--non-interactive").CombinedOutput())
		if !bytes.Contains(output, []byte(want)) || bytes.Contains(output, []byte("pulumi-diff-explain:")) {
			b.Fatalf("the preview is not what the benchmark is about:\n%s", output)
		}
	})
	b.ReportMetric(seconds, "bare-s")
	b.ReportMetric(ratio, "x-bare")
	b.ReportMetric(median(floors), "logging-x-bare")
	b.ReportMetric(peakMegabytes(s.Command("pulumi", "preview", "--non-interactive")), "pulumi-peak-MB")
	b.ReportMetric(peakMegabytes(s.Command(program, "run", "--", "pulumi", "preview", "--non-interactive")), "peak-MB")
}

// BenchmarkRunOnTheExample has 1,000 resources, and no wrap.
func BenchmarkRunOnTheExample(b *testing.B) {
	machines := func(count, speed int) declaration {
		return declaration{Type: "example:index/vm:Vm", Count: count, Properties: values{"disks": []values{{"label": "boot", "speed": values{"read": speed}}}}}
	}
	everyTenthAt := func(speed int) []declaration {
		return slices.Repeat([]declaration{machines(9, 1), machines(1, speed)}, 100)
	}
	for _, c := range []struct {
		name, want          string
		deployed, previewed []declaration
	}{
		{"nothing-to-explain", "Nothing to explain", everyTenthAt(1), everyTenthAt(1)},
		{"every-tenth-edited", "100 resources", everyTenthAt(1), everyTenthAt(2)},
		{"every-tenth-differs", "confirmed", everyTenthAt(0), everyTenthAt(0)},
	} {
		b.Run(c.name, func(b *testing.B) {
			stack := newExampleStack(b, bareExample(), "PULUMI_EXPERIMENTAL=true", "PULUMI_SKIP_CHECKPOINTS=true")
			stack.declareInGo(c.deployed...)
			stack.run("up")
			stack.Env = nil
			stack.declareInGo(c.previewed...)
			stack.benchmarkRun(b, c.want)
		})
	}
}

func BenchmarkDeadCollector(b *testing.B) {
	stack := newExampleStack(b, exampleProvider())
	stack.declareZeroSpeeds()
	stack.run("up")
	for name, address := range deadCollectors(b) {
		for _, protocol := range []string{"grpc", "http/protobuf"} {
			b.Run(name+"/"+protocol, func(b *testing.B) {
				_, _, added := inPairs(b, 8*time.Second, stack.previewWith(), stack.previewWith("OTEL_EXPORTER_OTLP_ENDPOINT=http://"+address, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol))
				b.ReportMetric(added, "added-s")
			})
		}
	}
}

// BenchmarkStartUp times the example until it prints its port.
func BenchmarkStartUp(b *testing.B) {
	start := func(program string) func() {
		return func() {
			command := exec.Command(program)
			command.Env = []string{"PULUMI_DIFF_EXPLAIN=1"}
			startByHand(b, command)
			must(0, command.Process.Kill())
		}
	}
	seconds, _, added := inPairs(b, 4*time.Second, start(bareExample()), start(exampleProvider()))
	b.ReportMetric(seconds*1000, "bare-ms")
	b.ReportMetric(added*1000, "added-ms")
	bare := must(os.Stat(bareExample())).Size()
	b.ReportMetric(float64(bare)/1e6, "bare-MB")
	b.ReportMetric(float64(must(os.Stat(exampleProvider())).Size()-bare)/1e6, "added-MB")
}

// peakMegabytes runs a command, and watches its own process until it ends. The kernel's figure would include this
// program's memory, which the process had before it became another.
func peakMegabytes(command *exec.Cmd) float64 {
	must(0, command.Start())
	kilobytes := 0
	for ; ; time.Sleep(10 * time.Millisecond) {
		status := must(os.ReadFile(fmt.Sprint("/proc/", command.Process.Pid, "/status")))
		_, figure, isRunning := strings.Cut(string(status), "VmHWM:")
		if !isRunning {
			must(0, command.Wait())
			return float64(kilobytes) * 1024 / 1e6
		}
		must(fmt.Sscan(figure, &kilobytes))
	}
}

// BenchmarkLog explains a real preview's entries for one resource with a diff, repeated under many names.
func BenchmarkLog(b *testing.B) {
	stack := newExampleStack(b, bareExample())
	stack.declareZeroSpeeds()
	stack.run("up")
	recorded := filepath.Join(b.TempDir(), "recorded")
	stack.previewWith("PULUMI_DEBUG_GRPC=" + recorded)()
	program := explainCommand()
	var entries []byte
	for line := range bytes.Lines(must(os.ReadFile(recorded))) {
		if bytes.Contains(line, []byte(`web"`)) {
			entries = append(entries, line...)
		}
	}
	for _, resources := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			log := must(os.Create(filepath.Join(b.TempDir(), "log")))
			for i := range resources {
				must(log.Write(bytes.ReplaceAll(entries, []byte(`web"`), fmt.Appendf(nil, `web%d"`, i))))
			}
			must(0, log.Close())
			var peak float64
			seconds, ratio, _ := inPairs(b, 15*time.Second, func() { must(0, exec.Command("jq", "-c", ".", log.Name()).Run()) }, func() {
				var output bytes.Buffer
				command := exec.Command(program, "log", log.Name())
				command.Stdout = &output
				peak = max(peak, peakMegabytes(command))
				if !strings.Contains(output.String(), fmt.Sprint(resources, " resources")) {
					b.Fatal("not every resource was explained")
				}
			})
			b.ReportMetric(float64(must(os.Stat(log.Name())).Size())/1e6, "log-MB")
			b.ReportMetric(seconds*ratio, "ours-s")
			b.ReportMetric(ratio, "x-jq")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// declareMany gives the stack count things. A real `up` of thousands takes minutes, so one is created and its
// entry in the state is copied.
func (s labStack) declareMany(count int, program string) {
	s.declare(program, "")
	s.run("up")
	var state struct {
		Version    int
		Deployment values
	}
	must(0, json.Unmarshal(must(s.Command("pulumi", "stack", "export").Output()), &state))
	resources := state.Deployment["resources"].([]any)
	template, yaml := resources[len(resources)-1].(values), "resources:\n"
	resources = resources[:len(resources)-1]
	for _, name := range numbered(count, func(name string) string { return name }) {
		resources = append(resources, merged(template, values{"urn": strings.TrimSuffix(template["urn"].(string), "thing") + name}))
		yaml += "  " + name + ": {type: '" + labToken + "', properties: {" + program + "}}\n"
	}
	state.Deployment["resources"] = resources
	restore := s.Command("pulumi", "stack", "import")
	restore.Stdin = strings.NewReader(string(must(json.Marshal(values{"version": state.Version, "deployment": state.Deployment}))))
	must(restore.Output())
	must(0, s.SetProgram(yaml))
}
