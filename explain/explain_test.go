package explain_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

const urn = "urn:pulumi:dev::app::cloud:index:Thing::thing"

// shorthand expands the signatures and sentinels of Pulumi's wire format, and lets JSON be written with single quotes.
var shorthand = strings.NewReplacer("'", `"`, "UNKNOWN", `"04da6b54-80e4-46f7-96ec-b56ff0331ba9"`,
	"SECRET", `"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","value"`,
	"ARCHIVE", `"4dabf18193072939515e22adb298388d":"0def7320c3a5731c473e5ecbe6d01bc7","hash"`)

func parse[Message proto.Message](message Message, fields string) Message {
	if err := protojson.Unmarshal([]byte("{"+shorthand.Replace(fields)+"}"), message); err != nil {
		panic(err)
	}
	return message
}

func diff(request, response string) explain.Call {
	return explain.Call{RPC: "Diff", Request: parse(&pulumirpc.DiffRequest{}, "'urn':'"+urn+"',"+request), Response: parse(&pulumirpc.DiffResponse{}, response)}
}

func check(request, response string) explain.Call {
	return explain.Call{RPC: "Check", Request: parse(&pulumirpc.CheckRequest{}, "'urn':'"+urn+"',"+request), Response: parse(&pulumirpc.CheckResponse{}, response)}
}

func read(request, response string) explain.Call {
	return explain.Call{RPC: "Read", Request: parse(&pulumirpc.ReadRequest{}, "'urn':'"+urn+"',"+request), Response: parse(&pulumirpc.ReadResponse{}, response)}
}

func failing(call explain.Call, text string) explain.Call {
	call.Response, call.Err = nil, errors.New(text)
	return call
}

const (
	noDiff  = "'changes':'DIFF_NONE'"
	some    = "'changes':'DIFF_SOME',"
	editOfA = "'olds':{'a':1},'oldInputs':{'a':1},'news':{'a':2}"
)

func summarise(notes []explain.Note) (summaries []string, sentences string) {
	for _, n := range notes {
		summaries = append(summaries, strings.TrimSpace(fmt.Sprint(n.Path, " ", n.Cause, " ", n.Effect, " ", n.Certainty)))
		sentences += n.Message + " " + n.Fix + " " + n.ProviderFix
	}
	return summaries, sentences
}

