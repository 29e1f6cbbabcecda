package provider_test

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/rules/provider"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	urn         = "urn:pulumi:dev::app::cloud:index:Thing::thing"
	providerURN = "urn:pulumi:dev::app::pulumi:providers:cloud::default"
)

// The kinds of provider. The first two have a schema and a plan.
const (
	sdkv2     = "sdkv2"
	framework = "framework"
	unbridged = "unbridged"
)

var kinds = []string{sdkv2, framework, unbridged}

// step is the calls that a fixture makes.
type step uint8

const (
	// preview is Check and Diff.
	preview step = iota
	// refresh is Read and its Diff, and refreshAndPreview goes on to a preview.
	refresh
	refreshAndPreview
	// importing is Read and Check, and importOption goes on to Diff.
	importing
	importOption
	// up is a preview, then Update or, for a replacement, Delete and Create.
	up
	// configure is DiffConfig from old to program.
	configure
	// move is the same call once the provider is configured, which is on the behalf of a resource that comes to it.
	move
)

// fixture is a resource's values at each stage, as the fields of a YAML flow mapping. It needs no provider: the
// answer names the top-level properties at which planned differs from state. The expected notes are model-labelled.
type fixture struct {
	reason string
	schema schema
	step   step
	// checked is program unless it is given, and old and planned are checked.
	program, checked, old, planned string
	// state is what is stored, read what a Read returns, migrated what an upgrade makes of state, and applied what an
	// apply stores. An import reads state, and gives the inputs old.
	state, read, migrated, applied string
	replaces, ignore               []string
	// rejects is the property that Check fails, and why. fails is the error of the last call.
	rejects [2]string
	fails   string
	// settings is the provider's configuration before and after.
	settings [2]string
	standing bool

	// want has "path cause effect: fixes" for each note of the last call that has any. bare is the same for a
	// provider that is not bridged, or anything.
	want, bare, says string
	// only is the one kind to expect anything of.
	only string
}

// anything accepts whatever notes keep the rules of advice.
const anything = "*"

// schema describes each property in words: its type, and then its traits. A block has the number "x".
type schema map[string]string

var types = map[string]evidence.Type{
	"string": evidence.StringType, "int": evidence.IntType, "list": evidence.ListType, "set": evidence.SetType, "map": evidence.MapType,
}

func (s schema) build(origin evidence.Origin) *evidence.Schema {
	fields := &evidence.Fields{ByName: map[string]*evidence.Schema{}, ByTerraform: map[string]*evidence.Schema{}}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		field := describe(strings.Fields(s[name]), origin)
		field.Name, field.TerraformName = name, name
		fields.All, fields.ByName[name], fields.ByTerraform[name] = append(fields.All, field), field, field
	}
	return &evidence.Schema{Traits: evidence.Traits{Type: evidence.ObjectType, Origin: origin}, Fields: func() *evidence.Fields { return fields }}
}

