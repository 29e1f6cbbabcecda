// Package samples makes up values that a provider's validators may accept. None comes from a user.
package samples

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Texts has a few values of each common format, the likeliest format first. No two of one format mean the same.
var Texts = [][]string{
	{"alpha", "bravo", "charlie"},
	{"10", "20", "30"},
	{`{"alpha":"one"}`, `{"bravo":"two"}`, `{"charlie":"three"}`},
	{"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"},
	{"192.0.2.1", "192.0.2.2", "192.0.2.3"},
	{"https://example.com/alpha", "https://example.org/bravo", "https://example.net/charlie"},
	{"alpha.example.com", "bravo.example.com", "charlie.example.com"},
	{"2031-01-01T00:00:00Z", "2032-02-02T00:00:00Z", "2033-03-03T00:00:00Z"},
	{"2001-01-01T00:00:00Z", "2002-02-02T00:00:00Z", "2003-03-03T00:00:00Z"},
	{"10m", "20m", "30m"},
	{"PT10M", "PT20M", "PT30M"},
	{"10G", "20G", "30G"},
	{"00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002", "00000000-0000-4000-8000-000000000003"},
	{"alpha@example.com", "bravo@example.com", "charlie@example.com"},
	{"/alpha/", "/bravo/", "/charlie/"},
	{"YWxwaGE=", "YnJhdm8=", "Y2hhcmxpZQ=="},
	{"02:00:00:00:00:01", "02:00:00:00:00:02", "02:00:00:00:00:03"},
	{"2001:db8::1", "2001:db8::2", "2001:db8::3"},
	{"arn:aws:iam::111111111111:role/alpha", "arn:aws:iam::111111111111:role/bravo", "arn:aws:iam::111111111111:role/charlie"},
}

// Numbers is [Texts] for the common ranges. It has no zero, which Terraform often takes for no value.
var Numbers = [][]float64{{2, 3, 1}, {100, 200, 300}, {1024, 2048, 4096}}

var (
	quotedWord = regexp.MustCompile("\"([^\"\\s]+)\"|'([^'\\s]+)'|`([^`\\s]+)`")
	bracketed  = regexp.MustCompile(`\[([^\[\]]+)]`)
	enum       = regexp.MustCompile(`one of:? ` + bracketed.String())
	number     = regexp.MustCompile(`-?\d+(\.\d+)?`)
)

// ChoicesIn returns the members of an enum, as the validators of both of Terraform's SDKs give them.
func ChoicesIn(text string) []string { return membersOf(enum, text) }

func membersOf(list *regexp.Regexp, text string) (members []string) {
	for _, match := range list.FindAllStringSubmatch(text, -1) {
		members = append(members, strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(` ,"'`+"`", r) })...)
	}
	return members
}

// WordsIn returns what a validator's message or a description lists as possible values: words in quotes or brackets.
func WordsIn(text string) []string {
	words := membersOf(bracketed, text)
	for _, match := range quotedWord.FindAllStringSubmatch(text, -1) {
		if word := match[1] + match[2] + match[3]; !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// NumbersIn returns the bounds that a validator's message may name, and the numbers next to them.
func NumbersIn(text string) (numbers []float64) {
	for _, digits := range number.FindAllString(text, -1) {
		n, _ := strconv.ParseFloat(digits, 64) // The pattern admits only numerals.
		numbers = append(numbers, n, n+1, n-1)
	}
	return slices.DeleteFunc(numbers, func(n float64) bool { return n == 0 })
}
