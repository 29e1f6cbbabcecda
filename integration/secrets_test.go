package integration

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const (
	marker        = "CANARY"
	markerNumber  = "8675309"
	markedSecrets = "every carrier holds a marker"
)

// secretThing has the marker in its defaults, state, ID, private state, StateFunc, validation and errors.
var secretThing = thing{
	fields: fields{
		"note": text(), "policy": text(), "port": optional(schema.TypeInt), "labels": stringMap(),
		"vault":      with(stringMap(), func(s *schema.Schema) { s.Sensitive = true }),
		"rule":       blocksIn(schema.TypeSet, fields{"name": with(text(), forceNew)}),
		"fallback":   with(text(), defaulting(marker+"-schema")),
		"from_env":   text(),
		"from_token": text(),
		"script":     text(),
		"digest":     with(text(), func(s *schema.Schema) { s.StateFunc = func(v any) string { return v.(string) + "-hashed" } }),
		"issued":     with(text(), output),
	},
	info: tfbridge.ResourceInfo{
		Fields: overrides{
			"from_env":   {Default: &tfbridge.DefaultInfo{EnvVars: []string{"LAB_SECRET"}}},
			"from_token": {Default: &tfbridge.DefaultInfo{Config: "token"}},
			"script":     {Asset: &tfbridge.AssetTranslation{Kind: tfbridge.FileAsset}},
		},
		ComputeID: func(context.Context, pulumi.PropertyMap) (pulumi.ID, error) { return marker + "-id", nil },
	},
	stores: values{"policy": `{"` + marker + `-key":1,"b":2}`, "issued": marker + "-output"},
	reads:  values{"note": marker + "-drift", "vault": values{marker + "-read": marker}},
	customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if d.Get("note") == marker+"-fail" {
			return errors.New("recoverCtyValue failed: Cannot reconcile map map[" + marker + ":" + marker + "] to cty.String")
		}
		return nil
	},
}

func secretProgram(edition string) string {
	return strings.NewReplacer("M", marker, "E", edition).Replace(
		`note: M-E, policy: '{"b":2,"M-key":1}', vault: {M-E: M}, rules: [{name: M-E}], digest: M-E, script: {'fn::stringAsset': M-E}, labels: {plain: M-E}, port: ` + markerNumber)
}

// leaks returns the markers that text holds, in any case or as base64.
func leaks(text string) []string {
	return slices.DeleteFunc([]string{marker, strings.ToLower(marker), markerNumber, base64.StdEncoding.EncodeToString([]byte(marker))},
		func(needle string) bool { return !strings.Contains(text, needle) })
}

func TestNoMarkerIsInAnythingWeWrite(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	stack := newLabStack(t, launch{Case: markedSecrets, Kind: muxedKind}, append(r.env(), "PULUMI_DIFF_EXPLAIN=all,prove", "LAB_SECRET="+marker+"-1")...)
	written := map[string]string{}
	var causes []string
	record := func(arguments ...string) {
		result := must(stack.Run(arguments...))
		_, spans := r.take()
		written["spans"] += spans
		written["report"] += result.Report
		written["warnings"] += strings.Join(result.Warnings, "\n")
		// What a provider prints to stderr is an info event.
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(stack.Dir, "events.jsonl"))))) {
			if strings.Contains(line, `"severity":"info`) {
				written["stderr"] += line
			}
		}
		for _, note := range result.Notes {
			causes = append(causes, string(note.Cause))
		}
	}
	setToken := func(token string) { must(stack.Command("pulumi", "config", "set", "lab:token", token).Output()) }
	setToken(marker + "-1")
	stack.declare(secretProgram("1"), "")
	record("up")
	setToken(marker + "-2")
	stack.Env = append(stack.Env, "LAB_SECRET="+marker+"-2")
	stack.declare(secretProgram("2")+".5", "")
	record("preview")
	record("preview", "--refresh")
	record("import", labToken, "imported", marker+"-import", "--generate-code=false", "--protect=false")
	stack.declare(secretProgram("fail"), "")
	record("preview")

	// The command, without the wrap. It also sees a map that only the program marks secret.
	stack.Env = append(stack.Env, launch{Case: markedSecrets, Kind: muxedKind, Bare: true}.variable())
	stack.declare(strings.Replace(secretProgram("3"), "{plain: "+marker+"-3}", "{'fn::secret': {plain: x, "+marker+"-key: x}}", 1), "")
	for _, format := range []string{"text", "json", "markdown"} {
		written["command as "+format] = stack.explainAs(format, "preview", "--refresh").notes
	}

	for _, cause := range []string{"input-changed", "default-kept", "state-normalized", "conversion-changed", "conversion-failed", "drift", "provider-config-changed", "apply-inconsistent"} {
		if !slices.Contains(causes, cause) {
			t.Errorf("no %s note was made, so its wording went untested", cause)
		}
	}
	for where, text := range written {
		if found := leaks(text); len(found) > 0 || text == "" {
			t.Errorf("%s has %v:\n%.3000s", where, found, text)
		}
	}
}

// An ordinary map's keys are printed, as Pulumi prints them. That is a way to put a leak in, and see it found.
func TestTheSearchForMarkersFindsALeak(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind}, r.env()...)
	stack.declare("labels: {a: b}", "")
	stack.run("up")
	stack.declare("labels: {a: b, "+marker+": c}", "")
	result := stack.run("preview")
	_, spans := r.take()
	for _, text := range []string{spans, result.Report, strings.Join(result.Warnings, ""), stack.explainAs("markdown", "preview").notes} {
		if len(leaks(text)) == 0 {
			t.Errorf("the leak was not found in:\n%s", text)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = "<{%x%}>\\e[2J\\n`|<b>@all"
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind})
	declare := func(labels string) {
		must(0, stack.SetProgram("resources:\n  thing: {type: '"+labToken+"', name: \"`|<b>@all\", properties: {labels: {"+labels+"}}}\n"))
	}
	declare("a: b")
	stack.run("up")
	declare(`a: b, "` + hostile + `": c`)
	result := stack.run("preview", "--color=always")
	if warning := strings.Join(result.Warnings, ""); !strings.Contains(warning, `<{\%x%}>\x1b[2J\n`) || strings.Contains(result.Output, "\x1b[2J") {
		t.Errorf("%q", result.Output)
	}
	if text := stack.explainAs("text", "preview").notes; strings.Contains(text, "\x1b") || !strings.Contains(text, `\x1b[2J\n`) {
		t.Errorf("%q", text)
	}
	if markdown := stack.explainAs("markdown", "preview").notes; !strings.Contains(markdown, "`` `|<b>@all ``") {
		t.Errorf("%q", markdown)
	}
}
