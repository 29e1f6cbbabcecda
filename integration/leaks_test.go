package integration

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
)

// These tests hold secrets that once got out. Their expectations are model-labelled.

const (
	tellsItsEndpoint = "Configure tells where it connects"
	nativeMapping    = "a native provider with a mapping"
	copiesToOutput   = "a refresh finds a new secret in an output"
	endpointVariable = "LAB_ENDPOINT"
)

func tellEndpoint() error {
	file := must(os.OpenFile(gateFile("configured"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	_, err := file.WriteString(os.Getenv(endpointVariable))
	return err
}

var leakCases = []labCase{
	{name: tellsItsEndpoint, thing: thing{fields: noteAndZone.fields, configuring: tellEndpoint}},
	{name: nativeMapping, thing: thing{fields: noteAndZone.fields, configuring: tellEndpoint, mapsNamesOnly: true}},
	{name: copiesToOutput, thing: thing{
		fields: fields{"password": text(), "note": text(), "rendered": with(text(), output), "url": with(text(), computed)},
		stores: values{"rendered": "first", "url": "first"}, reads: values{"rendered": marker, "url": marker, "note": "drifted"},
	}},
}

// endpointsUnder deploys a thing, makes an edit that replaces it, and returns the endpoint of each Configure that a shell line brings about.
func endpointsUnder(t *testing.T, l launch, line string) (endpoints, output string) {
	d := newDeployment(t, l)
	d.declare("note: a, zone: a", "")
	d.run("up")
	d.declare("note: a, zone: b", "")
	script(filepath.Join(d.Dir, "shim", "pulumi"), endpointVariable+"=A exec "+d.Command("pulumi").Path+` "$@"`)
	d.start("export " + endpointVariable + "=B; " + line)
	if status := d.wait(); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &d.output)
	}
	return string(must(os.ReadFile(filepath.Join(d.gate, "configured")))), d.output.String()
}

func TestAProviderIsConfiguredOnlyWithPulumisEnvironment(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"$RUN -- env " + endpointVariable + "=A " + previewCommand:                  "A",
		"$RUN -- sh -c 'export " + endpointVariable + "=A; " + previewCommand + "'": "A",
		"PATH=$PWD/shim:$PATH $RUN -- " + previewCommand:                            "A",
		"$RUN --prove -- env " + endpointVariable + "=A " + previewCommand:          "AB",
		"$RUN -- " + previewCommand:                                                 "BB",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			endpoints, output := endpointsUnder(t, launch{Case: tellsItsEndpoint, Kind: sdkKind, Bare: true}, line)
			if isLeftOut := want == "A"; endpoints != want || strings.Contains(output, "--prove") != isLeftOut {
				t.Errorf("it was configured for %q:\n%s", endpoints, output)
			}
		})
	}
}

func TestANativeProviderWithAMappingIsNotConfigured(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{"": "B", "--prove": "BB"} {
		endpoints, output := endpointsUnder(t, launch{Case: nativeMapping, Kind: plainKind, Bare: true}, "$RUN "+flag+" -- "+previewCommand)
		if endpoints != want {
			t.Errorf("with %q it was configured for %q:\n%s", flag, endpoints, output)
		}
	}
}

func TestTheWrapPrintsMapKeysOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for _, k := range []kind{sdkKind, plainKind} {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			r := newReceiver(t)
			stack := newLabStack(t, launch{Case: plainLabels, Kind: k}, r.env()...)
			stack.declare("note: a, labels: {fn::secret: {"+marker+": a}}", "")
			stack.run("up")
			stack.declare("note: b, labels: {fn::secret: {"+marker+": b}}", "")
			for mode, showsKeys := range map[string]bool{"1": false, "all,prove": false, "keys": true} {
				r.take()
				stack.Env = append(stack.Env, "PULUMI_DIFF_EXPLAIN="+mode)
				result := stack.run("preview")
				spans, _ := r.take()
				for place, text := range map[string]string{"warning": strings.Join(result.Warnings, ""), "report": result.Report, "span": spans["Diff"][0].String()} {
					if !strings.Contains(text, "labels") || strings.Contains(text, marker) != showsKeys {
						t.Errorf("with the mode %s, the %s has:\n%s", mode, place, text)
					}
				}
			}
		})
	}
}

