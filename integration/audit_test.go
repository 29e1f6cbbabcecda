package integration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/structure"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/internal/audit"
	"github.com/diffexplain/diffexplain/middleware/bridge"
)

// serverOf bridges several SDKv2 things, each as the type lab:index:NAME.
func serverOf(t testing.TB, things map[string]thing) pulumirpc.ResourceProviderServer {
	resources := map[string]*schema.Resource{}
	for name, th := range things {
		resources[name] = th.sdkProvider().ResourcesMap["lab_thing"]
	}
	return serverOfResources(t, resources)
}

func serverOfResources(t testing.TB, resources map[string]*schema.Resource) pulumirpc.ResourceProviderServer {
	info := tfbridge.ProviderInfo{Name: "lab", P: shimv2.NewProvider(&schema.Provider{ResourcesMap: resources}), Resources: map[string]*tfbridge.ResourceInfo{}}
	for name := range resources {
		info.Resources[name] = &tfbridge.ResourceInfo{Tok: tokens.Type("lab:index:" + name)}
	}
	return configure(t, must(bridge.NewServer(t.Context(), nil, "lab", labVersion, info, []byte("{}"), explaintest.WithPlans())), "", "")
}

func validating(validate schema.SchemaValidateFunc) func(*schema.Schema) { //nolint:staticcheck // Most providers still use it.
	return func(s *schema.Schema) { s.ValidateFunc = validate }
}

func planning(customize func(*schema.ResourceDiff) error) thing {
	return thing{
		fields:    fields{"note": text(), "stamp": with(text(), output)},
		customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error { return customize(d) },
	}
}