func describe(words []string, origin evidence.Origin) *evidence.Schema {
	field := &evidence.Schema{Traits: evidence.Traits{Type: types[words[0]], Origin: origin}}
	switch words[0] {
	case "block":
		field = schema{"x": "int"}.build(origin)
	case "list", "set", "map":
		field.Element = describe([]string{"string"}, origin)
	}
	has, isSDK := func(word string) bool { return slices.Contains(words, word) }, origin == evidence.SDKv2
	field.Required, field.Computed, field.WriteOnly = has("required"), has("computed") || has("output"), has("writeonly")
	field.Optional = !field.Required && !has("output")
	// The Plugin Framework's schema shows none of these.
	field.ForceNew, field.StateFunc, field.Suppressor = isSDK && has("forcenew"), isSDK && has("statefunc"), isSDK && has("suppressor")
	for _, word := range words {
		if value, found := strings.CutPrefix(word, "default="); found {
			today := evidence.NewString(value)
			field.Defaults = []evidence.Default{{Source: evidence.FromSchema, Terraform: true, Current: func() (evidence.Value, bool) { return today, true }}}
		} else if rival, found := strings.CutPrefix(word, "excludes="); found && isSDK {
			field.Excludes = []string{rival}
		}
	}
	return field
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fieldsOf(text string) (fields map[string]any) {
	must(0, yaml.Unmarshal([]byte("{"+strings.ReplaceAll(text, "UNKNOWN", "04da6b54-80e4-46f7-96ec-b56ff0331ba9")+"}"), &fields))
	return fields
}

func bag(text string) *structpb.Struct { return must(structpb.NewStruct(fieldsOf(text))) }

func value(text string) *evidence.Value { return new(evidence.Decoder).Decode(bag(text)) }

// player makes a fixture's calls as one kind of provider would answer them.
type player struct {
	fixture
	t         *testing.T
	kind      string
	explainer *provider.Explainer
	notes     []explain.Note
}

// inputs has the list of defaults that only the SDKv2 bridge writes.
func (p *player) inputs(text string) *structpb.Struct {
	inputs := bag(text)
	if p.kind != sdkv2 {
		delete(inputs.Fields, "__defaults")
	} else if inputs.Fields["__defaults"] == nil {
		inputs.Fields["__defaults"] = structpb.NewListValue(&structpb.ListValue{})
	}
	return inputs
}

func (p *player) call(rpc string, request, response proto.Message, plan *evidence.Plan, err error) {
	given := provider.Case{RPC: rpc, Request: request, Response: response, Err: err}
	if origin, bridged := map[string]evidence.Origin{sdkv2: evidence.SDKv2, framework: evidence.Framework}[p.kind]; bridged {
		given.Schema = p.schema.build(origin)
		given.Plan = func(*evidence.Schema) *evidence.Plan { return plan }
	}
	notes := finding.Notes(finding.Publish(p.explainer.Explain(given, nil).Findings, finding.Audience{}))
	if err := errors.Join(sandbox.CheckAdvice(notes), sandbox.CheckTerms(notes, p.kind)); err != nil {
		p.t.Errorf("%s, %s: %v", p.reason, p.kind, err)
	}
	if len(notes) > 0 {
		p.notes = notes
	}
}

func (p *player) check() {
	response := &pulumirpc.CheckResponse{Inputs: p.inputs(p.checked)}
	if p.rejects[0] != "" {
		response.Failures = []*pulumirpc.CheckFailure{{Property: p.rejects[0], Reason: p.rejects[1]}}
	}
	news := bag(p.program)
	if p.step == importing {
		// `pulumi import` passes on what Read returned.
		news = p.inputs(p.program)
	}
	p.call("Check", &pulumirpc.CheckRequest{Urn: urn, Olds: p.inputs(p.old), News: news}, response, nil, nil)
}

func (p *player) plan(state string) *evidence.Plan {
	plan := &evidence.Plan{Config: value(p.checked), Prior: value(cmp.Or(p.migrated, state)), Planned: value(p.planned)}
	for _, path := range p.replaces {
		plan.Replaces = append(plan.Replaces, evidence.ParsePath(path))
	}
	return plan
}

func (p *player) diff(state, old, news string) {
	response, prior, planned := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, fieldsOf(cmp.Or(p.migrated, state)), fieldsOf(p.planned)
	for _, key := range evidence.Keys(value(state), value(p.planned)) {
		if !reflect.DeepEqual(prior[key], planned[key]) {
			response.Changes, response.Diffs, response.Replaces = pulumirpc.DiffResponse_DIFF_SOME, append(response.Diffs, key), p.replaces
		}
	}
	var err error
	if p.fails != "" {
		err = errors.New(p.fails)
	}
	request := &pulumirpc.DiffRequest{Urn: urn, Olds: bag(state), OldInputs: p.inputs(old), News: p.inputs(news), IgnoreChanges: p.ignore}
	p.call("Diff", request, response, p.plan(state), err)
}

func (p *player) diffConfig(before, after string) {
	request := &pulumirpc.DiffRequest{Urn: providerURN, OldInputs: bag(before), News: bag(after)}
	p.call("DiffConfig", request, &pulumirpc.DiffResponse{Replaces: p.replaces}, nil, nil)
}

func (p *player) refresh() {
	// The recorded inputs are given back as they are, with an ID in state to tell this from a lookup.
	p.state, p.read, p.planned = "id: x, "+p.state, "id: x, "+p.read, "id: x, "+p.planned
	p.call("Read", &pulumirpc.ReadRequest{Urn: urn, Properties: bag(p.state), Inputs: p.inputs(p.old)},
		&pulumirpc.ReadResponse{Id: "x", Properties: bag(p.read), Inputs: p.inputs(p.old)}, &evidence.Plan{Prior: value(cmp.Or(p.migrated, p.state))}, nil)
	p.migrated = ""
	p.diff(p.read, p.old, p.old)
}

func (p *player) apply() {
	if len(p.replaces) == 0 {
		p.call("Update", &pulumirpc.UpdateRequest{Urn: urn, News: p.inputs(p.checked)}, &pulumirpc.UpdateResponse{Properties: bag(p.applied)}, p.plan(p.state), nil)
		return
	}
	p.call("Delete", &pulumirpc.DeleteRequest{Urn: urn}, nil, nil, nil)
	p.call("Create", &pulumirpc.CreateRequest{Urn: urn, Properties: p.inputs(p.checked)}, &pulumirpc.CreateResponse{Properties: bag(p.applied)}, p.plan(""), nil)
}

// none stands for no properties, where an empty text would stand for those of another stage.
const none = " "

func (f fixture) play(t *testing.T, kind string) []explain.Note {
	f.checked = cmp.Or(f.checked, f.program)
	f.old, f.planned = cmp.Or(f.old, f.checked), cmp.Or(f.planned, strings.Split(f.checked, "__defaults")[0])
	p := &player{fixture: f, t: t, kind: kind, explainer: &provider.Explainer{Options: provider.Options{Standing: f.standing}}}
	if f.settings[0] != "" {
		p.diffConfig(f.settings[0], f.settings[1])
	}
	switch f.step {
	case move:
		p.call("Configure", &pulumirpc.ConfigureRequest{Urn: proto.String(providerURN)}, nil, nil, nil)
		p.diffConfig(f.old, f.program)
	case configure:
		p.diffConfig(f.old, f.program)
	case refresh, refreshAndPreview:
		if p.refresh(); f.step == refreshAndPreview {
			p.check()
			p.diff(p.read, p.old, p.checked)
		}
	case importing, importOption:
		p.call("Read", &pulumirpc.ReadRequest{Urn: urn}, &pulumirpc.ReadResponse{Id: "x", Properties: bag(f.state), Inputs: p.inputs(f.old)}, nil, nil)
		if p.check(); f.step == importOption {
			p.diff(f.state, f.old, f.checked)
		}
	case preview, up:
		p.check()
		if p.diff(f.state, f.old, f.checked); f.step == up {
			p.notes = nil
			p.apply()
		}
	}
	return p.notes
}

func outline(notes []explain.Note) (outline, sentences string) {
	var lines []string
	for _, n := range notes {
		line := strings.TrimSpace(n.Path+" "+strings.TrimSuffix(string(n.Cause)+"/"+n.Detail, "/")) + " " + string(n.Effect)
		lines = append(lines, strings.TrimSuffix(line+": "+sandbox.Actions(n), ": "))
		sentences += n.Message + " " + n.Fix + " " + n.ProviderFix + "\n"
	}
	return strings.Join(lines, "; "), sentences
}

// fixtures holds those of every cause.
var fixtures = map[explain.Cause][]fixture{}

// shown registers a cause's fixtures: at least one that gets it, and its near misses.
//
//nolint:unparam // The result lets a file register its fixtures in a declaration.
func shown(cause explain.Cause, cases ...fixture) bool {
	fixtures[cause] = cases
	return true
}

// Every fixture is played as every kind of provider, and every note held against the rules of advice.
func TestEveryCause(t *testing.T) {
	for _, cause := range finding.Defined() {
		t.Run(string(cause), func(t *testing.T) {
			seen := false
			for _, f := range fixtures[cause] {
				for _, kind := range kinds {
					notes, want := f.play(t, kind), f.want
					seen = seen || slices.ContainsFunc(notes, func(n explain.Note) bool { return n.Cause == cause })
					if kind == unbridged && f.only != unbridged {
						want = f.bare
					}
					if want == anything || f.only != "" && f.only != kind {
						continue
					}
					otherWords := kind == unbridged && f.only == ""
					if got, sentences := outline(notes); got != want || !otherWords && !strings.Contains(sentences, f.says) {
						t.Errorf("%s, %s:\n got %s\nwant %s\n%s", f.reason, kind, got, want, sentences)
					}
				}
			}
			if !seen {
				t.Error("no fixture gets this cause")
			}
		})
	}
}
