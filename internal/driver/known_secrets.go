package driver

import (
	"slices"
	"strconv"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/record"
)

// knownSecrets holds the text of every secret that the run has shown. A provider may copy one, or a part of one, to a
// property that has no mark.
type knownSecrets struct{ secrets.Texts }

// learnFromLog reads the secrets that the log marks, and those of the stack's configuration.
func (k *knownSecrets) learnFromLog(r *record.Record) {
	messages, config := r.Secrets()
	for _, message := range messages {
		k.learnHidden(structpb.NewStructValue(message.Struct()), nil, secrets.View{Marks: &secrets.Marks{}})
	}
	for _, value := range config {
		k.Add(value)
	}
}

// learnFromCalls reads the plain text of a resource's secrets, old ones included, and tells the view their keys.
func (k *knownSecrets) learnFromCalls(resource *record.Resource, view secrets.View) {
	var bags []record.Bag
	for _, call := range resource.Calls {
		bags = slices.Concat(bags, call.Request.Bags(), call.Response.Bags())
	}
	for _, declared := range resource.Declarations {
		bags = append(bags, declared.Program, declared.Outputs)
	}
	slices.Sort(bags)
	for _, bag := range slices.Compact(bags) {
		decoded := bag.Struct()
		view.Hide(new(evidence.Decoder).Decode(decoded))
		k.learnHidden(structpb.NewStructValue(decoded), nil, view)
	}
}

// learnHidden reads the values that carry a mark, or stand where the view hides them.
func (k *knownSecrets) learnHidden(v *structpb.Value, path evidence.Path, view secrets.View) {
	fields := v.GetStructValue().GetFields()
	signature := fields[pulumi.SigKey].GetStringValue()
	isSecretOutput := signature != "" && fields["secret"].GetBoolValue()
	switch {
	case signature == pulumi.SecretSig || isSecretOutput:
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
	isCollection := len(v.GetStructValue().GetFields())+len(v.GetListValue().GetValues()) > 0
	anyText(v, false, func(text string) bool {
		if !isCollection || !secrets.IsCommonplace(text) {
			k.Add(text)
		}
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
		if evidence.IsReserved(key) {
			continue
		}
		isInKey := keys && test(key)
		if isInKey || anyText(field, keys, test) {
			return true
		}
	}
	return slices.ContainsFunc(v.GetListValue().GetValues(), func(element *structpb.Value) bool { return anyText(element, keys, test) })
}

// within reports whether a value, or one of its keys, may show part of a secret.
func (k *knownSecrets) within(v *structpb.Value) bool {
	return anyText(v, true, func(text string) bool { return strings.Contains(text, record.PulumisMask) || k.ShowIn(text) })
}
