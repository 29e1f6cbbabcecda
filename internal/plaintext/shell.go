package plaintext

import (
	"os"
	"regexp"
	"runtime"
	"strings"
)

// safeWord needs no quotes in any shell.
var safeWord = regexp.MustCompile(`^[A-Za-z0-9_./:=-]+$`)

// ShellLine quotes a command for the user's shell. On Windows that is taken to be PowerShell, unless SHELL names another.
func ShellLine(words []string) string {
	return shellLine(words, runtime.GOOS == "windows" && os.Getenv("SHELL") == "")
}

// PowerShell ends a string at a typographic quote too, and takes any of them twice for one.
var powerShellQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

func shellLine(words []string, isPowerShell bool) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		// A command stays one line, so a word with a control character names nothing, and the command fails.
		word = Line(word)
		switch {
		case safeWord.MatchString(word):
			quoted[i] = word
		case isPowerShell:
			quoted[i] = "'" + powerShellQuotes.Replace(word) + "'"
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
