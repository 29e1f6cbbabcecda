package repro_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/repro"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// The integration tests run repro on real providers. This one compares inputs with state, and validates as a test says.

type bag = map[string]any

const urn = "urn:pulumi:canary-stack::canary-project::cloud:index:Thing::canary-name"

type fake struct {
	// validate returns why inputs are rejected, or "".
	validate func(bag) string
	// drops is a property whose edits it does not see.
	drops string
	// addsLabel makes it plan a label from its settings, as for default tags.
	addsLabel bool
	// answers is how many more calls it answers.
	answers int
}

func (f *fake) Constants(string, evidence.Path) []string { return []string{"documented"} }

func (f *fake) Try(check *pulumirpc.CheckRequest, diff *pulumirpc.DiffRequest) ([]provider.Case, provider.Asker, error) {
	if f.answers--; f.answers < 0 {
		return nil, nil, errors.New("it has stopped")
	}
	inputs, checked := check.GetNews().AsMap(), &pulumirpc.CheckResponse{Inputs: check.GetNews()}
	calls := []provider.Case{{RPC: "Check", Request: check, Response: checked}}
	if reason := f.validate(inputs); reason != "" {
		checked.Failures = []*pulumirpc.CheckFailure{{Reason: reason}}
		return calls, nil, nil
	}
	answer := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		if key != f.drops && !reflect.DeepEqual(inputs[key], diff.GetOlds().AsMap()[key]) {
			answer.Changes, answer.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(answer.Diffs, key)
		}
	}
	if labels, _ := diff.GetOlds().AsMap()["allLabels"].(bag); f.addsLabel && labels["project"] != "acme" {
		answer.DetailedDiff = map[string]*pulumirpc.PropertyDiff{"allLabels.project": {Kind: pulumirpc.PropertyDiff_ADD}}
		for _, key := range answer.GetDiffs() {
			answer.DetailedDiff[key] = &pulumirpc.PropertyDiff{Kind: pulumirpc.PropertyDiff_UPDATE}
		}
		answer.Changes, answer.HasDetailedDiff, answer.Diffs = pulumirpc.DiffResponse_DIFF_SOME, true, append(answer.Diffs, "allLabels")
	}
	diff.News = check.GetNews()
	return append(calls, provider.Case{RPC: "Diff", Request: diff, Response: answer}), nil, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func with(base, more bag) bag {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func TestMake(t *testing.T) {
	noise := bag{"note": "canary-note", "rules": []any{bag{"port": 73425}, bag{"port": 73426}}, "labels": bag{"canary-key": "canary"}}
	needs := func(key string, isValid func(any) bool, reason string) func(bag) string {
		return func(inputs bag) string {
			if inputs[key] == nil || !isValid(inputs[key]) {
				return reason
			}
			return ""
		}
	}
	is := func(wanted any) func(any) bool { return func(value any) bool { return value == wanted } }
	respelled := func(more bag) (program, state bag) {
		return with(more, bag{"zone": "canary"}), with(more, bag{"zone": "CANARY"})
	}
	type testCase struct {
		fake
		old, program, state    bag
		isSecret, allowsValues bool
		// want is in the issue, or in the error.
		want string
	}
	cases := map[string]testCase{
		"a case":      {program: bag{"zone": "canary"}, state: bag{"zone": "CANARY"}, want: "    properties:\n      zone: samplea\n```\n\nState has:\n\n```yaml\nzone: SAMPLEA\n```"},
		"a final dot": {program: bag{"zone": "canary.org"}, state: bag{"zone": "canary.org."}, want: "[state-normalized/trailing]"},
		"a document":  {program: bag{"doc": `{"canary": [73425]}`}, state: bag{"doc": `{"canary":[73425]}`}, want: `'{"samplec": [`},
		"a duration":  {program: bag{"wait": "73440s"}, state: bag{"wait": "1224m"}, want: "[state-normalized/duration]"},
		"a prefix":    {program: bag{"table": "canary"}, state: bag{"table": "canaries.canary"}, want: "ends with yours"},
		"an order":    {program: bag{"zones": []any{"canary1", "canary3", "canary2"}}, state: bag{"zones": []any{"canary1", "canary2", "canary3"}}, want: "/order]"},
		"a key":       {program: bag{"tags": bag{"canary": "a", "b": "c"}}, state: bag{"tags": bag{"canary": "A", "b": "c"}}, want: "`tags[*]` causes"},
		"a label from the settings": {
			fake: fake{addsLabel: true}, program: bag{"zone": "canary"}, state: bag{"zone": "CANARY", "allLabels": bag{"project": "acme"}},
			want: `"diffs":["zone"]`,
		},
		"an edit": {
			fake: fake{drops: "size"}, old: bag{"size": 73425}, program: bag{"size": 73426}, state: bag{"size": 73425},
			want: "explaintest.AssertReplayEditSeen(",
		},
	}
	for name, c := range map[string]struct {
		value any
		testCase
	}{
		"a format":         {"10.73.42.0/24", testCase{fake: fake{validate: needs("v", func(v any) bool { return strings.HasSuffix(fmt.Sprint(v), "/24") }, "bad")}, want: "v: 192.0.2.0/24"}},
		"a range":          {73425, testCase{fake: fake{validate: needs("v", func(v any) bool { return v.(float64) >= 70000 }, "at least 70000")}, want: "v: 70000"}},
		"a listed value":   {"gold", testCase{fake: fake{validate: needs("v", is("gold"), `one of ["gold" "iron"]`)}, want: "v: gold"}},
		"a constant":       {"documented", testCase{fake: fake{validate: needs("v", is("documented"), "bad")}, want: "v: documented"}},
		"a real value":     {"acme", testCase{fake: fake{validate: needs("v", is("acme"), "bad")}, want: "needs the real value of v. If"}},
		"--values":         {"${a}```", testCase{fake: fake{validate: needs("v", is("${a}```"), "bad")}, allowsValues: true, want: "v: $${a}```\n      zone: sample"}},
		"a secret":         {"gold", testCase{fake: fake{validate: needs("v", is("gold"), `one of ["gold" "iron"]`)}, isSecret: true, allowsValues: true, want: "may be secret"}},
		"a quoted setting": {"acme", testCase{fake: fake{validate: needs("v", is("acme"), `one of ["acme" "public"]`)}, want: "needs the real value of v"}},
		"a quoted number":  {73426, testCase{fake: fake{validate: needs("v", func(v any) bool { return v.(float64) > 73425 }, "above 73425")}, want: "needs the real value of v"}},
		"an unknown":       {plugin.UnknownStringValue, testCase{fake: fake{validate: needs("v", is(plugin.UnknownStringValue), "bad")}, want: "zone: sample"}},
		"a silence":        {"a", testCase{fake: fake{answers: 5}, want: "it has stopped"}},
	} {
		c.program, c.state = respelled(bag{"v": c.value})
		cases[name] = c.testCase
	}

	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.old == nil {
				c.old = c.program
			}
			limit, validate := c.answers, c.validate
			c.answers, c.validate = 1000, func(bag) string { return "" }
			wire := func(b bag) *structpb.Struct { return must(structpb.NewStruct(with(noise, b))) }
			diff := &pulumirpc.DiffRequest{Olds: wire(c.state)}
			calls, _, _ := c.Try(&pulumirpc.CheckRequest{News: wire(c.program)}, diff)
			answer := calls[1].Response.(*pulumirpc.DiffResponse)
			state := wire(with(c.state, bag{"__meta": `{"schema_version":"2","private_state":"canary"}`}))
			log := must(json.Marshal([]bag{
				{"method": pulumirpc.ResourceProvider_Check_FullMethodName, "request": bag{"urn": urn, "olds": wire(c.old), "news": wire(c.program)}, "response": bag{"inputs": wire(c.program)}},
				{
					"method":   pulumirpc.ResourceProvider_Diff_FullMethodName,
					"request":  bag{"urn": urn, "id": "canary-id", "olds": state, "oldInputs": wire(c.old), "news": wire(c.program), "ignoreChanges": []any{"labels.canary"}},
					"response": bag{"changes": answer.GetChanges().String(), "diffs": answer.GetDiffs()},
				},
			}))
			d := driver.New(driver.Options{ShowsKeys: true})
			must(0, d.ReadLog(t.Context(), strings.NewReader(string(log))))
			line := d.Explain(t.Context()).Lines[0]
			if validate != nil {
				c.validate = validate
			}
			if limit > 0 {
				c.answers = limit
			}

			report, err := repro.Make(repro.Request{
				Note: line.Note, Resource: d.Record.Resource(urn), Provider: &c.fake, AllowsValues: c.allowsValues, Settings: bag{"project": "acme"},
				IsSecret: func(evidence.Path, any) bool { return c.isSecret },
			})
			got := fmt.Sprint(err)
			if err == nil {
				got = string(report.Issue) + string(report.Case)
			}
			isLeft := func(text string) bool { return strings.Contains(strings.ToLower(got), text) }
			if !strings.Contains(got, c.want) || slices.ContainsFunc([]string{"canar", "7342", "acme", "rules:", `"rules"`}, isLeft) {
				t.Error(got)
			}
		})
	}
}
