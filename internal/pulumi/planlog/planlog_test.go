package planlog_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin6"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
	"github.com/diffexplain/diffexplain/internal/pulumi/planlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// mapping calls the set of rules a list, and does not say that the password is sensitive, as a dynamic provider's does.
const mapping = `{"provider":{"resources":{"cloud_wall":{
	"password":{"type":4,"optional":true},
	"rule":{"type":5,"optional":true,"element":{"resource":{"port":{"type":2,"optional":true}}}}
}}},"resources":{"cloud_wall":{"tok":"cloud:index:Wall"}}}`

var schemas = &tfplugin6.GetProviderSchema_Response{ResourceSchemas: map[string]*tfplugin6.Schema{"cloud_wall": {Block: &tfplugin6.Schema_Block{
	Attributes: []*tfplugin6.Schema_Attribute{{Name: "password", Type: []byte(`"string"`), Sensitive: true}},
	BlockTypes: []*tfplugin6.Schema_NestedBlock{{TypeName: "rule", Nesting: tfplugin6.Schema_NestedBlock_SET, Block: &tfplugin6.Schema_Block{
		Attributes: []*tfplugin6.Schema_Attribute{{Name: "port", Type: []byte(`"number"`)}},
	}}},
}}}}

func write(log *planlog.Log, name, request string, response any) {
	entry := map[string]string{"name": name, "request": request, "response": string(must(json.Marshal(response)))}
	must(log.File.Write(append(must(json.Marshal(entry)), ",\n"...)))
}

// writePlan logs a plan that replaces the wall for a new port.
func writePlan(log *planlog.Log) {
	wall := func(port string) *tfplugin6.DynamicValue {
		return &tfplugin6.DynamicValue{Json: []byte(`{"password":null,"rule":[{"port":` + port + `}]}`)}
	}
	request := &tfplugin6.PlanResourceChange_Request{TypeName: "cloud_wall", PriorState: wall("80"), Config: wall("443")}
	write(log, "(*provider).plan", prototext.Format(request), &tfplugin6.PlanResourceChange_Response{
		PlannedState: wall("443"),
		RequiresReplace: []*tfplugin6.AttributePath{{Steps: []*tfplugin6.AttributePath_Step{
			{Selector: &tfplugin6.AttributePath_Step_AttributeName{AttributeName: "rule"}},
		}}},
	})
}

func newLog(t *testing.T) (*planlog.Log, *evidence.Schema) {
	file := must(os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600))
	t.Cleanup(func() { must(0, file.Close()) })
	log := &planlog.Log{File: file}
	write(log, "providerInfo.New.func3", "", schemas)
	log.Take()
	return log, log.Refine(must(tfschema.FromMapping([]byte(mapping))))("cloud:index:Wall")
}

func TestTheLogAddsWhatTheMappingLacks(t *testing.T) {
	_, schema := newLog(t)
	if password, rules := schema.Child(evidence.Key("password")).Is(), schema.Child(evidence.Key("rules")).Is(); !password.Sensitive || rules.Type != evidence.SetType {
		t.Errorf("password is %+v, and rules %+v", password, rules)
	}
}

func TestAPlanIsReadAndTheFileEmptied(t *testing.T) {
	log, schema := newLog(t)
	writePlan(log)
	plan := log.Take()(schema)
	if !evidence.Equal(plan.Config, plan.Planned, schema) || evidence.Equal(plan.Prior, plan.Planned, schema) {
		t.Errorf("the values are mixed up: %+v", plan)
	}
	if len(plan.Replaces) != 1 || plan.Replaces[0].String() != "rules" {
		t.Errorf("it replaces for %v", plan.Replaces)
	}
	if size := must(log.File.Stat()).Size(); size > 0 {
		t.Errorf("%d bytes are left", size)
	}
}

func TestOfTwoPlansNeitherIsTaken(t *testing.T) {
	log, _ := newLog(t)
	writePlan(log)
	writePlan(log)
	if log.Take() != nil {
		t.Error("it cannot be known which one is behind the answer")
	}
}

func TestAnotherCallIsNoPlanWhateverItsName(t *testing.T) {
	log, _ := newLog(t)
	write(log, "provider.PlanResourceChange", `planned_state:{json:"{\"planned_state\":1}"}`, &tfplugin6.ApplyResourceChange_Response{NewState: &tfplugin6.DynamicValue{}})
	if log.Take() != nil {
		t.Error("an apply was taken for a plan")
	}
}
