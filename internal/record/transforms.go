package record

import (
	"cmp"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Transform is what the resource transforms did to one registration.
type Transform struct {
	// Arguments is the inputs before them.
	Arguments Bag
	// ChangedOptions names the options that they changed.
	ChangedOptions []string
}

// transforms follows the resource transforms that the engine calls back into the program for. A registration is
// logged as the program sent it, before them.
type transforms struct {
	// tokens has the callbacks that are resource transforms. Others serve invoke transforms and hooks.
	tokens map[string]bool
	// results holds what they have made so far of each resource that is being registered.
	results map[unregistered]*pulumirpc.TransformResponse
}

// unregistered names a resource that has no URN yet.
type unregistered struct{ parent, token, name string }

func newTransforms() transforms {
	return transforms{tokens: map[string]bool{}, results: map[unregistered]*pulumirpc.TransformResponse{}}
}

func (t *transforms) learn(callbacks ...*pulumirpc.Callback) {
	for _, callback := range callbacks {
		t.tokens[callback.GetToken()] = true
	}
}

func (t *transforms) readStackTransform(entry *grpclog.Entry) {
	callback := &pulumirpc.Callback{}
	if grpclog.Exactly(entry.Request, callback) == nil {
		t.learn(callback)
	}
}

func (t *transforms) readCallback(entry *grpclog.Entry) {
	sent, returned := &pulumirpc.CallbackInvokeRequest{}, &pulumirpc.CallbackInvokeResponse{}
	if !entry.Answered() || grpclog.Exactly(entry.Request, sent) != nil || grpclog.Exactly(entry.Response, returned) != nil {
		return
	}
	request, response := &pulumirpc.TransformRequest{}, &pulumirpc.TransformResponse{}
	if !t.tokens[sent.GetToken()] || proto.Unmarshal(sent.GetRequest(), request) != nil || proto.Unmarshal(returned.GetResponse(), response) != nil {
		return
	}
	t.results[unregistered{request.GetParent(), request.GetType(), request.GetName()}] = &pulumirpc.TransformResponse{
		Properties: cmp.Or(response.GetProperties(), request.GetProperties()),
		Options:    cmp.Or(response.GetOptions(), request.GetOptions()),
	}
}

// transformableOptions are those that matter here, by the name that a transform and a registration both give them.
var transformableOptions = []string{
	"ignoreChanges", "replaceOnChanges", "protect", "retainOnDelete", "deleteBeforeReplace", "deletedWith", "replaceWith", "replacementTrigger",
	"additionalSecretOutputs", "aliases", "provider",
}

// apply makes a registration what the engine went by.
func (t *transforms) apply(registration *Registration, s *store) {
	key := unregistered{registration.Request.GetParent(), registration.Request.GetType(), registration.Request.GetName()}
	result := t.results[key]
	if result == nil {
		return
	}
	delete(t.results, key)
	registration.Transform = &Transform{Arguments: registration.Program}
	registration.Program = s.keepStruct(result.GetProperties())

	request, options := registration.Request.ProtoReflect(), result.GetOptions().ProtoReflect()
	for _, name := range transformableOptions {
		own, theirs := request.Descriptor().Fields().ByJSONName(name), options.Descriptor().Fields().ByJSONName(name)
		if !request.Get(own).Equal(options.Get(theirs)) {
			registration.Transform.ChangedOptions = append(registration.Transform.ChangedOptions, name)
		}
		if options.Has(theirs) {
			request.Set(own, options.Get(theirs))
		} else {
			request.Clear(own)
		}
	}
}
