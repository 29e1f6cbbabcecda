package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// builder is what a [programCase] declares its resources with.
type builder struct {
	*pulumi.Context
	edited bool
}

func pick[T any](b builder, before, after T) T {
	if b.edited {
		return after
	}
	return before
}

// edit is a string that is "a" before the edit, and "b" after it.
func (b builder) edit() pulumi.String { return pick[pulumi.String](b, "a", "b") }

type thingResource struct {
	pulumi.CustomResourceState
	Arn  pulumi.StringOutput `pulumi:"arn"`
	Note pulumi.StringOutput `pulumi:"note"`
}

func (b builder) thing(name string, properties pulumi.Map, options ...pulumi.ResourceOption) *thingResource {
	thing := &thingResource{}
	must(0, b.RegisterResource(labToken, name, properties, thing, options...))
	return thing
}

func (b builder) component(name string, arguments pulumi.Map, options ...pulumi.ResourceOption) pulumi.ResourceOption {
	component := &pulumi.ResourceState{}
	must(0, b.RegisterComponentResourceV2("shop:index:Service", name, arguments, component, options...))
	return pulumi.Parent(component)
}

func (b builder) provider(name string, settings pulumi.Map) pulumi.ResourceOption {
	provider := &pulumi.ProviderResourceState{}
	must(0, b.RegisterResource("pulumi:providers:lab", name, settings, provider))
	return pulumi.Provider(provider)
}

func (b builder) transform(change func(*pulumi.ResourceTransformArgs)) {
	must(0, b.RegisterResourceTransform(func(_ context.Context, resource *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		if resource.Type != labToken {
			return nil
		}
		change(resource)
		return &pulumi.ResourceTransformResult{Props: resource.Props, Opts: resource.Opts}
	}))
}

// edition names the program that the lab's language host runs, or the Automation API.
type edition struct {
	Case   string
	Edited bool
}

func (e edition) run(run *pulumi.Context) error {
	programCases[slices.IndexFunc(programCases, func(c programCase) bool { return c.name == e.Case })].program(builder{run, e.Edited})
	return nil
}

// operation is one call of the Automation API.
type operation struct {
	edition
	// Kind is "preview", "up", "refresh" or "destroy". Stack is dev unless it is given.
	Kind, Stack     string
	Target, Exclude []string
	// Listens asks for an up's events, as a preview always does. They are added to the file stepsFile.
	Listens bool
}

const (
	// A copy of the test program with this argument carries out the operations in the next.
	automationArgument = "automation"
	stepsFile          = "steps.jsonl"
)

func automate(script string) {
	var operations []operation
	must(0, json.Unmarshal([]byte(script), &operations))
	for _, o := range operations {
		o.carryOut(context.Background())
	}
}

func (o operation) carryOut(ctx context.Context) {
	stack := must(auto.UpsertStackInlineSource(ctx, cmp.Or(o.Stack, "dev"), "demo", o.run, auto.WorkDir(".")))
	switch {
	case o.Kind == "refresh":
		must(stack.Refresh(ctx))
		return
	case o.Kind == "destroy":
		must(stack.Destroy(ctx))
		return
	case o.Kind == "up" && !o.Listens:
		must(stack.Up(ctx, optup.Target(o.Target), optup.Exclude(o.Exclude)))
		return
	}
	stream, written := make(chan events.EngineEvent), make(chan struct{})
	go func() {
		defer close(written)
		file := must(os.OpenFile(stepsFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		defer file.Close()
		for event := range stream {
			must(0, json.NewEncoder(file).Encode(event.EngineEvent))
		}
	}()
	if o.Kind == "up" {
		must(stack.Up(ctx, optup.Target(o.Target), optup.Exclude(o.Exclude), optup.EventStreams(stream)))
	} else {
		must(stack.Preview(ctx, optpreview.Target(o.Target), optpreview.Exclude(o.Exclude), optpreview.EventStreams(stream)))
	}
	<-written
}

// withVersionedPulumi puts a pulumi on the PATH that tells its version, which one that is built from source cannot.
// The Automation API then takes its events over a socket, as it does from a release.
func (s labStack) withVersionedPulumi() {
	folder := filepath.Join(s.Dir, "bin")
	script(filepath.Join(folder, "pulumi"), `[ "$1" = version ] && exec echo `+newestPulumi+"\nexec "+s.Command("pulumi").Path+` "$@"`)
	s.withPath(folder)
}

func automation(operations ...operation) []string {
	return []string{must(os.Executable()), automationArgument, string(must(json.Marshal(operations)))}
}

// declareEdition has the lab's language host run a case's program.
func (s labStack) declareEdition(e edition) {
	s.declareInGo(declaration{Edition: &e})
}
