package analysis

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// options is what a registration says of how a resource is replaced, and where it stands.
type options struct {
	protect, retain, hasAliases, imports bool
	// ignoreChanges and trigger are as the log has them, and replacedWith holds the resources whose replacement replaces this one.
	ignoreChanges, trigger json.RawMessage
	replacedWith           map[string][]string
	// deleteFirst is nil where the provider decides.
	deleteFirst *bool
	position    string
}

func (a *Analysis) optionsIn(fields grpclog.Object) options {
	isSet := func(name string) bool { return string(fields[name]) == "true" }
	o := options{protect: isSet("protect"), retain: isSet("retainOnDelete"), position: a.copies.share(string(fields["sourcePosition"]))}
	o.hasAliases = fields["aliases"] != nil || fields["aliasURNs"] != nil
	o.trigger = slices.Clone(fields["replacementTrigger"])
	o.imports = fields["importId"] != nil
	o.ignoreChanges = slices.Clone(fields["ignoreChanges"])
	if fields["deletedWith"] != nil || fields["replaceWith"] != nil {
		var others []string
		fields.Decode(map[string]any{"replaceWith": &others})
		o.replacedWith = map[string][]string{"deletedWith": {fields.Text("deletedWith")}, "replaceWith": others}
	}
	if first := isSet("deleteBeforeReplace"); first || isSet("deleteBeforeReplaceDefined") {
		o.deleteFirst = &first
	}
	return o
}

// declaredAt is empty for a position outside the project, which is in the language's host or a library.
func (a *Analysis) declaredAt(urn string) string {
	var position struct {
		URI  string
		Line int
	}
	given := a.passageAt(urn, 0).options.position
	if given == "" || json.Unmarshal([]byte(given), &position) != nil {
		return ""
	}
	parsed, err := url.Parse(position.URI)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	// An inline program's project is a temporary folder.
	for _, root := range []string{a.instances.folders[urns.StackOf(urn).Project].Root, a.options.Folder} {
		file, err := filepath.Rel(root, filepath.FromSlash(parsed.Path))
		if root != "" && err == nil && filepath.IsLocal(file) {
			return fmt.Sprint(filepath.ToSlash(file), ":", position.Line)
		}
	}
	return ""
}

// caveatsOf goes by the engine's steps or, without them, by the program's options and the provider's answer.
func (a *Analysis) caveatsOf(urn string, effect explain.Effect) (caveats []report.Caveat) {
	r, o := a.resource(urn), a.passageAt(urn, 0).options
	protected := o.protect
	retained := o.retain
	deletesFirst := r.deletedFirst
	if r.step != nil {
		// One update may lift the protection and replace.
		protected = r.step.Old.Protect && (r.step.New == nil || r.step.New.Protect)
		retained = r.step.Old.RetainOnDelete
	} else if effect == explain.EffectReplace {
		deletesFirst = r.deletesFirst(o)
	}
	switch {
	case protected && a.isProtectInForce(urn):
		return []report.Caveat{report.Protected}
	case retained:
		return []report.Caveat{report.Retained}
	case deletesFirst:
		return []report.Caveat{report.DeletesFirst}
	default:
		return nil
	}
}

// isProtectInForce reports whether Pulumi heeded the option protect. No log has the flag --ignore-protect, so this
// goes by the engine's refusal. Without events it goes by a preview that failed although its program did not.
func (a *Analysis) isProtectInForce(urn string) bool {
	r := a.runs.last(urns.StackOf(urn))
	if r == nil {
		return false
	}
	isRefusedPreview := !r.deploys && r.succeeded && a.Seen.Failed
	return r.protects || !r.eventsEnded && isRefusedPreview
}

func (r *resource) deletesFirst(o options) bool {
	answer, _ := grpclog.Split([]byte(r.answer))
	byProvider := string(answer["deleteBeforeReplace"]) == "true"
	return *cmp.Or(o.deleteFirst, &byProvider)
}

var caveatSentences = map[report.Caveat]string{
	report.Protected:    "The option protect blocks this, so the update fails here.",
	report.Retained:     "The old resource stays in the cloud, unmanaged, because of retainOnDelete.",
	report.DeletesFirst: "The old resource is deleted first, so for a while there is none.",
}

// place gives each note what is known of its resource, and says on a replacement or delete how it is unusual.
func (a *Analysis) place() {
	for urn, lines := range linesByURN(a.lines) {
		place := report.Place{DeclaredAt: a.declaredAt(urn)}
		if name := a.directory.Name(urn); name != urns.Name(urn) {
			place.DisplayName = name
		}
		for _, line := range lines {
			destroys := line.Effect == explain.EffectReplace || line.Effect == explain.EffectDelete
			if destroys && line.Against == "" && place.Caveats == nil && !urns.IsProvider(urn) {
				place.Caveats = a.caveatsOf(cmp.Or(a.resource(urn).formerURN, urn), line.Effect)
				for _, caveat := range place.Caveats {
					line.Message += " " + caveatSentences[caveat]
				}
			}
		}
		if place.DisplayName+place.DeclaredAt != "" || place.Caveats != nil {
			for _, line := range lines {
				line.Place = &place
			}
		}
	}
}
