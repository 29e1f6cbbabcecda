package integration

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blang/semver"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	pftfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
	"github.com/diffexplain/diffexplain/middleware/pfbridge"
)

// The provider is built as the bridge's dynamic one is: empty at first, and then a Terraform server that it knows only by the protocol.
func TestAParameterizedProviderKeepsItsSchemaAndPlans(t *testing.T) {
	th := thing{
		attributes: attributes{
			"value": optionalString, "zones": pfschema.SetAttribute{Optional: true, ElementType: types.StringType},
			"keys": pfschema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType},
		},
		stores: values{"value": "TCP"},
	}
	meta := pfbridge.ProviderMetadata{PackageSchema: []byte("{}")}
	meta.XParamaterize = func(ctx context.Context, _ plugin.ParameterizeRequest) (plugin.ParameterizeResponse, error) {
		info := th.providerInfo(frameworkKind)
		info.P = proto.New(ctx, providerserver.NewProtocol6(frameworkProvider{th})())
		return plugin.ParameterizeResponse{Name: "lab", Version: semver.MustParse(labVersion)}, pftfbridge.XParameterizeResetProvider(ctx, info, meta)
	}
	var notes collector
	empty := tfbridge.ProviderInfo{Name: "any", Version: "0.0.1", P: proto.Empty(), MetadataInfo: tfbridge.NewProviderMetadata(nil)}
	server := must(pfbridge.NewServer(t.Context(), nil, "any", empty, meta, notes.option()))
	// Pulumi parameterizes one process again for each package that it asks about.
	for _, name := range []string{"first", "second"} {
		must(server.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{Args: &pulumirpc.ParameterizeRequest_ParametersArgs{}}}))
		r := lifecycle.New(configure(t, server, "", ""), labToken, name)
		must(0, r.Up(t.Context(), properties("value: tcp, zones: [a, b], keys: {CANARY: a}")))
		must(r.Preview(t.Context(), properties("value: tcp, zones: [b, a], keys: {CANARY: b}")))
		got := notes.take()
		expectNotes(t, got, []string{"value state-normalized/case update", "keys input-changed update"})
		for _, note := range got {
			if note.Evidence != explain.EvidencePlan || note.TFType != "lab_thing" || note.Provider != "lab" {
				t.Errorf("%+v", note)
			}
		}
	}
}

// The provider is a module of its own, as pulumi-go-provider needs an older Pulumi than the example's bridge does.
func TestAProviderMadeWithPulumiGoProvider(t *testing.T) {
	t.Parallel()
	w := workshop{t: t, dir: t.TempDir()}
	w.write("main.go", string(must(os.ReadFile("testdata/goprovider/main.go"))))
	w.run("go", "mod", "init", "example.com/provider")
	w.run("go", "mod", "edit", "-require", library+"@v0.0.0", "-replace", library+"="+sandbox.Checkout(), "-require", "github.com/pulumi/pulumi-go-provider@v1.3.2")
	w.run("go", "build", "-mod=mod", "-ldflags=-s -w", "-o", "provider", ".")
	stack := newExampleStack(t, filepath.Join(w.dir, "provider"), "PULUMI_DIFF_EXPLAIN=1")
	must(0, stack.SetProgram("resources:\n  thing: {type: 'example:index:Greeting', properties: {text: hello}}\n"))
	stack.run("up")
	result := stack.run("preview")
	if expectNotes(t, result.Notes, []string{"text state-normalized/case replace inferred"}); len(result.Warnings) != 1 {
		t.Errorf("the warnings are %q", result.Warnings)
	}
}

// quiet stands in for *testing.T where an assertion is meant to fail.
type quiet struct{ *testing.T }

func (quiet) Errorf(string, ...any) {}

func TestARealLogIsReplayed(t *testing.T) {
	t.Parallel()
	faulty := caseNamed(respelling(sdkKind).Case).thing
	mended := faulty
	mended.fields = fields{"value": with(text(), suppressing(strings.EqualFold))}
	mended.called = func(operation string) error {
		t.Errorf("the replay reached the cloud, with a %s", operation)
		return nil
	}
	file := filepath.Join(t.TempDir(), "grpc.json")
	stack := newLabStack(t, respelling(sdkKind), "PULUMI_DEBUG_GRPC="+file)
	stack.declare("value: tcp", "")
	stack.run("up")
	stack.run("preview", "--refresh")
	replay := func(to explaintest.T, th thing) bool {
		return explaintest.AssertReplayClean(t.Context(), to, configure(t, th.server(sdkKind, explaintest.WithPlans()), "", ""), bytes.NewReader(must(os.ReadFile(file))), "thing")
	}
	if replay(t, mended); replay(quiet{t}, faulty) {
		t.Error("the fault does not show")
	}
}
