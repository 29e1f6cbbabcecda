package source_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/source"
	"github.com/diffexplain/diffexplain/internal/testkit/programs"
)

// interpolated reads a text as Pulumi YAML does, where the only variable is "shared".
var interpolated = strings.NewReplacer("$$", "$", "${shared}", "from a variable", "${", "<an expression>")

func runYAML(text string) (map[string]programs.Declared, error) {
	var program struct {
		Resources map[string]struct{ Properties, Options map[string]any }
	}
	if err := yaml.Unmarshal([]byte(text), &program); err != nil {
		return nil, err
	}
	declared := map[string]programs.Declared{}
	for name, resource := range program.Resources {
		encoded, err := json.Marshal(programs.Declared{Inputs: resource.Properties, Options: resource.Options})
		var d programs.Declared
		if err := errors.Join(err, json.Unmarshal([]byte(interpolated.Replace(string(encoded))), &d)); err != nil {
			return nil, err
		}
		declared[name] = d
	}
	return declared, nil
}

func TestRandomEditsToYAML(t *testing.T) {
	for seed := range uint64(400) {
		if err := programs.NewTrial(programs.YAML, seed, 3).Check(t.Context(), "", runYAML); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func editYAML(t testing.TB, text string, change source.Change) (string, error) {
	request := source.Request{Target: source.TargetOf("web", "cloud:index:Thing"), Changes: []source.Change{change}}
	edits, outcomes, err := source.Edit(t.Context(), source.EditorFor("Pulumi.yaml"), "Pulumi.yaml", text, []source.Request{request})
	if err != nil {
		return "", err
	}
	edited, err := udiff.Apply(text, edits)
	return edited, errors.Join(err, outcomes[0].Refusal)
}

func step(path string, old, fresh any) source.Change {
	return source.Change{Steps: []source.Step{{Path: evidence.ParsePath(path), Old: old, New: fresh}}}
}

const head = "resources:\n  web:\n    type: cloud:Thing\n"

func TestYAMLIsWrittenAsAPersonWould(t *testing.T) {
	ignoring := source.Change{Options: source.Options{IgnoreChanges: []string{`tags["a.b"]`}}}
	for name, c := range map[string]struct {
		change        source.Change
		before, after string
	}{
		"plain":          {step("zone", "a", "A"), "    properties:\n      zone: a  # why\n", "    properties:\n      zone: A  # why\n"},
		"quoted":         {step("zone", "a", "it's"), "    properties: {zone: 'a'}\n", "    properties: {zone: 'it''s'}\n"},
		"not a boolean":  {step("zone", "a", "true"), "    properties: {zone: a}\n", "    properties: {zone: \"true\"}\n"},
		"interpolation":  {step("zone", "a", "${x}"), "    properties: {zone: a}\n", "    properties: {zone: \"$${x}\"}\n"},
		"a literal":      {step("doc", "a\n", "b\n c\n"), "    properties:\n      doc: |\n        a\n", "    properties:\n      doc: |\n        b\n         c\n"},
		"the last field": {step("zone", "a", nil), "    properties:\n      zone: a\n", "    properties: {}\n"},
		"new options":    {ignoring, "", "    options:\n      ignoreChanges:\n        - \"tags[\\\"a.b\\\"]\"\n"},
		"more options":   {ignoring, "    options: {ignoreChanges: ['size']}\n", "    options: {ignoreChanges: ['size', 'tags[\"a.b\"]']}\n"},
		"an old parent": {
			source.Change{Options: source.Options{Alias: &note.AliasParts{Parent: "urn:pulumi:dev::app::cloud:index:Group::net"}}},
			"  net:\n    type: cloud:Group\n", "    options:\n      aliases:\n        - parent: \"${net}\"\n  net:\n    type: cloud:Group\n",
		},
	} {
		if got, err := editYAML(t, head+c.before, c.change); err != nil || got != head+c.after {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(head+c.after, got))
		}
	}
}

func TestYAMLIsLeftAlone(t *testing.T) {
	for properties, reason := range map[string]string{
		"{zone: '${z}'}":               "computed",
		"{zone: {fn::secret: a}}":      "computed",
		"{zone: &z a, other: *z}":      "computed",
		"&all {zone: a}":               "computed",
		"{<<: {zone: a}}":              "computed",
		"{zone: b}":                    "does not have the value",
		"{zone: a":                     "does not parse, near line",
		"{zone: a} # caf\xe9":          "not saved as UTF-8",
		"{zone: a}\r    options: {}\r": "line break other than",
	} {
		if _, err := editYAML(t, head+"    properties: "+properties+"\n", step("zone", "a", "A")); !strings.Contains(fmt.Sprint(err), reason) {
			t.Errorf("%s: %v", properties, err)
		}
	}
}

// FuzzYAML accepts a refusal. An edit must change the one value, as the library reads the whole document.
func FuzzYAML(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(strings.Replace(programs.NewTrial(programs.YAML, seed, 2).Text, "r0:", "web:", 1), "diskSize", "a")
	}
	for _, properties := range []string{"{zone: a, b: [c]}", "\n      zone: >-\n        a\n        b\n      ? c\n      : d", "\n      zone: |+\n       a\n\n  x: &y [*y]"} {
		f.Add(head+"    properties: "+properties+"\n", "zone", "")
		f.Add(head+"    properties: "+properties+"\n", "zone", "b\nc\n")
	}
	f.Fuzz(func(t *testing.T, text, key, value string) {
		var want, got map[string]any
		if yaml.Unmarshal([]byte(text), &want) != nil || strings.Contains(key+value, "$") || strings.ToValidUTF8(key+value, "") != key+value {
			return
		}
		properties := want
		for _, name := range []string{"resources", "web", "properties"} {
			properties, _ = properties[name].(map[string]any)
		}
		if properties == nil {
			return
		}
		edit := source.Step{Path: evidence.Path{evidence.Key(key)}, Old: properties[key]}
		delete(properties, key)
		if value != "" {
			edit.New, properties[key] = value, value
		}
		if edit.Old == nil && edit.New == nil {
			return
		}
		edited, err := editYAML(t, text, source.Change{Steps: []source.Step{edit}})
		if err != nil {
			return
		}
		// NaN is not equal to itself, so the printed forms are compared too.
		if err := yaml.Unmarshal([]byte(edited), &got); err != nil || (!reflect.DeepEqual(want, got) && fmt.Sprintf("%#v", want) != fmt.Sprintf("%#v", got)) {
			t.Errorf("%v:\n%s", err, edited)
		}
	})
}
