package secrets

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The lengths from which a piece of a secret is looked for. The shorter it is, the more must match around it, as short
// pieces also turn up by chance.
const (
	// shortestSecret is for a whole secret, anywhere in a text, as in Pulumi's own filter. A value that was taken out
	// of a secret, such as a URL's password, must at that length be a word of its own.
	shortestSecret = 3
	// shortestPart is for such a value anywhere in a text, and for any word of a secret as a word of its own.
	shortestPart = 4
	// shortestRun is for any run of a secret's characters, and shortestLetterRun for one of its letters and digits alone.
	shortestRun       = 6
	shortestLetterRun = 8
)

// Texts recognises secrets, and parts of them, in other text. It ignores case and sees through the common escapes
// and encodings. It would rather hide an unrelated value than show a secret. The zero value knows no secret.
type Texts struct {
	// added holds each secret exactly as it is. That is the only way in which a very short one is found.
	added map[string]bool
	// words must be a word of a text, and spellings may stand anywhere in it.
	words     map[string]bool
	spellings []string
	// letters has the letters and digits of each secret and part, which no quoting changes.
	letters []string
	// whole has each secret, and what it decodes to.
	whole []string
}

// Add learns a secret.
func (t *Texts) Add(secret string) {
	if t.added == nil {
		t.added, t.words = map[string]bool{}, map[string]bool{}
	}
	secret = strings.TrimSpace(secret)
	if secret == "" || t.added[secret] {
		return
	}
	t.added[secret] = true
	if len(secret) < shortestSecret {
		return
	}
	t.seek(secret)
	for _, text := range decodings(secret) {
		t.whole = append(t.whole, strings.ToLower(text))
		t.letters = append(t.letters, lettersOf(text))
		for _, word := range wordsOf(text) {
			if len(word) >= shortestPart && !IsCommonplace(word) {
				t.words[word] = true
			}
		}
		for _, part := range slices.Concat(slices.DeleteFunc(partsOf(text), IsCommonplace), passwordsIn(text)) {
			for _, decoded := range decodings(part) {
				t.addPart(decoded)
			}
		}
	}
}

// commonplace matches a short word, a small number, and an amount with its unit.
var commonplace = regexp.MustCompile(`(?i)^([a-z]{1,3}|\d{1,3}|\d{1,5}(\.\d)?([kmgtp]i?b?|ms|s|h|d))$`)

// IsCommonplace reports whether a text, such as "app" or "1024Mi", gives nothing away of a secret that it is only one part
// of. A whole document or block is often secret because of one password in it.
func IsCommonplace(text string) bool { return commonplace.MatchString(text) }

// HasAny reports whether any secret is known.
func (t *Texts) HasAny() bool { return len(t.added) > 0 }

func (t *Texts) addPart(part string) {
	switch {
	case len(part) >= shortestPart:
		t.seek(part)
		t.letters = append(t.letters, lettersOf(part))
	case len(part) >= shortestSecret:
		t.words[strings.ToLower(part)] = true
	}
}

func (t *Texts) seek(text string) {
	for _, spelling := range append(encodings(text), text) {
		if len(spelling) >= shortestSecret {
			t.spellings = append(t.spellings, strings.ToLower(spelling))
		}
	}
}

var (
	urlPassword = regexp.MustCompile(`://[^:/\s]*:(\S+)@`)
	// lineValue is what follows the key on a line of a .env, INI or YAML file, and fieldValue on one with many keys.
	lineValue  = regexp.MustCompile(`(?m)^[^=:\n]*[=:](.*)$`)
	fieldValue = regexp.MustCompile(`[=:]([^\s;&,]+)`)
	// columnValue is one of several values with only colons between them, as in user:password@host.
	columnValue = regexp.MustCompile(`:([^\s:@]+)`)
	tagValue    = regexp.MustCompile(`>([^<]+)<`)
)

func passwordsIn(secret string) (passwords []string) {
	for _, match := range urlPassword.FindAllStringSubmatch(secret, -1) {
		passwords = append(passwords, match[1])
	}
	return passwords
}

// partsOf returns the values in a secret that is a list of settings or a document.
func partsOf(secret string) (parts []string) {
	for _, pattern := range []*regexp.Regexp{lineValue, fieldValue, columnValue, tagValue} {
		for _, match := range pattern.FindAllStringSubmatch(secret, -1) {
			parts = append(parts, strings.Trim(match[1], " \t\r\"',"))
		}
	}
	var document any
	if json.Unmarshal([]byte(secret), &document) == nil {
		parts = append(parts, stringsIn(document)...)
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

func stringsIn(document any) (all []string) {
	switch document := document.(type) {
	case string:
		return []string{document}
	case []any:
		for _, element := range document {
			all = append(all, stringsIn(element)...)
		}
	case map[string]any:
		for _, field := range document {
			all = append(all, stringsIn(field)...)
		}
	}
	return all
}

// ShowIn reports whether a text may show a secret, or a part of one.
func (t *Texts) ShowIn(text string) bool {
	return t.HasAny() && slices.ContainsFunc(decodings(text), t.standIn)
}

// WholeIn reports whether a text has a whole secret in it, or a long part or hash of one. It is for a map's keys, which
// often share a word with a secret document, and without which a note says much less.
func (t *Texts) WholeIn(text string) bool {
	const shortestLongPart = 16
	return t.added[text] || slices.ContainsFunc(decodings(text), func(decoded string) bool {
		decoded = strings.ToLower(decoded)
		return containsAny(decoded, t.whole, shortestPart) || containsAny(decoded, t.spellings, shortestLongPart)
	})
}

func containsAny(text string, pieces []string, shortest int) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return len(piece) >= shortest && strings.Contains(text, piece) })
}

func (t *Texts) standIn(text string) bool {
	if t.added[strings.TrimSpace(text)] {
		return true
	}
	text = strings.ToLower(text)
	if IsCommonplace(text) {
		return t.words[text] || slices.Contains(t.spellings, text)
	}
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return t.words[word] }) ||
		containsAny(text, t.spellings, shortestSecret) ||
		shareRun(t.whole, text, shortestRun) ||
		t.shareLettersWith(lettersOf(text))
}

func (t *Texts) shareLettersWith(letters string) bool {
	return containsAny(letters, t.letters, shortestPart) || shareRun(t.letters, letters, shortestLetterRun)
}

// shareRun reports whether a text has that many bytes in a row in common with any secret. Indentation does not count.
func shareRun(secrets []string, text string, length int) bool {
	runs := map[string]bool{}
	for field := range strings.FieldsSeq(text) {
		for end := length; end <= len(field); end++ {
			runs[field[end-length:end]] = true
		}
	}
	for _, secret := range secrets {
		for end := length; end <= len(secret) && len(runs) > 0; end++ {
			if runs[secret[end-length:end]] {
				return true
			}
		}
	}
	return false
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func lettersOf(text string) string { return strings.Join(wordsOf(text), "") }
