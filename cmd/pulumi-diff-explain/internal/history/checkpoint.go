package history

import (
	"bytes"
	"encoding/json"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// checkpoint is a stack's resources as one operation left them, by URN.
type checkpoint map[string]resource

type resource struct {
	URN, Created    string
	IgnoreChanges   []string
	Delete          bool
	Dependencies    []string
	StackTrace      []struct{ SourcePosition string }
	Inputs, Outputs json.RawMessage
}

type deployment struct{ Resources []resource }

func (d deployment) byURN() checkpoint {
	resources := checkpoint{}
	for _, r := range d.Resources {
		if !r.Delete {
			resources[r.URN] = r
		}
	}
	return resources
}

// fill gives a history the resource's inputs and state, and reports whether they could be read.
func (r resource) fill(history *evidence.History) bool {
	var bags grpclog.Bags
	history.Encrypted = map[string]bool{}
	for _, data := range []*json.RawMessage{&r.Inputs, &r.Outputs} {
		var properties map[string]json.RawMessage
		if json.Unmarshal(*data, &properties) != nil || properties == nil {
			*data = json.RawMessage("{}")
		}
		for name, value := range properties {
			if bytes.Contains(value, []byte(pulumi.SecretSig)) && !evidence.IsReserved(name) {
				history.Encrypted[name] = true
			}
		}
	}
	history.Inputs, history.State = bags.Decode(r.Inputs), bags.Decode(r.Outputs)
	return history.Inputs != nil && history.State != nil
}
