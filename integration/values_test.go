package integration

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/output/report"
)

const (
	readsLimits   = "only a document's limits are compared"
	copiesSecrets = "secrets are copied to unmarked properties"
	readsACopy    = "a refresh reads a copy of a secret"
	readsKeys     = "a refresh reads secrets as a map's keys"
	// indentedCopy is as YAML spells it.
	indentedCopy = `key:\n  ` + marker + `-first\n  ` + marker + `-second`
)

func sameLimits(stored, wanted string) bool {
	var documents [2]struct{ Limits struct{ Burst, Rate int } }
	return yaml.Unmarshal([]byte(stored), &documents[0]) == nil && yaml.Unmarshal([]byte(wanted), &documents[1]) == nil && reflect.DeepEqual(documents[0], documents[1])
}

var valueCases = []labCase{
	{name: readsLimits, thing: thing{
		fields: fields{"policy": with(text(), suppressing(sameLimits))}, stores: values{"policy": `{"etag":"x","limits":{"burst":5,"rate":1}}`},
	}},
	{name: readsACopy, thing: thing{fields: fields{"note": text(), "key": text()}, reads: values{"note": strings.ReplaceAll(indentedCopy, `\n`, "\n")}}},
	{name: readsKeys, thing: thing{
		fields: fields{"key": text(), "labels": stringMap()},
		reads:  values{"labels": values{"plain": "x", "owner": "x", marker + "-token": "x", "by/" + marker + "-key": "x"}},
	}},
	{name: copiesSecrets, thing: thing{
		fields: fields{
			"open": text(), "marked": text(), "document": text(), "url": text(), "header": text(), "setting": text(), "labels": stringMap(), "script": text(),
			"password": with(text(), func(s *schema.Schema) { s.Sensitive = true }), "echo": text(),
		},
		info: resourceInfo(overrides{"script": {Asset: &tfbridge.AssetTranslation{Kind: tfbridge.FileAsset}}}),
		stores: values{
			"open": "stored", "url": "https://user:" + marker + "-a@host", "setting": "token=" + marker + "-token", "echo": marker + "-password",
			"header": "Basic " + base64.StdEncoding.EncodeToString([]byte(marker+"-a")),
		},
		customize: func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
			// Only the command's copy is this talkative, as Pulumi would show what its own says.
			if said := fmt.Sprint(d.Get("marked")); os.Getenv("PULUMI_TF_DEBUG_GRPC") != "" {
				tflog.Warn(ctx, said)
				fmt.Println(said)
				fmt.Fprintln(os.Stderr, said)
				touch(gateFile("talked"))
				return os.WriteFile(filepath.Join(os.TempDir(), "scratch"), []byte(said), 0o600)
			}
			return nil
		},
	}},
}

// shownValues has, for each note, its path, cause and values.
func shownValues(lines string) (shown []string) {
	for text := range strings.Lines(lines) {
		line := must(report.Parse([]byte(text)))
		shown = append(shown, fmt.Sprint(line.Path, " ", line.Cause, " ", string(must(json.Marshal(line.Values)))))
	}
	return shown
}

func TestValuesNamesTheKeysThatTheProviderCaresAbout(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: readsLimits, Kind: sdkKind, Bare: true})
	stack.declare(`policy: "limits: {burst: 9, rate: 1}\ncomment: a"`, "")
	stack.run("up")
	want := `policy state-differs {"inner_paths":["limits.burst"],"program_value":"limits: {burst: 9, rate: 1}\ncomment: a",` +
		`"state_value":"{\"etag\":\"x\",\"limits\":{\"burst\":5,\"rate\":1}}"}`
	for _, l := range []launch{{Case: readsLimits, Kind: sdkKind}, {Case: readsLimits, Kind: sdkKind, Bare: true}} {
		stack.Env = append(stack.Env, l.variable())
		if got := shownValues(stack.explainWith([]string{"--format=json", "--values"}, "preview").notes); !slices.Equal(got, []string{want}) {
			t.Errorf("%+v: %s", l, got)
		}
	}
	if text := stack.explainWith([]string{"--values"}, "preview").notes; !strings.Contains(text, "limits.burst: 9 in your program, 5 in state") || strings.Contains(text, "--values") {
		t.Error(text)
	}
	if text := stack.explainAs("text", "preview").notes; strings.Contains(text, "burst") || !strings.Contains(text, "--values") {
		t.Errorf("without the flag:\n%s", text)
	}
}

func TestAKeyThatTheProviderDropsIsNamed(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: readsLimits, Kind: sdkKind, Bare: true})
	stack.declare(`policy: '{"limits":{"burst":5,"rate":1}}'`, "")
	stack.run("up")
	for program, want := range map[string][]string{
		`{"limits":{"burst":5,"rate":1,"rait":2}}`: {`policy diff-suppressed {"inner_paths":["limits.rait"]`},
		`{"limits":{"burst":6,"rate":1,"rait":2}}`: {`policy input-changed {"inner_paths":["limits.burst"]`, `policy diff-suppressed {"inner_paths":["limits.rait"]`},
		`{"limits":{"burst":6,"rate":2}}`:          {`policy input-changed {"inner_paths":["limits.burst","limits.rate"]`},
	} {
		stack.declare("policy: '"+program+"'", "")
		if got := shownValues(stack.explainWith([]string{"--format=json", "--values"}, "preview").notes); !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%s: %s", program, got)
		}
	}
}