func TestAudit(t *testing.T) {
	defer func(usual time.Duration) { audit.CallTime = usual }(audit.CallTime)
	audit.CallTime = 3 * time.Second
	dropped := suppressing(func(stored, _ string) bool { return stored != "" })
	sameDuration := suppressing(func(stored, wanted string) bool {
		a, _ := time.ParseDuration(stored)
		b, _ := time.ParseDuration(wanted)
		return a == b
	})
	unlessEnabled := func(s *schema.Schema) {
		s.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool { return d.Get("mode") != "manual" }
	}
	pair := func(change func(s *schema.Schema, both []string, other string)) fields {
		both := fields{"left": text(), "right": with(text(), dropped)}
		change(both["left"], []string{"left", "right"}, "right")
		change(both["right"], []string{"left", "right"}, "left")
		return both
	}
	cases := map[string]struct {
		thing
		// want has each note's summary, and then the start of each skip.
		want []string
	}{
		"Validators": {thing: thing{fields: fields{
			"tier":   with(text(), required, validating(validation.StringInSlice([]string{"gold", "iron"}, false))),
			"port":   with(optional(schema.TypeInt), required, validating(validation.IntBetween(5000, 5001))),
			"range":  with(text(), required, validating(validation.IsCIDR)),
			"code":   with(text(), validating(validation.StringLenBetween(40, 45))),
			"routes": blocksIn(schema.TypeSet, fields{"via": with(text(), required, validating(validation.IsIPAddress)), "metric": optional(schema.TypeInt)}),
		}}},
		"Spellings": {thing: thing{fields: fields{
			"name": with(text(), suppressing(strings.EqualFold)), "timeout": with(text(), sameDuration),
			"policy": with(text(), func(s *schema.Schema) { s.DiffSuppressFunc = structure.SuppressJsonDiff }),
			"digest": with(text(), func(s *schema.Schema) { s.StateFunc = shouts }),
			"seedWo": with(text(), func(s *schema.Schema) { s.WriteOnly = true }),
		}}},
		"Switched": {thing: thing{fields: fields{
			"mode": with(text(), validating(validation.StringInSlice([]string{"auto", "manual"}, false))), "address": with(text(), unlessEnabled),
		}}},
		"ExactlyOne":   {thing{fields: pair(func(s *schema.Schema, both []string, _ string) { s.ExactlyOneOf = both })}, []string{"right diff-suppressed none"}},
		"RequiredWith": {thing{fields: pair(func(s *schema.Schema, _ []string, other string) { s.RequiredWith = []string{other} })}, []string{"right diff-suppressed none"}},
		"Defaults": {
			thing{fields: fields{"zone": with(text(), forceNew, defaulting("a")), "size": with(text(), defaulting("a"))}},
			[]string{"zone default-applied replace"},
		},
		"BlockDefaults": {
			thing{fields: fields{
				"disk":  with(oneBlock(fields{"label": text()}), func(s *schema.Schema) { s.DefaultFunc = func() (any, error) { return make([]any, 1), nil } }),
				"empty": with(oneBlock(fields{"label": text()}), func(s *schema.Schema) { s.DefaultFunc = func() (any, error) { return []any{}, nil } }),
				"note":  with(text(), dropped),
			}},
			[]string{"disk default-applied/function update", "note diff-suppressed none"},
		},
		"WriteOnlyBlock": {thing: thing{fields: fields{"note": text(), "login": oneBlock(fields{"user": text(), "key_wo": with(text(), func(s *schema.Schema) { s.WriteOnly = true })})}}},
		"MigratedDefault": {thing: thing{
			fields: fields{"zone": with(text(), forceNew, defaulting("a"))},
			upgrade: func(_ context.Context, state values, _ any) (values, error) {
				return merged(state, values{"zone": "a"}), nil
			},
		}},
		"Restless": {planning(func(d *schema.ResourceDiff) error { return d.SetNewComputed("stamp") }), []string{"stamp computed-unknown update", "its planned state gives a diff"}},
		"Remote":   {planning(func(*schema.ResourceDiff) error { return errors.New("no route") }), []string{"its plan failed"}},
		"Panics":   {planning(func(*schema.ResourceDiff) error { panic("no client") }), []string{"its plan panicked"}},
		"Hangs":    {planning(func(*schema.ResourceDiff) error { <-t.Context().Done(); return nil }), []string{"its plan did not answer"}},
		"Unsatisfiable": {
			thing{fields: fields{"key": with(text(), required, validating(func(any, string) ([]string, []error) { return nil, []error{errors.New("bad key")} }))}},
			[]string{"no valid inputs were found"},
		},
	}
	things := map[string]thing{}
	for name, c := range cases {
		c.called = func(operation string) error { panic("the cloud is asked to " + operation) }
		things[name] = c.thing
	}
	result := must(explaintest.Audit(t.Context(), serverOf(t, things)))
	got := map[string][]string{}
	for _, note := range result.Notes {
		name := strings.Split(note.URN, "::")[2]
		got[name] = append(got[name], summary(note))
	}
	for _, skipped := range result.Skipped {
		got[skipped.Token] = append(got[skipped.Token], strings.TrimSpace(skipped.Path+" "+skipped.Reason))
	}
	for name, c := range cases {
		if found := got["lab:index:"+name]; !slices.EqualFunc(found, c.want, strings.HasPrefix) {
			t.Errorf("%s (-want +got):\n%s", name, cmp.Diff(c.want, found))
		}
	}
}

// healthyTypes are generated, with nested blocks, and have no fault.
func healthyTypes(count int) map[string]thing {
	var heal func([]*property)
	heal = func(properties []*property) {
		for _, p := range properties {
			// In a set, a default that state lacks replaces the element, with every ForceNew field in it.
			p.suppressing, p.forceNew = false, p.forceNew && !p.defaulted && !p.inSet
			heal(p.children)
		}
	}
	things := map[string]thing{}
	for seed := range count {
		properties := newGenerator(uint64(seed)).properties(2, false)
		heal(properties)
		things[fmt.Sprint("Type", seed)] = generatedThing(properties, sdkKind)
	}
	return things
}

func expectCleanAudit(t testing.TB, server pulumirpc.ResourceProviderServer) (properties int) {
	result := must(explaintest.Audit(t.Context(), server))
	if len(result.Notes)+len(result.Skipped) > 0 || result.Properties < result.Types {
		t.Errorf("%+v", result)
	}
	return result.Properties
}

func TestAuditFindsNothingInGeneratedTypes(t *testing.T) {
	t.Parallel()
	expectCleanAudit(t, serverOf(t, healthyTypes(10)))
}

func BenchmarkAudit(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			server, properties := serverOf(b, healthyTypes(count)), 0
			b.ReportMetric(timed(func() { properties = expectCleanAudit(b, server) }), "audit-s")
			b.ReportMetric(float64(properties), "properties")
		})
	}
}
