package explain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/urns"
)

func nothingImported() *finding {
	f := found(ImportMissing, "The provider returned nothing for this ID. Either nothing has that ID, "+
		"or the provider's importer failed, whose error the bridge discards.")
	return f.on(nil, EffectError).inferredIf(true).
		withFix("Check the ID against the import format in the resource's documentation, and the provider's region and account.", "")
}

func missingOnImport() *finding {
	return found(ImportMissing, "This is required, but the cloud did not return it, so the import has no value for it.").recurring(RecursNo).
		withFix("Set it in your program and run `pulumi up`, which sends it to the cloud and records it.",
			"Have the importer or Read fill it in, or document that it must be set after an import.")
}

// eachProperty visits every attribute in the schema of each object in v, whether or not v sets it.
func eachProperty(v *evidence.Value, schema *evidence.Schema, path evidence.Path, visit func(evidence.Path, *evidence.Schema, *evidence.Value)) {
	switch {
	case v.Kind() == evidence.List:
		for i := range v.Len() {
			eachProperty(v.Index(i), schema.Child(evidence.Index(i)), path.Append(evidence.Index(i)), visit)
		}
	case v.Kind() == evidence.Object:
		for _, field := range schema.Properties().All {
			if field.Settable() {
				below := path.Append(evidence.Key(field.Name))
				visit(below, field, v.Field(field.Name))
				eachProperty(v.Field(field.Name), field, below, visit)
			}
		}
	}
}

// rivalOf finds a property that inputs set and that excludes the one at path.
func (s *subject) rivalOf(path evidence.Path, schema *evidence.Schema, inputs *evidence.Value) (evidence.Path, bool) {
	for _, excluded := range schema.Excludes {
		rival := s.schema.PulumiPath(strings.Split(excluded, "."))
		if len(rival) > 0 && !slices.Equal(rival, path) && !inputs.At(rival).IsNull() {
			return rival, true
		}
	}
	return nil, false
}

// droppedOnImport finds what Read put in state and the bridge left out of the inputs. The bridge also leaves
// out zeros and defaults. A mapping does not know the defaults, so then checked tells them: Check puts them back.
func (s *subject) droppedOnImport(state, inputs, checked *evidence.Value) []*finding {
	var findings []*finding
	eachProperty(state, s.schema, nil, func(path evidence.Path, schema *evidence.Schema, v *evidence.Value) {
		parent := inputs.At(path[:len(path)-1])
		if parent.IsNull() || !inputs.At(path).IsNull() || !checked.At(path).IsNull() || goesWithoutSaying(v, schema) {
			return
		}
		keep := "Leave " + path.String() + " out of your program."
		if !schema.Computed {
			keep += " If a preview then wants to remove it, use ignoreChanges: [" + strconv.Quote(path.String()) + "], which also hides your later edits there."
		}
		rival, conflicts := s.rivalOf(path, schema, inputs)
		switch {
		case conflicts:
			message := "The cloud returned both " + rival.String() + " and " + path.String() + ", which cannot be set together. " +
				"The import kept " + rival.String() + " and dropped " + path.String() + " from the inputs. Neither came from your program."
			for _, side := range []evidence.Path{path, rival} {
				findings = append(findings, found(ImportConflict, message).on(side, EffectNone).withFix(keep, "Have Read set only one of the two."))
			}
		case !schema.Live():
			f := found(ImportConflict, "This was read from the cloud but left out of the imported inputs. "+
				"The bridge does that to a property that conflicts with another, or fails validation.")
			findings = append(findings, f.on(path, EffectNone).inferredIf(true).withFix(keep, "Have Read set only one of two conflicting properties."))
		case schema.Computed && len(path) == 1:
			f := found(ImportInvalid, "The cloud returned a value that seems to fail the provider's own validation, so the import dropped it from the inputs.")
			findings = append(findings, f.on(path, EffectNone).inferredIf(true).withFix(keep, "Make the validator accept what the API returns."))
		}
	})
	return findings
}

// goesWithoutSaying reports whether a value is zero, a default, an output, or a block of such values.
func goesWithoutSaying(v *evidence.Value, schema *evidence.Schema) bool {
	if v.IsZero() || !schema.Settable() {
		return true
	}
	if schema.Type == evidence.ObjectType {
		return !schema.Live() || !slices.ContainsFunc(schema.Properties().All, func(field *evidence.Schema) bool {
			return !goesWithoutSaying(v.Field(field.Name), field)
		})
	}
	return slices.ContainsFunc(schema.Defaults, func(source evidence.Default) bool {
		if !source.Terraform || source.Current == nil {
			return false
		}
		value, known := source.Current()
		return !known || evidence.Alike(&value, v)
	})
}

