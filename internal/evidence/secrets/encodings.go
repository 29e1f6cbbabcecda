package secrets

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// encodings returns the forms of a text that [decodings] cannot turn back: hashes, and hex or base64 in the middle of
// other text. A short password can be found from its hash.
func encodings(text string) []string {
	data := []byte(text)
	forms := []string{hex.EncodeToString(data)}
	// Inside longer text, base64 spells it in one of three ways, less the ends that it shares with its neighbours.
	for skipped := range min(3, len(data)) {
		whole := data[skipped : len(data)-(len(data)-skipped)%3]
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	byMD5 := md5.Sum(data)
	bySHA1 := sha1.Sum(data)
	bySHA256 := sha256.Sum256(data)
	bySHA512 := sha512.Sum512(data)
	for _, hash := range [][]byte{byMD5[:], bySHA1[:], bySHA256[:], bySHA512[:]} {
		forms = append(forms, hex.EncodeToString(hash), base64.RawStdEncoding.EncodeToString(hash))
	}
	return slices.Compact(forms)
}

// decodings returns a text, and what it reads as with each layer of escapes or base64 taken off.
func decodings(text string) []string {
	// A URL in a JSON document in base64 has three layers.
	const mostLayers = 3
	all := []string{text}
	for layer, start := 0, 0; layer < mostLayers; layer++ {
		outer := all[start:]
		start = len(all)
		for _, encoded := range outer {
			for _, decoded := range []string{withoutPercents(encoded), html.UnescapeString(encoded), withoutBackslashes(encoded), withoutBase64(encoded)} {
				if !slices.Contains(all, decoded) {
					all = append(all, decoded)
				}
			}
		}
	}
	return all
}

var (
	percentEscape   = regexp.MustCompile(`%[[:xdigit:]]{2}`)
	backslashEscape = regexp.MustCompile(`\\(u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[0-7]{3}|.)`)
	base64Run       = regexp.MustCompile(`[A-Za-z0-9+/]{8,}={0,2}`)
)

// withoutPercents leaves a stray percent sign alone, where net/url would refuse the whole text.
func withoutPercents(text string) string {
	return percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		decoded, _ := hex.DecodeString(escape[1:]) // The pattern admits only hex digits.
		return string(decoded)
	})
}

// withoutBackslashes undoes the escapes of JSON, YAML and Go, and a shell's backslash before any other character.
func withoutBackslashes(text string) string {
	return backslashEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if decoded, err := strconv.Unquote(`"` + escape + `"`); err == nil {
			return decoded
		}
		return escape[1:]
	})
}

// withoutBase64 decodes each run that turns out to be text.
func withoutBase64(text string) string {
	return base64Run.ReplaceAllStringFunc(text, func(run string) string {
		decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "="))
		if err != nil || !utf8.Valid(decoded) {
			return run
		}
		return string(decoded)
	})
}
