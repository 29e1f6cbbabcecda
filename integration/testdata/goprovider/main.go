// Command provider is made with pulumi-go-provider, and has the line that docs/providers.md gives.
package main

import (
	"context"
	"log"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/diffexplain/diffexplain/middleware"
)

func main() {
	provider, err := infer.NewProviderBuilder().WithResources(infer.Resource(Greeting{})).Build()
	if err == nil {
		err = middleware.Main("example", p.RawServer("example", "1.0.0", provider))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Greeting stores its text in upper case.
type (
	Greeting     struct{}
	GreetingArgs struct {
		Text string `pulumi:"text"`
	}
)

func (Greeting) Create(_ context.Context, request infer.CreateRequest[GreetingArgs]) (infer.CreateResponse[GreetingArgs], error) {
	return infer.CreateResponse[GreetingArgs]{ID: "greeting", Output: GreetingArgs{strings.ToUpper(request.Inputs.Text)}}, nil
}

func (Greeting) Diff(_ context.Context, request infer.DiffRequest[GreetingArgs, GreetingArgs]) (infer.DiffResponse, error) {
	if request.State == request.Inputs {
		return infer.DiffResponse{}, nil
	}
	return infer.DiffResponse{HasChanges: true, DetailedDiff: map[string]p.PropertyDiff{"text": {Kind: p.UpdateReplace}}}, nil
}
