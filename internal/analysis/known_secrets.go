package analysis

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// pulumisMask is what Pulumi puts in the place of a secret that it finds in a string.
const pulumisMask = "[secret]"

// knownSecrets holds the text of every secret that the run has shown. A provider may copy one, or a part of one, to a
// property that has no mark.
type knownSecrets struct{ secrets.Texts }

// learnFrom reads the secrets that an entry marks, and those of the stack's configuration.
func (k *knownSecrets) learnFrom(entry *grpclog.Entry, bags *grpclog.Bags) {
	for _, message := range []json.RawMessage{entry.Request, entry.Response} {
		if hasSecret(message) {
			k.learnHidden(structpb.NewStructValue(bags.Decode(message)), nil, secrets.View{Marks: &secrets.Marks{}})
		}
	}
	var keys []string
	var config map[string]string
	fields := entry.Fields()
	if fields["configSecretKeys"] != nil && fields.Decode(map[string]any{"configSecretKeys": &keys, "config": &config}) {
		for _, key := range keys {
			k.Add(config[key])
		}
	}
}

// learnHidden reads the values that carry a mark, or stand where the view hides them.
func (k *knownSecrets) learnHidden(v *structpb.Value, path evidence.Path, view secrets.View) {
	fields := v.GetStructValue().GetFields()
	signature := fields[pulumi.SigKey].GetStringValue()
	switch {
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
		k.Add(text)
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

// within reports whether a value, or one of its keys, may show part of a secret.
func (k *knownSecrets) within(v *structpb.Value) bool {
	return anyText(v, true, func(text string) bool { return strings.Contains(text, pulumisMask) || k.ShowIn(text) })
}
