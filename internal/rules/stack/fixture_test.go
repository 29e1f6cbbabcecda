package stack_test

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/history"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// These tests write down a run as Pulumi logs it, and need neither Pulumi nor a provider. JSON is written with single
// quotes, and an object as its fields alone. The expected notes are model-labelled.

// unknown is how the engine sends a value that is not known yet.
const unknown = "'04da6b54-80e4-46f7-96ec-b56ff0331ba9'"

const (
	stackURN        = "urn:pulumi:dev::app::pulumi:pulumi:Stack::app-dev"
	defaultProvider = "urn:pulumi:dev::app::pulumi:providers:cloud::default"
)

func urnOf(kind, name string) string { return "urn:pulumi:dev::app::cloud:index:" + kind + "::" + name }

// run is a gRPC log and an event log.
type run struct{ log, events string }

func (r run) then(later run) run { return run{r.log + later.log, r.events + later.events} }

// before is for two operations of one command. Each empties the event log.
func (r run) before(later run) run { return run{r.log + later.log, later.events} }

func entry(method, request, response string) string {
	return "{'method':'" + method + "','request':{" + request + "},'response':{" + response + "}}\n"
}

func call(rpc, request, response string) string {
	return entry("/pulumirpc.ResourceProvider/"+rpc, request, response)
}

// step is the event of a preview's step. more has its other fields.
func step(op, urn, more string) run {
	return run{events: "{'sequence':0,'resourcePreEvent':{'planning':true,'metadata':{'op':'" + op + "','urn':'" + urn + "'," + more + "}}}\n"}
}

// resource is one that exists and that the program declares. Only name and program must be set.
type resource struct {
	name string
	// old is the recorded inputs, and checked those that go to Check. Both are program unless they are given.
	program, old, checked string
	// state is old unless it is given, and outputs, which the program gets back, is checked.
	state, outputs string
	// changes and replaces are the properties in the provider's answer.
	changes, replaces string
	// options has more fields of the registration.
	options string
	// op is what the answer asks for unless it is given. keys, was and is have more fields of the step and its two sides.
	op, keys, was, is string
	// isUnasked leaves out the provider's calls.
	isUnasked, isComponent bool
}

func (r resource) urn() string { return urnOf("Thing", r.name) }

func fields(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ",")
}

func (r resource) answer() (response, op string) {
	switch {
	case r.replaces != "":
		return "'changes':'DIFF_SOME','diffs':[" + fields(r.changes, r.replaces) + "],'replaces':[" + r.replaces + "]", "replace"
	case r.changes != "":
		return "'changes':'DIFF_SOME','diffs':[" + r.changes + "]", "update"
	default:
		return "'changes':'DIFF_NONE'", "same"
	}
}

func (r resource) run() run {
	old, checked := cmp.Or(r.old, r.program), cmp.Or(r.checked, r.program)
	state, about := cmp.Or(r.state, old), "'urn':'"+r.urn()+"'"
	answer, op := r.answer()
	op = cmp.Or(r.op, op)
	id := "'id':'" + r.name + "-id'"
	newID := id
	if op == "replace" {
		newID = ""
	}

	var log string
	if !r.isUnasked && !r.isComponent {
		log = call("Check", about+",'olds':{"+old+"},'news':{"+checked+"}", "'inputs':{"+checked+"}") +
			call("Diff", fields(about, id, "'olds':{"+state+"},'oldInputs':{"+old+"},'news':{"+checked+"}"), answer)
	}
	custom := fmt.Sprintf("'custom':%t", !r.isComponent)
	request := fields("'type':'cloud:index:Thing','name':'"+r.name+"','parent':'"+stackURN+"'", custom, "'object':{"+r.program+"}", r.options)
	log += entry("/pulumirpc.ResourceMonitor/RegisterResource", request, fields(about, newID, "'object':{"+cmp.Or(r.outputs, checked)+"}"))

	sides := "'old':{" + fields(custom, id, "'inputs':{"+old+"},'outputs':{"+state+"}", r.was) + "},'new':{" + fields(custom, "'inputs':{"+checked+"}", r.is) + "}"
	return run{log: log}.then(step(op, r.urn(), fields(sides, "'keys':["+r.keys+"]")))
}

