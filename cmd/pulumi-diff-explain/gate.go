package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/rules/provider"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

const recurring = "recurring"

func gateWords() []string {
	return append(causeCodes(), recurring, string(explain.EffectReplace), string(explain.EffectDelete))
}

// gate is the words of --fail-on. It is nil if the flag was not given.
type gate []string

func (g gate) validate(isGiven bool) error {
	// An empty list usually comes from a variable that is not set.
	if isGiven && len(g) == 0 {
		return errors.New("--fail-on is empty; give it replace, delete, recurring or a cause")
	}
	for i, word := range g {
		g[i] = strings.ToLower(strings.TrimSpace(word))
		if !slices.Contains(gateWords(), g[i]) {
			return fmt.Errorf("--fail-on has %q, which is neither \"recurring\", \"replace\", \"delete\" nor a cause; `pulumi-diff-explain cause` lists them", word)
		}
	}
	return nil
}

func (g gate) has(words ...string) bool {
	return slices.ContainsFunc(g, func(word string) bool { return slices.Contains(words, word) })
}

func (g gate) hasOnly(words ...string) bool {
	return !slices.ContainsFunc(g, func(word string) bool { return !slices.Contains(words, word) })
}

var errGateOnPart = errors.New("--fail-on cannot pass, because the recording is incomplete")

// verdict returns the error that gives the gate's exit status, or nil if it passes.
func (g gate) verdict(document render.Document) error {
	switch {
	case len(g) == 0:
		return nil
	case slices.ContainsFunc(document.Lines, g.matches):
		return exitStatus(statusMatched)
	case !document.IsWhole():
		return errGateOnPart
	}
	if missing := g.missingFrom(document); missing != "" {
		return errors.New("--fail-on cannot pass, because " + missing)
	}
	return nil
}

func (g gate) matches(line *report.Line) bool {
	switch {
	case g.has(string(line.Cause), string(line.Effect)):
		return true
	case line.Cause == explain.Renamed:
		// A rename deletes the old resource too.
		return g.has(string(explain.Removed))
	default:
		return g.has(recurring) && line.ComesBack() && !line.Standing
	}
}

// wordsAboutSteps are those that the providers' calls alone cannot rule out.
var wordsAboutSteps = []string{
	string(explain.EffectReplace), string(explain.EffectDelete),
	string(explain.Removed), string(explain.Renamed), string(explain.Collision), string(explain.OptionChanged), string(explain.NotTargeted),
}

// missingFrom says what the gate is about and the document does not show, or returns "".
func (g gate) missingFrom(document render.Document) string {
	if document.Failed {
		return "Pulumi failed and may not have reached every resource"
	}
	// Accepting that a resource is rejected hides nothing more. Accepting these does.
	accepted := slices.DeleteFunc(slices.Clone(document.Accepted), func(line *report.Line) bool {
		return line.Detail != provider.TooLarge && line.Operation != explain.OperationConfig
	})
	for _, line := range slices.Concat(document.Lines, accepted) {
		if missing := g.hiddenBy(line); missing != "" {
			return missing
		}
	}
	switch {
	case document.WithoutEvents && g.has(wordsAboutSteps...):
		return "deletes and replacements show only in Pulumi's event log or the stack's state; give `log` --events, or set PULUMI_BACKEND_URL for `run`"
	case document.WithoutRefresh && g.has(string(explain.Drift)):
		return "drift shows only after a refresh; give Pulumi --refresh"
	default:
		return ""
	}
}

// hiddenBy says what a note shows to be unknown, or returns "".
func (g gate) hiddenBy(line *report.Line) string {
	name := urns.Name(line.URN)
	// A program may catch a function's error and go on. If it does not, the run has failed.
	isFailure := line.Effect == explain.EffectError && line.RPC != "Invoke" && line.RPC != "Call"
	switch {
	case isFailure && line.Against != "":
		return "version " + line.Against + " fails on " + name + ", so it is not known what else it would do"
	case isFailure:
		return "a provider's " + line.RPC + " call failed, so Pulumi may not have reached every resource"
	case line.Detail == provider.TooLarge && !line.Standing && !g.hasOnly(wordsAboutSteps...):
		return name + " is too large to explain"
	default:
		return ""
	}
}