// filesUnder is the text of every file below a folder.
func filesUnder(folder string) (text string) {
	must(0, filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text += name + "\n" + string(must(os.ReadFile(name)))
		}
		return err
	}))
	return text
}

func TestNoSecretIsInValuesSpansOrWhatARestartedProviderLeaves(t *testing.T) {
	t.Parallel()
	d, r := newDeployment(t, launch{Case: copiesSecrets, Kind: sdkKind, Bare: true}), newReceiver(t)
	declare := func(edition string) {
		d.declare(strings.NewReplacer("M", marker, "E", edition).Replace(`open: wanted, marked: {'fn::secret': M-E}, document: {'fn::secret': '{"M-key":"E"}'}, `+
			`url: u, header: h, setting: s, echo: e, password: M-password, labels: {'fn::secret': {M-E: x}}, script: {'fn::stringAsset': M-script-E}`), "")
	}
	must(d.Command("pulumi", "config", "set", "--secret", "lab:token", marker+"-token").Output())
	declare("a")
	d.run("up")
	declare("b")
	d.Env = append(d.Env, r.env()...)
	written, logs := map[string]string{}, t.TempDir()
	d.whenRestarted(`[ -z "$TF_LOG_PATH" ] || echo ` + marker + ` >"$TF_LOG_PATH"`)
	d.Env = append(d.Env, "TF_LOG_PATH="+filepath.Join(logs, "terraform"))
	for _, format := range []string{"json", "text", "markdown"} {
		for _, operation := range []string{"preview", "preview --refresh"} {
			d.output = transcript{}
			d.start("exec $RUN --values --all --output notes --format " + format + " -- pulumi " + operation + " --non-interactive --suppress-outputs")
			if status := d.wait(); status != 0 {
				t.Fatalf("exit status %d:\n%s", status, &d.output)
			}
			_, afterPulumi, _ := strings.Cut(d.output.String(), "Resources:")
			written["output"] += afterPulumi
			written[format] += string(must(os.ReadFile(filepath.Join(d.Dir, "notes"))))
		}
	}
	for _, flags := range [][]string{nil, {"--values"}} {
		written["a terminal"] += d.atATerminal(nil, append(flags, "--all", "--", "pulumi", "preview", "--refresh")...)
	}
	if screen := written["a terminal"]; !strings.Contains(screen, `"wanted" in your program`) || !strings.Contains(screen, "marked: [secret]") {
		t.Errorf("the terminal has no values:\n%s", screen)
	}
	_, written["spans"] = r.take()
	written["files"] = "left: " + filesUnder(logs)
	for _, left := range must(filepath.Glob(d.temporary + "/*")) {
		// The bridge in Pulumi's own copy of the provider leaves its assets there.
		if !strings.HasPrefix(filepath.Base(left), "pulumi-asset") {
			written["files"] += filesUnder(left)
		}
	}
	for where, text := range written {
		if found := leaks(text); len(found) > 0 || text == "" {
			t.Errorf("%s has %v:\n%.6000s", where, found, text)
		}
	}
	shown := strings.Join(shownValues(written["json"]), "\n")
	for _, want := range []string{
		`open state-differs {"program_value":"wanted","state_value":"stored"}`, "marked input-changed null", "document input-changed null", "labels input-changed null",
		"url state-differs null", "header state-differs null", "setting state-differs null", "echo state-differs null", "script input-changed null",
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("no note has %s:\n%s", want, shown)
		}
	}
	if strings.Contains(written["spans"], "wanted") || !strings.Contains(written["spans"], "state-differs") || !exists(filepath.Join(d.gate, "talked")) {
		t.Error("a span has a value, or no note, or the provider was not asked")
	}
}

// A refresh has no registrations, and a clean resource no note, so only the events say what is secret.
func TestARefreshShowsNoCopyOfAnotherResourcesSecret(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: readsACopy, Kind: sdkKind, Bare: true})
	stack.declareAll(`holder: {THING, properties: {note: "`+indentedCopy+`", key: {'fn::secret': "`+marker+`-first\n`+marker+`-second"}}}`, "copier: {THING, properties: {note: a}}")
	stack.run("up")
	got := stack.explainWith([]string{"--format=json", "--values"}, "refresh", "--preview-only").notes
	if !slices.Equal(shownValues(got), []string{"note drift null"}) {
		t.Error(got)
	}
}

func TestAKeyThatHoldsASecretIsNotPrinted(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: readsKeys, Kind: sdkKind, Bare: true})
	must(stack.Command("pulumi", "config", "set", "--secret", "lab:token", marker+"-token").Output())
	stack.declareAll(`holder: {THING, properties: {key: {'fn::secret': `+marker+`-key}, labels: {plain: x}}}`, "other: {THING, properties: {labels: {plain: x}}}")
	stack.run("up")
	for _, format := range []string{"text", "json"} {
		got := stack.explainAs(format, "preview", "--refresh").notes
		if len(leaks(got)) > 0 || !strings.Contains(got, "owner") {
			t.Error(got)
		}
	}
}

func TestWithoutEventsNoValueIsShown(t *testing.T) {
	t.Parallel()
	d := respellingDeployment(t)
	d.start("exec $RUN --values -- sh -c '" + previewCommand + " --event-log its-own >/dev/null'")
	if status, output := d.wait(), d.output.String(); status != 0 || strings.Contains(output, "Tcp") || !strings.Contains(output, "No values are shown") {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}