// operation runs a program that does what body has.
func operation(isPreview bool, body run) run {
	const method = "/pulumirpc.LanguageRuntime/Run"
	request := fmt.Sprintf("'project':'app','stack':'dev','dryRun':%t", isPreview)
	start := run{log: "{'method':'" + method + "','progress':'request_started','request':{" + request + "}}\n"}
	if !isPreview {
		body.events = strings.ReplaceAll(body.events, "'planning':true,", "")
	}
	return start.then(body).then(run{log: entry(method, request, ""), events: "{'sequence':0,'cancelEvent':{}}\n"})
}

func declared(resources ...resource) (all run) {
	for _, r := range resources {
		all = all.then(r.run())
	}
	return all
}

func preview(resources ...resource) run { return operation(true, declared(resources...)) }

func update(resources ...resource) run { return operation(false, declared(resources...)) }

// refreshed is a Read and its Diff. The inputs are state's too. found is what the cloud has, if that is other.
func refreshed(kind, name, inputs, found, changed string) run {
	about := "'urn':'" + urnOf(kind, name) + "','id':'" + name + "-id',"
	before := "{'id':'" + name + "-id'," + inputs + "}"
	after, answer := before, "'changes':'DIFF_NONE'"
	if found != "" {
		after = "{'id':'" + name + "-id'," + found + "}"
	}
	if changed != "" {
		answer = "'changes':'DIFF_SOME','diffs':['" + changed + "']"
	}
	return run{log: call("Read", about+"'properties':"+before+",'inputs':{"+inputs+"}", "'id':'"+name+"-id','properties':"+after+",'inputs':{"+inputs+"}") +
		call("Diff", about+"'olds':"+after+",'oldInputs':{"+inputs+"},'news':{"+inputs+"}", answer)}
}

func (r run) replacing(old, replacement string) run {
	return run{strings.ReplaceAll(r.log, old, replacement), strings.ReplaceAll(r.events, old, replacement)}
}

func asJSON(text string) io.Reader { return strings.NewReader(strings.ReplaceAll(text, "'", `"`)) }

// notes are a run's report lines.
type notes []*report.Line

func (r run) explain(t testing.TB) notes { return r.explainWith(t, driver.Options{}) }

func (r run) explainWith(t testing.TB, options driver.Options) notes {
	t.Helper()
	d := driver.New(options)
	if err := d.ReadLog(t.Context(), asJSON(r.log)); err != nil {
		t.Fatal(err)
	}
	if err := d.Record.ReadEvents(asJSON(r.events)); err != nil && r.events != "" {
		t.Fatal(err)
	}
	result := d.Explain(t.Context())
	if err := cmp.Or(result.Err, result.SecondPreviewErr); err != nil {
		t.Fatal(err)
	}
	for _, line := range result.Lines {
		if err := sandbox.CheckAdvice([]note.Note{line.Note}); err != nil {
			t.Error(err)
		}
	}
	return result.Lines
}

// oneCommand is `run` around Pulumi itself, with no history to read. The logs name no plugin, so none is started.
func oneCommand(t testing.TB) driver.Options {
	return driver.Options{Live: &driver.Live{
		Past:      record.Past{IsOneCommand: true, Backend: func(record.Site) history.Backend { return nil }},
		Providers: asking.New(t.Context(), asking.Options{}),
	}}
}

// String has "name path cause/detail effect" for each note, and "<root" for a knock-on.
func (all notes) String() string {
	var lines []string
	for _, line := range all {
		words := []string{urns.Name(line.URN), line.Path, strings.TrimSuffix(string(line.Cause)+"/"+line.Detail, "/"), string(line.Effect)}
		if line.Role == note.RoleKnockOn {
			words = append(words, "<"+strings.Trim(urns.Name(line.CausedByURN)+"."+line.CausedBy, "."))
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "; ")
}

// cases has, by reason, a run and its notes.
type cases map[string]struct {
	run  run
	want string
}

func (all cases) check(t *testing.T) {
	t.Helper()
	for reason, c := range all {
		if got := c.run.explain(t).String(); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", reason, got, c.want)
		}
	}
}
