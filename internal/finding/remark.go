package finding

import (
	"fmt"
	"slices"
	"strings"
)

// Remark is one or two sentences of a message, not yet put together. Its arguments may be types, shapes, and the names
// of resources and of top-level properties. They are never values or map keys, as nothing redacts a remark.
type Remark struct {
	// Code is needed only by a remark that a rule or a renderer has to recognise.
	Code Code `json:",omitempty"`
	// Format has a %s for each argument.
	Format    string
	Arguments []string `json:",omitempty"`
	// Optional lets a renderer leave the remark out. Any other is always shown.
	Optional bool `json:",omitempty"`
}

// Code names a kind of remark. The report has these codes, so they never change.
type Code string

// The codes.
const (
	// Edit says only that the program differs from what was recorded.
	Edit Code = "edit"
	// YourEdit is what [Publish] makes of that where nothing but an edit can explain it.
	YourEdit Code = "your-edit"
	// Imported says what an update does to a value that an import has just read.
	Imported Code = "imported"
	// Deleted is on a resource that a refresh did not find.
	Deleted Code = "deleted"
	// ChangedOutside, AddedOutside and RemovedOutside say only what drift did to a property.
	ChangedOutside Code = "changed-outside"
	AddedOutside   Code = "added-outside"
	RemovedOutside Code = "removed-outside"
	// StoredByUpdate says why a diff is known to come back.
	StoredByUpdate Code = "stored-by-update"
	// FormerIndex says that the path's index is the one that a removed element had.
	FormerIndex Code = "former-index"
	// MayBeNoEdit is on what looks like an edit when no history tells, and MayBeEdit on a respelling in that case.
	MayBeNoEdit Code = "may-be-no-edit"
	MayBeEdit   Code = "may-be-edit"
	// MayBeDrift is on a value that was changed outside Pulumi, or that the cloud always reports so.
	MayBeDrift Code = "may-be-drift"
	// MayBeOwnWord is on a difference that several elements have alike, so that it may be only the cloud's word for the same.
	MayBeOwnWord Code = "may-be-own-word"
	// NotInPlace is the usual reason for a replacement.
	NotInPlace Code = "not-in-place"
	// ValuesWouldTell says that --values names the keys in which two documents differ.
	ValuesWouldTell Code = "values-would-tell"
	// MayTurnOutSame is on a change that rests on an unknown value.
	MayTurnOutSame Code = "may-turn-out-same"
	// TryTwice says that --twice tells an edit from a value that changes on every run.
	TryTwice Code = "try-twice"
	// AboutStack says what else `pulumi up` would do. All findings of a stack that advise it have the same one.
	AboutStack Code = "stack"
	// AboutCaveat says how the whole resource is replaced or deleted. Only one of the resource's findings has it.
	AboutCaveat Code = "caveat"
)

// Say returns a remark without a code. The format takes only %s.
func Say(format string, arguments ...any) Remark {
	if false {
		_ = fmt.Sprintf(format, arguments...) // This has `go vet` check every caller's format.
	}
	remark := Remark{Format: format}
	for _, argument := range arguments {
		remark.Arguments = append(remark.Arguments, fmt.Sprint(argument))
	}
	return remark
}

// AsOptional returns the remark as one that a renderer may leave out.
func (r Remark) AsOptional() Remark {
	r.Optional = true
	return r
}

// WithCode returns the remark with a code.
func (r Remark) WithCode(code Code) Remark {
	r.Code = code
	return r
}

func (r Remark) text() string {
	arguments := make([]any, len(r.Arguments))
	for i, argument := range r.Arguments {
		arguments[i] = argument
	}
	return fmt.Sprintf(r.Format, arguments...)
}

// Add puts remarks at the end of the finding's.
func (f *Finding) Add(remarks ...Remark) {
	// Copies of a finding may share their list.
	f.Remarks = slices.Concat(f.Remarks, remarks)
}

// Remark returns the finding's remark with a code, if it has one.
func (f *Finding) Remark(code Code) (remark Remark, found bool) {
	for _, remark := range f.Remarks {
		if remark.Code == code {
			return remark, true
		}
	}
	return Remark{}, false
}

// Has reports whether the finding has a remark with the code.
func (f *Finding) Has(code Code) bool {
	_, found := f.Remark(code)
	return found
}

// Drop takes back the remarks with a code.
func (f *Finding) Drop(code Code) { f.Remarks = without(f.Remarks, code) }

func without(remarks []Remark, code Code) []Remark {
	return slices.DeleteFunc(slices.Clone(remarks), func(r Remark) bool { return r.Code == code })
}

// Sentence is a published remark.
type Sentence struct {
	Code     Code   `json:"code,omitempty"`
	Text     string `json:"text"`
	Optional bool   `json:"optional,omitempty"`
}

func sentencesOf(remarks []Remark) []Sentence {
	sentences := make([]Sentence, len(remarks))
	for i, remark := range remarks {
		sentences[i] = Sentence{Code: remark.Code, Text: remark.text(), Optional: remark.Optional}
	}
	return sentences
}

// Join makes one paragraph of sentences.
func Join(sentences []Sentence) string {
	texts := make([]string, len(sentences))
	for i, sentence := range sentences {
		texts[i] = sentence.Text
	}
	return strings.Join(texts, " ")
}
