package repro

import (
	"bytes"
	_ "embed"
	"reflect"
	"strings"
	"text/template"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/source"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

//go:embed issue.md.tmpl
var issueTemplate string

// fenced makes a code block that no text can end.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSpace(text) + "\n" + fence
}

// issue is worded from the provider's answer to the last example, and so knows nothing of the user's.
func (m *maker) issue() []byte {
	f := m.find(m.answer, m.target)
	// Only the example's own keys are printed, as the plan may add others.
	view := &secrets.View{Marks: &secrets.Marks{}, Schema: m.Schema, Doubt: true}
	for _, b := range m.now.bags() {
		view.Show(new(evidence.Decoder).Decode(wire(b)))
	}
	n := finding.Publish([]*finding.Finding{f}, finding.Audience{Secrets: func(string) *secrets.View { return view }})[0].Note
	// The author has no use for the user's workarounds.
	n.Fix, n.Fixes, n.ProviderFix, n.Source = "", nil, "", m.Note.Source

	title, symptom := wordsFor(n)
	fields := map[string]any{
		"Title":   render.CodeSpan(m.token()) + ": " + render.CodeSpan(m.target.place) + " " + title,
		"Symptom": symptom, "Note": explain.Warning([]note.Note{n}), "Advice": m.Note.ProviderFix,
		"Versions": m.Versions, "Name": ResourceName, "Program": m.programOf(m.now.program),
		"Assertion": "AssertReplayClean", "BlamesState": finding.DefinitionOf(m.cause()).Is(finding.BlamesState), "Fails": n.Effect == note.EffectError,
	}
	if f.Cause != m.cause() {
		fields["RealCause"] = m.cause()
	}
	if len(m.report.RealValues) > 0 {
		fields["RealValues"] = render.CodeSpan(strings.Join(m.report.RealValues, ", "))
	}
	if m.now.state != nil {
		fields["State"] = asYAML(withoutReserved(m.now.state, nil))
		if before := lifecycle.WithoutDefaults(wire(m.now.old)).AsMap(); !reflect.DeepEqual(before, m.now.program) {
			fields["Before"] = m.programOf(before)
		}
	}
	if n.Effect == note.EffectNone {
		fields["Assertion"] = "AssertReplayEditSeen"
	}
	var text bytes.Buffer
	_ = template.Must(template.New("").Funcs(template.FuncMap{"fenced": fenced}).Parse(issueTemplate)).Execute(&text, fields) // Its tests run every branch.
	return text.Bytes()
}

func wordsFor(n note.Note) (title, symptom string) {
	switch n.Effect {
	case note.EffectNone:
		return "ignores an edit", "The preview does not show the edit, and `pulumi up` does not apply it."
	case note.EffectError:
		return "makes the provider fail", "The preview fails."
	case note.EffectReplace:
		return "causes a replacement that was not asked for", "The preview replaces the resource."
	default:
		return "causes an update that was not asked for", "The preview updates the resource."
	}
}

func (m *maker) programOf(properties bag) string {
	declared := struct {
		Type       string
		Properties any `yaml:",omitempty"`
		Options    bag `yaml:",omitempty"`
	}{Type: m.token(), Properties: withoutReserved(properties, source.EscapeInterpolation)}
	if _, diff := m.requests(m.now); len(diff.GetIgnoreChanges()) > 0 {
		declared.Options = bag{"ignoreChanges": diff.GetIgnoreChanges()}
	}
	return "name: " + ResourceName + "\nruntime: yaml\n" + asYAML(bag{"resources": bag{ResourceName: declared}})
}

func asYAML(value any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(value) // It has only what JSON has.
	return text.String()
}

// withoutReserved leaves out the bridge's own keys. It writes each string with escape, unless that is nil.
func withoutReserved(value any, escape func(string) string) any {
	switch value := value.(type) {
	case bag:
		fields := bag{}
		for key, field := range value {
			if !evidence.IsReserved(key) {
				fields[key] = withoutReserved(field, escape)
			}
		}
		return fields
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = withoutReserved(element, escape)
		}
		return elements
	case string:
		if escape != nil {
			return escape(value)
		}
	}
	return value
}
