package analysis

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// options is what a registration says of how a resource is replaced, and where it stands.
type options struct {
	protect, retain bool
	// deleteFirst is nil where the provider decides.
	deleteFirst *bool
	position    json.RawMessage
}

func optionsIn(fields grpclog.Object) options {
	isSet := func(name string) bool { return string(fields[name]) == "true" }
	o := options{protect: isSet("protect"), retain: isSet("retainOnDelete"), position: slices.Clone(fields["sourcePosition"])}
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
	if given := a.resource(urn).options.position; given == nil || json.Unmarshal(given, &position) != nil {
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
func (r *resource) caveatsOf(effect explain.Effect) (caveats []report.Caveat) {
	protected, retained, deletesFirst := r.options.protect, r.options.retain, r.deletedFirst
	if r.step != nil {
		// One update may lift the protection and replace.
		protected, retained = r.step.Old.Protect && (r.step.New == nil || r.step.New.Protect), r.step.Old.RetainOnDelete
	} else if answer, _ := grpclog.Split(r.answer); effect == explain.EffectReplace {
		byProvider := string(answer["deleteBeforeReplace"]) == "true"
		deletesFirst = *cmp.Or(r.options.deleteFirst, &byProvider)
	}
	switch {
	case protected:
		return []report.Caveat{report.Protected}
	case retained:
		return []report.Caveat{report.Retained}
	case deletesFirst:
		return []report.Caveat{report.DeletesFirst}
	default:
		return nil
	}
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
			if destroys := line.Effect == explain.EffectReplace || line.Effect == explain.EffectDelete; destroys && line.Against == "" && place.Caveats == nil && !urns.IsProvider(urn) {
				place.Caveats = a.resource(cmp.Or(a.resource(urn).formerURN, urn)).caveatsOf(line.Effect)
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