// importCheck explains the Check that follows an import's Read. A failure counts only if the value that
// failed is the one that was read, and not the program's own.
func (s *subject) importCheck(read *readRecord, program, checked *evidence.Value, failures []*pulumirpc.CheckFailure) []*finding {
	var findings []*finding
	if s.schema != nil && !s.schema.Live() {
		findings = s.droppedOnImport(read.state, read.inputs, checked)
	}
	if len(failures) == 0 {
		return findings
	}
	fromCloud := func(path evidence.Path) bool {
		return !program.At(path).IsNull() && evidence.Survives(program.At(path), read.state.At(path), s.schema.At(path))
	}
	eachProperty(program, s.schema, nil, func(path evidence.Path, schema *evidence.Schema, v *evidence.Value) {
		if rival, conflicts := s.rivalOf(path, schema, program); conflicts && fromCloud(path) && fromCloud(rival) {
			findings = append(findings, conflictOnImport(path, rival)...)
		} else if schema.Required && v.IsNull() && checked.At(path).IsNull() && read.state.At(path).IsEmpty() {
			findings = append(findings, missingOnImport().on(path, EffectError))
		}
	})
	for _, failure := range failures {
		path, named := s.failedPath(failure, program)
		switch reason := failure.GetReason(); {
		case !named:
		case missingPattern.MatchString(reason) && read.state.At(path).IsEmpty() && program.At(path).IsEmpty():
			findings = append(findings, missingOnImport().on(path, EffectError).inferredIf(s.schema == nil))
		case !fromCloud(path):
		case conflictPattern.MatchString(reason):
			findings = append(findings, conflictOnImport(path, s.rivalNamedIn(reason, path, program))...)
		default:
			f := found(ImportInvalid, "This value came from the cloud, not from your program, and it fails the provider's own validation.")
			findings = append(findings, f.on(path, EffectError).recurring(RecursNo).withFix(
				"Set it in your program to a value that the provider accepts; `pulumi up` then changes it in the cloud. "+
					"ignoreChanges does not help, since it brings the invalid value back.",
				"Make the validator accept what the API returns."))
		}
	}
	return findings
}

func conflictOnImport(path, rival evidence.Path) []*finding {
	sides, names := []evidence.Path{path}, path.String()+" and another property"
	if rival != nil {
		sides = append(sides, rival)
		slices.SortFunc(sides, func(a, b evidence.Path) int { return strings.Compare(a.String(), b.String()) })
		names = sides[0].String() + " and " + sides[1].String()
	}
	var findings []*finding
	for _, side := range sides {
		f := found(ImportConflict, "The cloud returned both "+names+", which cannot be set together. The values came from the cloud, not from your program.")
		findings = append(findings, f.on(side, EffectError).withFix(
			"Keep one of them in your program, remove the other, and run `pulumi up`. If the removed one then shows as a diff, "+
				"add it to ignoreChanges, which also hides your later edits there.",
			"Have Read set only one of the two."))
	}
	return findings
}

// The phrases by which the bridge, SDKv2 and the Plugin Framework's validators word their failures.
var (
	missingPattern  = regexp.MustCompile(`(?i)missing (a )?required|required field is not set`)
	conflictPattern = regexp.MustCompile(`(?i)conflicts with|conflicting configuration|invalid (attribute )?combination`)
	requiredPattern = regexp.MustCompile(`^Missing required property '([^']+)'`)
	wordPattern     = regexp.MustCompile(`\w+`)
)

// failedPath reads the path from a check failure. A path in free text could be a value, so it counts only if
// the program or the schema has it.
func (s *subject) failedPath(failure *pulumirpc.CheckFailure, program *evidence.Value) (evidence.Path, bool) {
	text := failure.GetProperty()
	if match := requiredPattern.FindStringSubmatch(failure.GetReason()); text == "" && match != nil {
		text = match[1]
	}
	lead := "Examine values at '" + urns.Name(s.urn) + "."
	if start := strings.LastIndex(failure.GetReason(), lead); text == "" && start >= 0 {
		text = strings.TrimSuffix(failure.GetReason()[start+len(lead):], "'.")
	}
	text, _, _ = strings.Cut(text, "[?]")
	path := evidence.ParsePath(text)
	return path, len(path) > 0 && text != "" && (failure.GetProperty() != "" || program.At(path) != nil || s.schema.At(path).Is().Name != "")
}

// rivalNamedIn finds a sibling of path that the program sets and a failure's text names.
func (s *subject) rivalNamedIn(reason string, path evidence.Path, program *evidence.Value) evidence.Path {
	parent := path[:len(path)-1]
	for _, word := range wordPattern.FindAllString(reason, -1) {
		if sibling := s.schema.At(parent).Properties().ByTerraform[word]; sibling != nil {
			if rival := parent.Append(evidence.Key(sibling.Name)); !slices.Equal(rival, path) && !program.At(rival).IsNull() {
				return rival
			}
		}
	}
	return nil
}
