package setup

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
)

// Mode is a value of PULUMI_DIFF_EXPLAIN.
type Mode struct {
	Off, Warn, All, Prove, Keys bool
	// Muted causes get no warnings.
	Muted []explain.Cause
	// Unknown holds the words that mean nothing.
	Unknown []string
}

// ParseMode reads a comma list of words. An unknown word turns warnings on, so that it can be complained of.
func ParseMode(text string) Mode {
	var mode Mode
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		word = strings.Join(strings.Fields(word), "")
		cause, muted := strings.CutPrefix(word, "-")
		switch {
		case word == "":
			continue
		case word == "0" || word == "false":
			mode.Off = true
		case word == "1" || word == "true":
		case word == "all":
			mode.All = true
		case word == "prove":
			mode.Prove = true
		case word == "keys":
			mode.Keys = true
		case muted && slices.Contains(explain.Causes(), explain.Cause(cause)):
			mode.Muted = append(mode.Muted, explain.Cause(cause))
		default:
			mode.Unknown = append(mode.Unknown, word)
		}
		mode.Warn = true
	}
	return mode
}

// Complaint is the message about unknown words, or empty.
func (m Mode) Complaint() string {
	if len(m.Unknown) == 0 {
		return ""
	}
	var codes []string
	for _, cause := range explain.Causes() {
		codes = append(codes, string(cause))
	}
	return ModeVariable + ` has the unknown word "` + strings.Join(m.Unknown, `", "`) + `". Valid words are 1, true, 0, false, ` +
		"all, prove, keys and -CODE, where CODE is one of: " + strings.Join(codes, ", ") + "."
}