// shownValues returns the values that --values shows, by "resource.path".
func (s labStack) shownValues(arguments ...string) map[string]string {
	shown := map[string]string{}
	for _, line := range s.expectStatus(0, runPreview([]string{"--values", "--all"}, arguments...)...).lines {
		if line.Values != nil {
			shown[line.URN[strings.LastIndex(line.URN, ":")+1:]+"."+line.Path] = string(line.ProgramValue) + string(line.StateValue)
		}
	}
	return shown
}

func (s labStack) expectValuesOnlyFor(want []string, arguments ...string) {
	s.t.Helper()
	shown := s.shownValues(arguments...)
	for _, place := range want {
		if shown[place] == "" {
			s.t.Errorf("%s has no values", place)
		}
	}
	for place, text := range shown {
		if !slices.Contains(want, place) {
			s.t.Errorf("%s shows %s", place, text)
		}
	}
}

func TestValuesShowsNoPartOfASecret(t *testing.T) {
	t.Parallel()
	secrets := map[string]string{
		"url": "postgres://app:Zq7x@db", "env": `HOST=db\nTOKEN=k9!v#2w\n`, "yaml": `db:\n  key: m4-t8_r\n`, "marks": `a<b&c 'd'$e`,
	}
	copies := map[string]string{
		"url": "password=Zq7x", "env": "--token k9!v#2w", "yaml": "m4-t8_r@host", "percent": "a%3cb%26c%20%27d%27%24e",
		"xml": "<p>a&lt;b&amp;c &apos;d&apos;$e</p>", "shell": `a\\<b\\&c\\ \\'d\\'\\$e`, "plain": "silver",
	}
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind, Bare: true})
	declare := func(isEdited bool) {
		var resources []string
		for name, secret := range secrets {
			resources = append(resources, name+`Secret: {THING, properties: {note: {fn::secret: "`+secret+`"}}}`)
		}
		for name, copied := range copies {
			if isEdited {
				copied = "gold"
			}
			resources = append(resources, name+`: {THING, properties: {note: "`+copied+`"}}`)
		}
		stack.declareAll(resources...)
	}
	declare(false)
	stack.run("up")
	declare(true)
	stack.expectValuesOnlyFor([]string{"plain.note"})
}

func TestValuesShowsNoSecretOfAResourceThatIsDeleted(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind, Bare: true})
	const withSecret, withoutSecret = "a: {THING, properties: {note: {fn::secret: " + marker + "}}}", "b: {THING}"
	stack.declareAll(withSecret, withoutSecret, "copy: {THING, properties: {note: "+marker+", labels: {tier: silver}}}")
	stack.run("up")
	const edited = "copy: {THING, properties: {note: none, labels: {tier: gold}}}"
	stack.declareAll(withoutSecret, edited)
	stack.expectValuesOnlyFor(nil)
	stack.declareAll(withSecret, edited)
	stack.expectValuesOnlyFor([]string{"copy.labels.tier"})
}

func TestValuesShowsNoOutput(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: copiesToOutput, Kind: sdkKind, Bare: true})
	stack.declare("note: a, password: {fn::secret: before-rotation}", "")
	stack.run("up")
	stack.expectValuesOnlyFor([]string{"thing.note"}, "--refresh")
}

func TestValuesShowsNothingUnderHideDiffs(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind, Bare: true})
	stack.declare("note: a, labels: {tier: silver}", "")
	stack.run("up")
	stack.declare("note: b, labels: {tier: gold}", "hideDiffs: [labels]")
	stack.expectValuesOnlyFor([]string{"thing.note"})
	if notes, _ := stack.explain("preview"); len(notes) != 2 {
		t.Errorf("the notes themselves are hidden:\n%s", explain.Warning(notes))
	}
}
