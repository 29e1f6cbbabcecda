package driver_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/history"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

const thing = "urn:pulumi:dev::app::cloud:index:Thing::thing"

// previewOf is the log of a preview that changes the thing's size from 1 to 2. handoff comes before the Diff's answer.
func previewOf(handoff string) string {
	const about, run = `"urn":"` + thing + `"`, `{"method":"/pulumirpc.LanguageRuntime/Run","request":{"project":"app","stack":"dev","dryRun":true},`
	return run + `"progress":"request_started"}` + handoff + `
		{"method":"/pulumirpc.ResourceProvider/Check","request":{` + about + `,"olds":{"size":1},"news":{"size":2}},"response":{"inputs":{"size":2}}}
		{"method":"/pulumirpc.ResourceProvider/Diff","request":{` + about + `,"id":"i","olds":{"size":1},"oldInputs":{"size":1},"news":{"size":2}},
			"response":{"changes":"DIFF_SOME","diffs":["size"]}}
		{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"custom":true,"object":{"size":2}},"response":{` + about + `,"id":"i"}}` +
		run + `"response":{}}`
}

// handoffOfAnEdit is what a wrap, which has no history, makes of that preview.
func handoffOfAnEdit(format int) string {
	f := finding.New(provider.InputChanged, note.EffectUpdate, finding.Say("From the wrap."), finding.Say("Or not.").WithCode(finding.MayBeNoEdit))
	f.Subject = finding.Subject{URN: thing, RPC: "Diff", Operation: note.OperationUpdate, Evidence: note.EvidencePlan}
	f.Path, f.Recurs = evidence.ParsePath("size"), note.RecursUnknown
	text, _ := json.Marshal(finding.Handoff{Format: format, URN: thing, TFType: "cloud_thing", Finding: f})
	return string(text)
}

// pastOperation is an entry in the stack's history, with the size that it recorded.
type pastOperation struct {
	kind string
	size int
}

func backendWith(t *testing.T, past []pastOperation) history.Backend {
	t.Helper()
	root := t.TempDir()
	files := map[string]string{}
	for i, operation := range past {
		state := fmt.Sprintf(`{"version":3,"checkpoint":{"latest":{"resources":[{"urn":%q,"id":"i","custom":true,"inputs":{"size":%d},"outputs":{"size":1}}]}}}`, thing, operation.size)
		name := fmt.Sprint("history/app/dev/dev-", i+1)
		files[name+".history.json"] = fmt.Sprintf(`{"kind":%q,"result":"succeeded","startTime":%d}`, operation.kind, i+1)
		files[name+".checkpoint.json"], files["stacks/app/dev.json"] = state, state
	}
	for name, text := range files {
		file := filepath.Join(root, ".pulumi", name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return history.Folder("file://"+root, root, "app", "dev")
}

func explainLive(t *testing.T, log string, options driver.Options, past ...pastOperation) *driver.Result {
	t.Helper()
	backend := backendWith(t, past)
	options.Live = &driver.Live{Providers: asking.New(t.Context(), asking.Options{}), Past: record.Past{
		IsOneCommand: true, Start: time.Now(), Backend: func(record.Site) history.Backend { return backend }, Waiting: func() func() { return func() {} },
	}}
	d := driver.New(options)
	if err := d.ReadLog(t.Context(), strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	result := d.Explain(t.Context())
	if result.Err != nil || len(result.Lines) != 1 {
		t.Fatalf("%+v", result)
	}
	return result
}

func TestTheHistoryDecidesWhetherAWrapsFindingStands(t *testing.T) {
	for reason, c := range map[string]struct {
		format int
		past   []pastOperation
		want   string
	}{
		"no history":                    {finding.HandoffFormat, nil, "input-changed plan unknown"},
		"an up recorded the old size":   {finding.HandoffFormat, []pastOperation{{"update", 1}}, "input-changed plan no"},
		"a refresh recorded it":         {finding.HandoffFormat, []pastOperation{{"update", 2}, {"refresh", 1}}, "state-differs wire"},
		"the wrap is of another format": {finding.HandoffFormat + 1, []pastOperation{{"update", 1}}, "input-changed wire no"},
	} {
		line := explainLive(t, previewOf(handoffOfAnEdit(c.format)), driver.Options{}, c.past...).Lines[0]
		if got := fmt.Sprint(line.Cause, " ", line.Evidence, " ", line.Recurs); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", reason, got, c.want)
		}
	}
}

func TestOnlyCallsThatNoWrapHasTracedBecomeSpans(t *testing.T) {
	if traces := explainLive(t, previewOf(handoffOfAnEdit(finding.HandoffFormat)), driver.Options{Traces: true, Values: true}).Traces; len(traces) > 0 {
		t.Errorf("a wrapped provider's calls are traced again: %+v", traces[0])
	}
	traces := explainLive(t, previewOf(""), driver.Options{Traces: true}).Traces
	if len(traces) != 1 || traces[0].Provider != "cloud" || len(traces[0].Calls) != 2 {
		t.Fatalf("%+v", traces)
	}
	if check, diff := traces[0].Calls[0], traces[0].Calls[1]; len(check.Notes) != 0 || len(diff.Notes) != 1 {
		t.Errorf("the note is not on the Diff: %+v, %+v", check, diff)
	}
}
