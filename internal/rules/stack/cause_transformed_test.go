package stack_test

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// transformed has a stack's transform make the checked inputs of a resource's own arguments.
func transformed(t *testing.T, r resource) run {
	encoded := func(message proto.Message) string {
		data, err := proto.Marshal(message)
		if err != nil {
			t.Fatal(err)
		}
		return base64.StdEncoding.EncodeToString(data)
	}
	result := &structpb.Struct{}
	if err := json.NewDecoder(asJSON("{" + r.checked + "}")).Decode(result); err != nil {
		t.Fatal(err)
	}
	request := encoded(&pulumirpc.TransformRequest{Parent: stackURN, Type: "cloud:index:Thing", Name: r.name})
	callback := entry("/pulumirpc.ResourceMonitor/RegisterStackTransform", "'token':'t'", "") +
		entry("/pulumirpc.Callbacks/Invoke", "'token':'t','request':'"+request+"'", "'response':'"+encoded(&pulumirpc.TransformResponse{Properties: result})+"'")
	return operation(true, run{log: callback}.then(r.run()))
}

func TestWhatATransformDid(t *testing.T) {
	cases{
		"it adds a value": {
			transformed(t, resource{name: "a", old: "'size':1", program: "'size':1", checked: "'size':1,'team':'core'", changes: "'team'"}),
			"a team transformed update",
		},
		"it passes an edit on": {
			transformed(t, resource{name: "a", old: "'name':'prod-alpha'", program: "'name':'beta'", checked: "'name':'prod-beta'", changes: "'name'"}),
			"a name input-changed update",
		},
		"it overwrites an argument": {
			transformed(t, resource{name: "a", old: "'tier':'small'", program: "'tier':'large'", checked: "'tier':'small'"}),
			"a tier transformed none",
		},
	}.check(t)
}