// These are the cases that need no bridge, or that only an old one or an unbridged provider gives.
func TestCallsAloneAreExplained(t *testing.T) {
	for _, c := range []struct {
		reason string
		calls  []explain.Call
		want   []string
		says   string
	}{
		{
			reason: "an old bridge dumps the provider's configuration when it cannot convert its metadata",
			calls: []explain.Call{failing(diff(editOfA, ""), "diffing: recoverCtyValue failed: Cannot recover cty.Value\n"+
				"  Desired type: cty.Object(map[string]cty.Type{\"module_name\":cty.String})\n  Value: &{CANARY\n  Actual type: *canary.Canary\n}\n  Actual type: *transport.Config\n")},
			want: []string{"conversion-failed error inferred"}, says: "it expected an object but got the Go type *transport.Config. Your program is not at fault.",
		},
		{
			reason: "without a schema the path comes from the error, if the request has it",
			calls: []explain.Call{failing(check("'news':{'userData':{'a':'CANARY'}}", ""),
				`objectEncoder failed on property "user_data": objectEncoder failed on property "CANARY": Expected a string, got: {CANARY}`)},
			want: []string{"userData conversion-failed error inferred"}, says: "expected a string but got an object",
		},
		{
			reason: "another error is not a failed conversion",
			calls:  []explain.Call{failing(diff(editOfA, ""), "403 CANARY: string required")},
			want:   []string{"unexplained error observed"}, says: "failed its Diff call with status UNKNOWN",
		},
		{
			reason: "an old bridge takes an empty tag for no change",
			calls:  []explain.Call{diff("'olds':{'tags':{'a':'b'}},'oldInputs':{'tags':{'a':'b'}},'news':{'tags':{'a':'b','c':''}}", noDiff)},
			want:   []string{"tags.c null-vs-empty none inferred"},
		},
		{
			reason: "Read gives a file's name for an archive",
			calls:  []explain.Call{read("'id':'x','properties':{'id':'x','code':{ARCHIVE:'1'}},'inputs':{'code':{ARCHIVE:'1'}}", "'id':'x','properties':{'id':'x','code':'/a.zip'},'inputs':{'code':'/a.zip'}")},
		},
		{
			reason: "an archive's content changes",
			calls:  []explain.Call{diff("'olds':{'code':{ARCHIVE:'1'}},'oldInputs':{'code':{ARCHIVE:'1'}},'news':{'code':{ARCHIVE:'2'}}", some+"'diffs':['code']")},
			want:   []string{"code input-changed update observed"},
		},
		{reason: "a refresh finds the resource gone", calls: []explain.Call{read("'id':'x','properties':{'id':'x'},'inputs':{}", "")}, want: []string{"drift update observed"}},
		{reason: "an import finds nothing", calls: []explain.Call{read("'id':'x','properties':{}", "")}, want: []string{"import-missing error inferred"}},
		{reason: "a lookup is no refresh", calls: []explain.Call{read("'id':'x','properties':{'a':1},'inputs':{'a':1}", "'id':'x','properties':{'id':'x','a':2,'b':3}")}},
		{reason: "a provider leaves the diff to the engine", calls: []explain.Call{diff("'olds':{},'oldInputs':{'a':{'b':1}},'news':{'a':{'b':2}}", "")}, want: []string{"a.b input-changed update observed"}},
		{reason: "the engine then finds nothing", calls: []explain.Call{diff("'olds':{},'oldInputs':{'a':1},'news':{'a':1}", "")}},
		{
			reason: "replaces may name a path whose kind is a plain update",
			calls:  []explain.Call{diff(editOfA, some+"'replaces':['a'],'detailedDiff':{'a':{'kind':'UPDATE'}}")},
			want:   []string{"a input-changed replace observed"},
		},
		{
			reason: "a replacement on __meta goes to the one property that changes",
			calls:  []explain.Call{diff(editOfA, some+"'detailedDiff':{'a':{'kind':'UPDATE'},'__meta':{'kind':'UPDATE_REPLACE'}}")},
			want:   []string{"a input-changed replace observed"},
		},
		{
			reason: "an update with no path and no difference is not guessed at",
			calls:  []explain.Call{diff("'olds':{'a':1},'oldInputs':{'a':1},'news':{'a':1}", some+"'hasDetailedDiff':true")},
			want:   []string{"unexplained update observed"},
		},
		{
			reason: "a lone Diff from an old CLI cannot tell an edit from drift",
			calls:  []explain.Call{diff("'olds':{'a':1},'news':{'a':2}", some+"'diffs':['a']")},
			want:   []string{"a unexplained update observed"}, says: "The cause is not known",
		},
		{
			reason: "its Check has the old inputs",
			calls:  []explain.Call{check("'olds':{'a':1},'news':{'a':2}", "'inputs':{'a':2}"), diff("'olds':{'a':1},'news':{'a':2}", some+"'diffs':['a']")},
			want:   []string{"a input-changed update observed"},
		},
		{
			reason: "a Check of other inputs is not this Diff's",
			calls:  []explain.Call{check("'olds':{'a':1},'news':{'a':1}", "'inputs':{'a':7}"), diff(editOfA, some+"'diffs':['a']")},
			want:   []string{"a input-changed update observed"},
		},
		{
			reason: "no key below a value that was seen marked secret is named",
			calls: []explain.Call{
				check("'olds':{'m':{'CANARY':1}},'news':{'m':{'CANARY':2}}", "'inputs':{'m':{SECRET:{'CANARY':2}}}"),
				diff("'olds':{'m':{'CANARY':1}},'oldInputs':{'m':{'CANARY':1}},'news':{'m':{'CANARY':2}}", some+"'detailedDiff':{'m.CANARY':{'kind':'UPDATE'},'m.CANARY2':{}}"),
			},
			want: []string{"m input-changed update observed"},
		},
		{
			reason: "the engine's probe before a delete-first replacement is hypothetical",
			calls:  []explain.Call{diff(editOfA, some+"'replaces':['a']"), diff("'olds':{'a':1},'oldInputs':{'a':1},'news':{'a':UNKNOWN}", some+"'diffs':['a']")},
		},
		{
			reason: "the bridge's own keys are no difference",
			calls:  []explain.Call{diff("'olds':{'__meta':'1','__pulumi_raw_state_delta':{}},'oldInputs':{'__defaults':['a']},'news':{'__defaults':[]}", noDiff)},
		},
	} {
		t.Run(c.reason, func(t *testing.T) {
			explainer := explain.New(explain.Options{})
			var last explain.Result
			for _, call := range c.calls {
				last = explainer.Observe(t.Context(), call)
			}
			got, sentences := summarise(last.Notes)
			if difference := cmp.Diff(c.want, got); difference != "" || !strings.Contains(sentences, c.says) || strings.Contains(strings.ToUpper(sentences), "CANARY") {
				t.Errorf("(-want +got):\n%s\n%s", difference, sentences)
			}
		})
	}
}

