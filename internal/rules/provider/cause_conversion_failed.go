package provider

import (
	"regexp"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ConversionFailed is a call that failed in converting a value to or from Terraform's types.
const ConversionFailed note.Cause = "conversion-failed"

func init() {
	define(ConversionFailed, unit{
		Definition: finding.Definition{
			Traits: finding.IsHooksDoing,
			Phrases: finding.Phrases{
				note.ActionSet: "give {paths} a value of the expected type",
			},
		},
		partsAt: lineage.InConfig,
		hook:    evidence.SchemaHook,
	})
	callFails.add(atProgram, retypedDynamic)
	callFails.add(atConversion, conversionFailure)
}

// Error text may hold any value, so it is only ever matched. All that is taken from it is a type's name,
// from a pattern that admits nothing else, and an attribute's name that the request also has.
var (
	conversionPattern = regexp.MustCompile(`recoverCtyValue failed|CoerceValue failed|Cannot recover cty\.Value|Cannot reconcile (map|slice)|` +
		`object(En|De)coder|cannot encode resource inputs|EncodePropertyMap|unmarshaling .*instance state|` +
		`Unable to Read Previously Saved State|Failed to recover raw state|preparing .*new property|strconv\.ParseInt`)
	statePattern     = regexp.MustCompile(`instance state|Previously Saved State|raw state|Error calling EncodePropertyMap`)
	retypedPattern   = regexp.MustCompile(`can't unmarshal tftypes\.`)
	outputPattern    = regexp.MustCompile(`objectDecoder`)
	attributePattern = regexp.MustCompile(`objectEncoder failed on property "(\w+)"`)
	wantedPattern    = regexp.MustCompile(`(?:Desired type: |\] to )cty\.(String|Number|Bool|List|Set|Map|Object|Tuple)\b|` +
		`Expected an? (string|Number|Boolean|Object|Array)\b|\b(string|number|bool|list|set|map|object) (?:is )?required`)
	goTypePattern = regexp.MustCompile(`\n\s*Actual type: (\*?[a-z][a-z0-9_]{0,30}\.[A-Z][A-Za-z0-9]{0,40})\s*$`)
)

// The steps at which a conversion can fail.
const (
	inputStep    = "Your inputs could not be converted for Terraform"
	stateStep    = "State could not be converted for Terraform"
	outputStep   = "The provider's result could not be converted for Pulumi"
	metadataStep = "The provider's own metadata could not be converted for Terraform"
)

// clipped keeps the two ends of an error's text, where its cause and its types stand. Between them it may
// dump a whole resource, which is slow to search.
func clipped(text string) string {
	const end = 16 << 10
	if len(text) <= 2*end {
		return text
	}
	return text[:end] + "\n" + text[len(text)-end:]
}

// conversionFailure explains an error that came from a conversion to or from Terraform's types.
func conversionFailure(c *call, n *lineage.Node) *draft {
	err, inputs, state := c.Err, n.Checked, n.Stored
	text := clipped(err.Error())
	recognised := conversionPattern.MatchString(text)
	if match := goTypePattern.FindStringSubmatch(text); recognised && match != nil {
		f := found(ConversionFailed, "%s: %s Your program is not at fault.", metadataStep, mismatch(wantedIn(text), "the Go type "+match[1]))
		return f.on(nil, note.EffectError).inferredIf(true).recurring(note.RecursLikely).
			advising("Upgrade the provider. Pulumi's error may contain secrets, so check it before you share it.").
			blaming("Upgrade the bridge: newer versions do not convert the provider's metadata.")
	}
	if interrupted(err) || c.decoder.TooLarge {
		return nil
	}
	step, v := inputStep, inputs
	_, inputMisfit := evidence.Misfit(inputs, c.Schema)
	_, stateMisfit := evidence.Misfit(state, c.Schema)
	onlyStateMisfits := !inputMisfit && stateMisfit && !recognised
	switch {
	case statePattern.MatchString(text) || onlyStateMisfits:
		step, v = stateStep, state
	case outputPattern.MatchString(text):
		step, v = outputStep, nil
	}
	if path, misfits := evidence.Misfit(v, c.Schema); misfits {
		wanted := article(c.Schema.At(path).Is().Type.String())
		// Inputs that Check accepted, and state of an older shape, may be sound, so the error has to bear it out.
		unchecked := step == inputStep && c.RPC == "Check"
		if recognised || unchecked || wantedIn(text) != "" {
			return failedConversion(step, path, wanted, v.At(path)).inferredIf(!recognised)
		}
	}
	if !recognised || wantedIn(text) == "" {
		return nil
	}
	path := pathNamedIn(text, v)
	return failedConversion(step, path, wantedIn(text), v.At(path)).inferredIf(true)
}

// retypedDynamic explains the Plugin Framework bridge's failure to compare an attribute of any type with one of another.
func retypedDynamic(c *call, n *lineage.Node) (f *draft) {
	if c.decoder.TooLarge || n.Stored == nil || !retypedPattern.MatchString(clipped(c.Err.Error())) {
		return nil
	}
	lineage.Differences(n.Checked, n.Stored, c.Schema, func(at *lineage.Node) {
		wanted, stored := at.Lead().Kind(), at.Base().Kind()
		retyped := wanted != stored && min(wanted, stored) > evidence.Unknown
		if f == nil && retyped && at.Traits().Type == evidence.AnyType {
			f = found(ConversionFailed, "Your program has %s and state has %s. The property takes any type, but the bridge cannot compare two different ones.",
				article(wanted.String()), article(stored.String())).on(at.Path(), note.EffectError).inferredIf(true).recurring(note.RecursLikely).
				advising("Keep the type that state has. To change it, remove the value in one update and set it in the next. Either may replace the resource, so preview both.")
		}
	})
	return f
}

func failedConversion(step string, path evidence.Path, wanted string, actual *evidence.Value) *draft {
	got := "another type"
	if len(path) > 0 {
		got = article(actual.Kind().String())
	}
	f := found(ConversionFailed, "%s: %s", step, mismatch(wanted, got)).on(path, note.EffectError).recurring(note.RecursLikely)
	switch step {
	case inputStep:
		// The value stays what it is meant to be, so this does not depart from the cloud's.
		if len(path) > 0 {
			f.Offers = []finding.Offer{{Action: note.ActionSet}}
		}
		return f
	case stateStep:
		return f.also("An earlier version of the provider probably stored it that way.").
			advising("Go back to that version, or correct the value with `pulumi stack export` and `pulumi stack import`.").
			blaming("Add a state upgrader for the change of type.")
	default:
		return f.blaming("Make the Pulumi type override match what the provider returns.")
	}
}

func mismatch(wanted, got string) string {
	if wanted == "" {
		wanted = "another type"
	}
	return "it expected " + wanted + " but got " + got + "."
}

func wantedIn(text string) string {
	match := wantedPattern.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	name := strings.ToLower(strings.Join(match[1:], ""))
	if plainer, known := map[string]string{"bool": "boolean", "array": "list"}[name]; known {
		name = plainer
	}
	return article(name)
}

// pathNamedIn follows the Terraform attribute names in an error for as long as the value has them.
func pathNamedIn(text string, v *evidence.Value) evidence.Path {
	var path evidence.Path
	for _, match := range attributePattern.FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(match[1], "_", "")
		depth := len(path)
		for _, key := range evidence.Keys(v.At(path)) {
			if strings.EqualFold(key, name) || strings.EqualFold(key, name+"s") {
				path = path.Append(evidence.Key(key))
				break
			}
		}
		if len(path) == depth {
			break
		}
	}
	return path
}
