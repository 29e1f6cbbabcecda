package analysis

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// registration is the part of a RegisterResource request that a provider never sees.
type registration struct {
	Type, Name              string
	Object                  json.RawMessage
	IgnoreChanges           []string
	ReplaceOnChanges        []string
	AdditionalSecretOutputs []string
	PropertyDependencies    map[string]dependency
}

type dependency struct{ URNs []string }

var errRegistration = errors.New("this RegisterResource call is not one that Pulumi writes")

func hasSecret(data []byte) bool {
	return bytes.Contains(data, []byte(pulumi.SecretSig)) || bytes.Contains(data, []byte(pulumi.OutputValueSig))
}

func (a *Analysis) register(entry *grpclog.Entry) error {
	var response struct{ URN string }
	if len(entry.Response) > 0 && grpclog.JSON.Unmarshal(entry.Response, &response) != nil {
		return errRegistration
	}
	checked, known := a.checked[response.URN], a.resources[response.URN]
	delete(a.checked, response.URN)
	ignores := checked != nil && bytes.Contains(entry.Request, []byte(`"ignoreChanges"`))
	secret := hasSecret(entry.Request) || bytes.Contains(entry.Request, []byte(`"additionalSecretOutputs"`))
	if known == nil && !ignores && !secret {
		return nil
	}
	var request registration
	if grpclog.JSON.Unmarshal(entry.Request, &request) != nil {
		return errRegistration
	}
	var decoder evidence.Decoder
	var program *evidence.Value
	if ignores || secret {
		program = decoder.Decode(grpclog.Bag(request.Object))
	}
	if secret {
		for _, name := range request.AdditionalSecretOutputs {
			decoder.Secrets = append(decoder.Secrets, evidence.Path{evidence.Key(name)})
		}
		a.secrets[[2]string{request.Type, request.Name}] = decoder.Secrets
	}
	if known != nil {
		known.dependencies, known.replaceOnChanges = request.PropertyDependencies, request.ReplaceOnChanges
	}
	if ignores && program != nil {
		if kept := decoder.Decode(checked); !decoder.TooLarge {
			a.explainIgnored(response.URN, program, kept, request.IgnoreChanges)
		}
	}
	return nil
}

// explainIgnored finds the edits that the engine took back before Check: where the program and Check's request part.
func (a *Analysis) explainIgnored(urn string, program, checked *evidence.Value, entries []string) {
	var schema *evidence.Schema
	if a.Schema != nil {
		schema = a.Schema(urns.Type(urn))
	}
	for _, difference := range evidence.Differences(program, checked, schema) {
		if difference.A.Kind() == evidence.Unknown || difference.A.Kind() == evidence.Asset || !matchesAny(entries, difference.Path) {
			continue
		}
		path := schema.Printable(difference.Path)
		line := a.engineNote(urn, explain.Ignored, explain.EffectNone,
			"Your program's value differs from the recorded one, and ignoreChanges tells Pulumi to keep the recorded one.")
		line.Path, line.TFPath, line.Recurs = path.String(), schema.TerraformPath(path), explain.RecursUnknown
		line.Fix = "To apply the edit, take the property out of ignoreChanges for one `pulumi up`."
		// What the program leaves unset is more likely a default or an imported value than an edit.
		line.Standing = difference.A.IsNull() && schema.At(path[:len(path)-1]).Is().Type != evidence.MapType
		a.add(line)
	}
}

// matchesAny reports whether one of an option's entries, which may have wildcards, overlaps the path.
func matchesAny(entries []string, path evidence.Path) bool {
	return slices.ContainsFunc(entries, func(text string) bool {
		entry := evidence.ParsePath(text)
		shared := min(len(entry), len(path))
		return shared > 0 && entry[:shared].Matches(path)
	})
}

func (a *Analysis) applyReplaceOnChanges() {
	for i := range a.lines {
		line := &a.lines[i]
		if line.RPC != "Diff" || line.Operation != explain.OperationUpdate || line.Effect != explain.EffectUpdate ||
			!matchesAny(a.resource(line.URN).replaceOnChanges, evidence.ParsePath(line.Path)) {
			continue
		}
		line.Message += " The provider would update it in place, but the replaceOnChanges option makes that a replacement."
		line.Cause, line.Detail = explain.ReplaceOnChanges, string(line.Cause)
		line.Effect, line.Evidence = explain.EffectReplace, explain.EvidenceEngine
		if line.Fix == "" {
			line.Fix = "To update it in place, take the property out of replaceOnChanges."
		}
	}
}

// concealSecrets cuts paths at values that the program marked secret, which reach a provider unmarked.
func (a *Analysis) concealSecrets() {
	cutIn := map[[2]string]bool{}
	for i := range a.lines {
		line := &a.lines[i]
		secrets := a.secrets[[2]string{urns.Type(line.URN), urns.Name(line.URN)}]
		if len(secrets) == 0 {
			continue
		}
		set := evidence.NewPathSet(secrets...)
		for _, text := range []*string{&line.Path, &line.CausedBy} {
			path := evidence.ParsePath(*text)
			if length, below := set.Above(path.WithoutIndexes()); below && length < len(path) {
				*text, line.TFPath = path[:length].String(), ""
				cutIn[[2]string{line.URN, path.Top()}] = true
			}
		}
	}
	for i := range a.lines {
		// A fix lists the paths of all like notes in its property.
		if line := &a.lines[i]; cutIn[[2]string{line.URN, evidence.ParsePath(line.Path).Top()}] {
			withoutIgnoreList(line)
		}
	}
}

func withoutIgnoreList(line *report.Line) {
	if before, _, listed := strings.Cut(line.Fix, "ignoreChanges: ["); listed {
		line.Fix = before + "ignoreChanges on the property, which also hides your later edits there."
	}
}