func TestAValuePastALimitGetsOneNote(t *testing.T) {
	deep := structpb.NewNumberValue(1)
	for range evidence.MaxDepth {
		deep = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{deep}})
	}
	for name, value := range map[string]*structpb.Value{
		"deep": deep, "long": structpb.NewStringValue(strings.Repeat("x", evidence.MaxBytes)),
		"wide": structpb.NewListValue(&structpb.ListValue{Values: make([]*structpb.Value, evidence.MaxValues)}),
	} {
		call := diff(editOfA, some+"'diffs':['a','b']")
		call.Request.(*pulumirpc.DiffRequest).News.Fields["b"] = value
		notes := explain.New(explain.Options{}).Observe(t.Context(), call).Notes
		if len(notes) != 1 || notes[0].Detail != "too-large" {
			t.Errorf("%s: %+v", name, notes)
		}
	}
}

func TestAWarningCountsWhatItLeavesOut(t *testing.T) {
	var notes []explain.Note
	for i := range 100 {
		notes = append(notes, explain.Note{Path: fmt.Sprint("p", i), Role: explain.RoleRoot, Effect: explain.EffectUpdate, Message: fmt.Sprint(i / 10)})
	}
	if warning := explain.Warning(notes); !strings.Contains(warning, "p0, p1, p2, p3, p4, p5 and 4 more") || !strings.Contains(warning, "and 20 more notes") {
		t.Error(warning)
	}
}

// BenchmarkExplain times our code alone. Ten times the elements should cost at most twelve times as much.
func BenchmarkExplain(b *testing.B) {
	for _, blocks := range []int{200, 2000, 20000} {
		inputs, state := make([]string, blocks), make([]string, blocks)
		for i := range inputs {
			// Every element differs, and state has them in another order: the worst case for matching.
			inputs[i] = fmt.Sprintf("{'name':'n%d','mode':'a','size':%d}", i, i%7)
			state[(i*7+3)%blocks] = fmt.Sprintf("{'name':'n%d','mode':'b','size':%d}", i, i%7)
		}
		program := "{'rules':[" + strings.Join(inputs, ",") + "]}"
		call := diff("'olds':{'rules':["+strings.Join(state, ",")+"]},'oldInputs':"+program+",'news':"+program, some+"'diffs':['rules']")
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			for b.Loop() {
				if notes := explain.New(explain.Options{}).Observe(b.Context(), call).Notes; len(notes) != blocks {
					b.Fatalf("%d notes", len(notes))
				}
			}
		})
	}
}
