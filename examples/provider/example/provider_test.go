package example_test

import (
	"fmt"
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
	vm           = "example:index/vm:Vm"
	fixedVM      = "example:index/fixedVm:FixedVm"
	project      = "example:index/project:Project"
	fixedProject = "example:index/fixedProject:FixedProject"
)

func newServer(t *testing.T) pulumirpc.ResourceProviderServer {
	t.Setenv(cloud.FolderVariable, t.TempDir())
	server, err := pfbridge.NewMuxedServer(t.Context(), nil, "example", example.Provider(), example.Schema, explaintest.WithPlans())
	if err == nil {
		_, err = server.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func readLimit(limit int) resource.PropertyMap {
	return resource.NewPropertyMapFromMap(map[string]any{
		"disks": []any{map[string]any{"label": "boot", "speed": map[string]any{"read": limit}}},
	})
}

var cleanup = resource.NewPropertyMapFromMap(map[string]any{"name": "site", "cleanupPolicy": map[string]any{"nameRegex": "tmp-.*"}})

// These are the tests that a provider's author writes.

func TestSoundResourcesPass(t *testing.T) {
	server := newServer(t)
	explaintest.AssertConverges(t, server, fixedVM, readLimit(0))
	explaintest.AssertEditSeen(t, server, fixedVM, readLimit(5), readLimit(9))
	explaintest.AssertImports(t, server, fixedProject, cleanup)
	explaintest.AssertConverges(t, server, "example:index/queue:Queue", resource.NewPropertyMapFromMap(map[string]any{"name": "jobs", "policy": "{}"}))
}

func TestTheKnownCauseIsPinned(t *testing.T) {
	notes := explaintest.Notes(t, newServer(t), vm, readLimit(0), readLimit(0))
	if len(notes) != 1 || notes[0].Cause != explain.StateOmitted || notes[0].TFPath != "disk.0.speed" {
		t.Errorf("notes = %+v", notes)
	}
}

// failures stands in for *testing.T where an assertion is meant to fail.
type failures struct{ strings.Builder }

func (*failures) Helper() {}

func (f *failures) Errorf(format string, args ...any) { fmt.Fprintf(f, format, args...) }

func TestFaultyResourcesAreCaught(t *testing.T) {
	server := newServer(t)
	for want, assert := range map[string]func(explaintest.T) bool{
		"disks[0].speed  [state-omitted]": func(t explaintest.T) bool { return explaintest.AssertConverges(t, server, vm, readLimit(0)) },
		"disks[0].speed.read  [diff-suppressed]": func(t explaintest.T) bool {
			return explaintest.AssertEditSeen(t, server, vm, readLimit(5), readLimit(9))
		},
		"[import-conflict]": func(t explaintest.T) bool { return explaintest.AssertImports(t, server, project, cleanup) },
	} {
		var got failures
		if passed := assert(&got); passed || !strings.Contains(got.String(), want) {
			t.Errorf("passed = %v, and the failure lacks %q:\n%s", passed, want, got.String())
		}
	}
	if left, err := cloud.Get("project", "site"); left != nil || err != nil {
		t.Errorf("the project was not cleaned up: %v, %v", left, err)
	}
}
