// Package planlog reads the log in which the bridge's dynamic provider writes its calls to a Terraform provider. That
// has the real schema and plans, which the provider's mapping and answers lack.
package planlog

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	jsoniter "github.com/json-iterator/go"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin6"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/protocol"
)

// Variable names the log. Any other provider passes over it.
const Variable = "PULUMI_TF_DEBUG_GRPC"

// Plugin is the name of the dynamic provider's program.
const Plugin = "terraform-provider"

// maxBytes bounds what one call may have logged. The largest schemas are a tenth of it.
const maxBytes = 256 << 20

// Log is the file that one provider process appends to. Its entries name no resource, so calls must come one at a
// time, each followed by [Log.Take]. Versions 5 and 6 of Terraform's protocol agree in all that is read here.
type Log struct {
	File *os.File
	// resources holds the schemas by Terraform type, not yet decoded.
	resources map[string]json.RawMessage
	decoded   map[string]*protocol.Attribute
}

// entry is a call. Its request is in protobuf's text format, and its response is Go's JSON for the message.
type entry struct{ Request, Response string }

// Take empties the file, which holds secrets. It returns the function that converts the plan among the entries, or nil
// if there was not exactly one.
func (l *Log) Take() func(*evidence.Schema) *evidence.Plan {
	text, _ := io.ReadAll(io.NewSectionReader(l.File, 0, maxBytes)) // What cannot be read has no plan.
	_ = l.File.Truncate(0)
	var plans []entry
	for line := range bytes.Lines(text) {
		var e entry
		if jsoniter.Unmarshal(bytes.TrimRight(line, ",\n"), &e) != nil {
			continue
		}
		// An entry is named after its Go caller, which differs between the protocols. So its response tells what it is.
		has := func(field string) bool {
			return jsoniter.Get([]byte(e.Response), field).ValueType() != jsoniter.InvalidValue
		}
		switch {
		case has("planned_state"):
			plans = append(plans, e)
		case l.resources == nil && has("resource_schemas"):
			l.readSchemas(e.Response)
		}
	}
	if len(plans) != 1 {
		return nil
	}
	return func(schema *evidence.Schema) *evidence.Plan { return l.convert(plans[0], schema) }
}

// HasSchemas reports whether the provider has logged Terraform's own.
func (l *Log) HasSchemas() bool { return l.resources != nil }

type planResponse struct {
	PlannedState    *tfplugin6.DynamicValue `json:"planned_state"`
	Legacy          bool                    `json:"legacy_type_system"`
	RequiresReplace []struct {
		Steps []struct{ Selector selector }
	} `json:"requires_replace"`
}

type selector struct {
	AttributeName, ElementKeyString *string
	ElementKeyInt                   int
}

func (s selector) step() tftypes.AttributePathStep {
	switch {
	case s.AttributeName != nil:
		return tftypes.AttributeName(*s.AttributeName)
	case s.ElementKeyString != nil:
		return tftypes.ElementKeyString(*s.ElementKeyString)
	default:
		return tftypes.ElementKeyInt(s.ElementKeyInt)
	}
}

func (l *Log) convert(e entry, schema *evidence.Schema) *evidence.Plan {
	var request tfplugin6.PlanResourceChange_Request
	var logged planResponse
	if (prototext.UnmarshalOptions{DiscardUnknown: true}).Unmarshal([]byte(e.Request), &request) != nil || json.Unmarshal([]byte(e.Response), &logged) != nil {
		return nil
	}
	resource := l.resource(request.GetTypeName())
	if resource == nil {
		return nil
	}
	response := &tfprotov6.PlanResourceChangeResponse{PlannedState: dynamicValue(logged.PlannedState), UnsafeToUseLegacyTypeSystem: logged.Legacy}
	for _, path := range logged.RequiresReplace {
		var steps []tftypes.AttributePathStep
		for _, step := range path.Steps {
			steps = append(steps, step.Selector.step())
		}
		response.RequiresReplace = append(response.RequiresReplace, tftypes.NewAttributePathWithSteps(steps))
	}
	values := &tfprotov6.PlanResourceChangeRequest{Config: dynamicValue(request.GetConfig()), PriorState: dynamicValue(request.GetPriorState())}
	return protocol.Plan(resource.Type, schema, values, response)
}

func dynamicValue(logged *tfplugin6.DynamicValue) *tfprotov6.DynamicValue {
	return &tfprotov6.DynamicValue{MsgPack: logged.GetMsgpack(), JSON: logged.GetJson()}
}
