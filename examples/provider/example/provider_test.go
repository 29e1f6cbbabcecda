package example_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
	"github.com/diffexplain/diffexplain/examples/provider/example"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/middleware/pfbridge"
)

const (
	vm      = "example:index/vm:Vm"
	project = "example:index/project:Project"
	queue   = "example:index/queue:Queue"
	topic   = "example:index/topic:Topic"
)

// mended returns the type that has a faulty one's corrections.
func mended(token string) string {
	name := token[strings.LastIndex(token, ":")+1:]
	return "example:index/fixed" + name + ":Fixed" + name
}

// newServer has a cloud of its own, and is not configured yet.
func newServer(t *testing.T) pulumirpc.ResourceProviderServer {
	t.Setenv(cloud.FolderVariable, t.TempDir())
	server, err := pfbridge.NewMuxedServer(t.Context(), nil, "example", example.Provider(), example.Schema, explaintest.WithPlans())
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func configuredServer(t *testing.T) pulumirpc.ResourceProviderServer {
	server := newServer(t)
	if _, err := server.Configure(t.Context(), &pulumirpc.ConfigureRequest{}); err != nil {
		t.Fatal(err)
	}
	return server
}

type values = map[string]any

var inputs = resource.NewPropertyMapFromMap

func readLimit(limit int) resource.PropertyMap {
	return inputs(values{"disks": []any{values{"label": "boot", "speed": values{"read": limit}}}})
}

func jobs(policy, tier string) resource.PropertyMap {
	return inputs(values{"name": "jobs", "policy": policy, "tier": tier})
}

// failures stands in for *testing.T where an assertion is meant to fail.
type failures struct{ strings.Builder }

func (*failures) Helper() {}

func (f *failures) Errorf(format string, args ...any) { fmt.Fprintf(f, format, args...) }

var sourcePattern = regexp.MustCompile(`source: example/(\w+\.go):(\d+)`)

// expect checks that a failure has a note, and that the line which it names has the given code.
func (f *failures) expect(t *testing.T, passed bool, note, file, code string) {
	t.Helper()
	source := sourcePattern.FindStringSubmatch(f.String())
	if passed || !strings.Contains(f.String(), note) || source == nil || source[1] != file {
		t.Fatalf("passed = %v, and the failure lacks %q or a line of %s:\n%s", passed, note, file, f)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	number, _ := strconv.Atoi(source[2])
	if line := strings.Split(string(text), "\n")[number-1]; !strings.Contains(line, code) {
		t.Errorf("the failure names the line %q, which lacks %q:\n%s", line, code, f)
	}
}

// Each life is a bug report as a test. It fails for the faulty type, at the line at fault, and passes for the mended one.
func TestLives(t *testing.T) {
	events := inputs(values{"name": "events", "retentionHours": 48, "__defaults": []any{"partitions"}, "partitions": 4})
	saved := inputs(values{"id": "events", "name": "events", "retentionHours": 48, "partitions": 4, "revision": "1", "__meta": `{"schema_version":"0"}`})
	for name, life := range map[string]struct {
		explaintest.Resource
		steps            []explaintest.Step
		note, file, code string
	}{
		"create": {
			explaintest.Resource{Token: vm}, []explaintest.Step{explaintest.Create(readLimit(0))},
			"disks[0].speed  [state-omitted]", "vm.go", "DefaultFunc",
		},
		"edit": {
			explaintest.Resource{Token: vm}, []explaintest.Step{explaintest.Create(readLimit(5)), explaintest.Edit(readLimit(9))},
			"disks[0].speed.read  [diff-suppressed]", "vm.go", "DiffSuppressFunc",
		},
		"edit on the Plugin Framework": {
			explaintest.Resource{Token: queue}, []explaintest.Step{explaintest.Create(jobs("{}", "basic")), explaintest.Edit(jobs("{}", "premium"))},
			"tier  [diff-suppressed]", "queue.go", "PlanModifyString",
		},
		"refresh": {
			explaintest.Resource{Token: queue}, []explaintest.Step{explaintest.Create(jobs(`{"retries": 3}`, "basic")), explaintest.Refresh()},
			"policy  [state-normalized/", "queue.go", ") Read(",
		},
		"import": {
			explaintest.Resource{Token: project}, []explaintest.Step{explaintest.Import("site"), explaintest.Refresh()},
			"[import-conflict]", "project.go", `stored("project"`,
		},
		"the last release's state": {
			explaintest.Resource{Token: topic},
			[]explaintest.Step{explaintest.SavedState("events", events, saved)},
			"retentionHours  [state-upgraded]", "topic.go", "Upgrade:",
		},
		"ignoreChanges": {
			explaintest.Resource{Token: topic, IgnoreChanges: []string{"partitions"}},
			[]explaintest.Step{explaintest.Create(inputs(values{"partitions": 1})), explaintest.Preview(inputs(values{"partitions": 8}))},
			"revision  [plan-modified]", "topic.go", `stored("topic"`,
		},
		"the provider's settings": {
			explaintest.Resource{Token: topic, Config: inputs(values{"team": "billing"})},
			[]explaintest.Step{explaintest.Create(inputs(values{"labels": values{"stage": "dev"}}))},
			"labels.team  [state-extra]", "topic.go", `stored("topic"`,
		},
		"the context": {
			explaintest.Resource{Token: topic}, []explaintest.Step{explaintest.Create(inputs(values{"labels": values{"stage": "dev", "private": "yes"}}))},
			"labels.private  [state-omitted]", "topic.go", `stored("topic"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			play := func(token string, to explaintest.T) bool {
				r := life.Resource
				if r.Server, r.Token = newServer(t), token; r.Config == nil {
					r.Config = resource.PropertyMap{}
				}
				if err := cloud.Put("project", "site", values{"name": "site", "cleanup_policy": []any{values{"name_regex": "tmp-.*"}}}); err != nil {
					t.Fatal(err)
				}
				passed := explaintest.AssertLife(cloud.SignIn(t.Context()), to, r, life.steps...)
				if left, _ := filepath.Glob(filepath.Join(os.Getenv(cloud.FolderVariable), "*")); len(left) != 1 || filepath.Base(left[0]) != "project-site.json" {
					t.Errorf("the cloud should hold only what was there before, and has %q", left)
				}
				return passed
			}
			var got failures
			got.expect(t, play(life.Token, &got), life.note, life.file, life.code)
			play(mended(life.Token), t)
		})
	}
}

func TestAReplacementConverges(t *testing.T) {
	network := explaintest.Resource{Server: configuredServer(t), Token: "example:index/network:Network"}
	first, second := inputs(values{"cidr": "10.0.0.0/16"}), inputs(values{"cidr": "10.1.0.0/16"})
	explaintest.AssertLife(t.Context(), t, network, explaintest.Create(first), explaintest.Replace(second), explaintest.Refresh(), explaintest.Import(""))
	var got failures
	if explaintest.AssertLife(t.Context(), &got, network, explaintest.Create(first), explaintest.Edit(second)) || !strings.Contains(got.String(), "the edit replaces") {
		t.Errorf("an edit that replaces: %s", &got)
	}
}

// The log is from a `pulumi preview` of a Vm whose disk has no speed, cut down to its Check and Diff.
func TestAUsersLogIsReplayed(t *testing.T) {
	log, err := os.ReadFile("testdata/no-speed.json")
	if err != nil {
		t.Fatal(err)
	}
	server := configuredServer(t)
	t.Setenv(cloud.FolderVariable, "")
	var got failures
	got.expect(t, explaintest.AssertReplayClean(t.Context(), &got, server, strings.NewReader(string(log)), "web"), "[default-applied", "vm.go", "DefaultFunc")
	explaintest.AssertReplayClean(t.Context(), t, server, strings.NewReader(strings.ReplaceAll(string(log), vm, mended(vm))), "web")
}

func TestAnObjectForAStringNamesTheSchema(t *testing.T) {
	var got failures
	passed := explaintest.AssertConverges(&got, configuredServer(t), queue, inputs(values{"name": "jobs", "policy": values{"retries": 3}}))
	got.expect(t, passed, "policy  [conversion-failed]", "queue.go", ") Schema(")
}

func TestTheCommonCases(t *testing.T) {
	server, cleanup := configuredServer(t), inputs(values{"name": "site", "cleanupPolicy": values{"nameRegex": "tmp-.*"}})
	for token, assert := range map[string]func(explaintest.T, string) bool{
		queue: func(t explaintest.T, token string) bool {
			return explaintest.AssertConverges(t, server, token, jobs("{ }", "basic"))
		},
		vm: func(t explaintest.T, token string) bool {
			return explaintest.AssertEditSeen(t, server, token, readLimit(5), readLimit(9))
		},
		project: func(t explaintest.T, token string) bool { return explaintest.AssertImports(t, server, token, cleanup) },
	} {
		if assert(t, mended(token)); assert(&failures{}, token) {
			t.Errorf("%s passes", token)
		}
	}
	notes := explaintest.Notes(t, server, vm, readLimit(0), readLimit(0))
	if len(notes) != 1 || notes[0].Cause != explain.StateOmitted || notes[0].TFPath != "disk.0.speed" || notes[0].TFType != "example_vm" {
		t.Errorf("notes = %+v", notes)
	}
}
