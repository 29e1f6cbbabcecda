package analysis

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/secrets"
)

const (
	// shortestSought is the length from which a secret is looked for inside other text, as in Pulumi's own filter.
	shortestSought = 3
	// shortestPart is the length from which a value is taken to be cut out of a secret that holds it.
	shortestPart = 8
	// pulumisMask is what Pulumi puts in the place of a secret that it finds in a string.
	pulumisMask = "[secret]"
)

// knownSecrets holds the text of every secret that the run has shown. A provider may copy one to a property that has
// no mark, also as part of a URL, a document or a header. All comparing is in lower case.
type knownSecrets struct {
	texts map[string]bool
	// spellings holds each text in the encodings that are looked for.
	spellings []string
}

// learnFrom reads the secrets that an entry marks, and those of the stack's configuration.
func (k *knownSecrets) learnFrom(entry *grpclog.Entry, bags *grpclog.Bags) {
	for _, message := range []json.RawMessage{entry.Request, entry.Response} {
		if hasSecret(message) {
			k.learnHidden(structpb.NewStructValue(bags.Decode(message)), nil, secrets.View{Marks: &secrets.Marks{}})
		}
	}
	var keys []string
	var config map[string]string
	if fields := entry.Fields(); fields["configSecretKeys"] != nil && fields.Decode(map[string]any{"configSecretKeys": &keys, "config": &config}) {
		for _, key := range keys {
			k.add(config[key])
		}
	}
}

// learnHidden reads the values that carry a mark, or stand where the view hides them.
func (k *knownSecrets) learnHidden(v *structpb.Value, path evidence.Path, view secrets.View) {
	fields := v.GetStructValue().GetFields()
	switch signature := fields[pulumi.SigKey].GetStringValue(); {
	case signature == pulumi.SecretSig || signature != "" && fields["secret"].GetBoolValue():
		k.learn(fields["value"])
		return
	case len(path) > 0 && view.IsSecret(path):
		k.learn(v)
		return
	}
	for key, field := range fields {
		k.learnHidden(field, append(path, evidence.Key(key)), view)
	}
	for i, element := range v.GetListValue().GetValues() {
		k.learnHidden(element, append(path, evidence.Index(i)), view)
	}
}

func (k *knownSecrets) learn(v *structpb.Value) {
	anyText(v, false, func(text string) bool {
		k.add(text)
		return false
	})
}

// anyText reports whether a string or number in a value, or with keys a key, passes the test.
func anyText(v *structpb.Value, keys bool, test func(string) bool) bool {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return test(kind.StringValue)
	case *structpb.Value_NumberValue:
		return test(strconv.FormatFloat(kind.NumberValue, 'f', -1, 64))
	}
	for key, field := range v.GetStructValue().GetFields() {
		if !evidence.IsReserved(key) && (keys && test(key) || anyText(field, keys, test)) {
			return true
		}
	}
	return slices.ContainsFunc(v.GetListValue().GetValues(), func(element *structpb.Value) bool { return anyText(element, keys, test) })
}

func (k *knownSecrets) add(text string) {
	if text = strings.TrimSpace(text); text == "" || k.texts[strings.ToLower(text)] {
		return
	}
	if k.texts == nil {
		k.texts = map[string]bool{}
	}
	if k.texts[strings.ToLower(text)] = true; len(text) < shortestSought {
		return
	}
	var spellings []string
	for _, spelling := range spellingsOf(text) {
		if len(spelling) >= shortestSought {
			spellings = append(spellings, strings.ToLower(spelling))
		}
	}
	slices.Sort(spellings)
	k.spellings = append(k.spellings, slices.Compact(spellings)...)
	// A copy of a key or a certificate may be indented, or have other line ends.
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortestPart {
			k.add(line)
		}
	}
	if document := (&structpb.Value{}); strings.ContainsAny(text[:1], "{[") && grpclog.Exactly([]byte(text), document) == nil {
		k.learn(document)
	}
}

func spellingsOf(text string) []string {
	quoted, _ := json.Marshal(text) // Any string can be written.
	spellings := []string{
		text, strings.Trim(string(quoted), `"`), strings.Trim(strconv.Quote(text), `"`), strings.ReplaceAll(text, "'", "''"),
		url.QueryEscape(text), url.PathEscape(text), url.User(text).String(), hex.EncodeToString([]byte(text)),
	}
	// Inside longer text, base64 spells it in one of three ways, less the ends that it shares with its neighbours.
	for skipped := range min(3, len(text)) {
		whole := []byte(text[skipped : len(text)-(len(text)-skipped)%3])
		spellings = append(spellings, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return spellings
}

// within reports whether a value holds a secret, or is a part of one.
func (k *knownSecrets) within(v *structpb.Value) bool {
	holds := func(text string) bool {
		text = strings.ToLower(text)
		return k.texts[strings.TrimSpace(text)] || strings.Contains(text, pulumisMask) ||
			slices.ContainsFunc(k.spellings, func(spelling string) bool { return strings.Contains(text, spelling) })
	}
	isPart := func(text string) bool {
		text = strings.ToLower(text)
		return len(text) >= shortestPart && slices.ContainsFunc(k.spellings, func(spelling string) bool { return strings.Contains(spelling, text) })
	}
	return anyText(v, true, holds) || anyText(v, false, isPart)
}
