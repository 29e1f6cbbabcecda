// Package urns takes URNs apart. Pulumi's own accessors panic on a malformed one, which a log may hold.
package urns

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
)

// ProviderPrefix starts the type of a provider resource.
const ProviderPrefix = "pulumi:providers:"

// Type returns the resource's type token, or "".
func Type(urn string) string {
	if parsed := resource.URN(urn); parsed.IsValid() {
		return string(parsed.Type())
	}
	return ""
}

// IsProvider reports whether the resource is a provider.
func IsProvider(urn string) bool { return strings.HasPrefix(Type(urn), ProviderPrefix) }

// ShortType is the type as Pulumi shows it, less the module "index".
func ShortType(urn string) string {
	parts := strings.Split(Type(urn), ":")
	if len(parts) == 3 {
		parts[1], _, _ = strings.Cut(parts[1], "/")
	}
	return strings.Replace(strings.Join(parts, ":"), ":index:", ":", 1)
}

// Stack is one stack of a project.
type Stack struct{ Project, Name string }

// StackOf is empty for a malformed URN.
func StackOf(urn string) Stack {
	if parsed := resource.URN(urn); parsed.IsValid() {
		return Stack{parsed.Project().String(), parsed.Stack().String()}
	}
	return Stack{}
}

// Name returns the resource's name, or all of a malformed URN.
func Name(urn string) string {
	if parsed := resource.URN(urn); parsed.IsValid() {
		return parsed.Name()
	}
	return urn
}

// Package returns the name of the provider that serves the resource, or that the resource is.
func Package(urn string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(Type(urn), ProviderPrefix), ":")
	return name
}

// Of returns the URN of the resource that a provider's request is about, or "".
func Of(request proto.Message) string {
	switch request := request.(type) {
	case interface{ GetUrn() string }:
		return request.GetUrn()
	case *pulumirpc.ConstructRequest:
		return New(request.GetStack(), request.GetProject(), request.GetParent(), request.GetType(), request.GetName())
	default:
		return ""
	}
}

// New returns the URN that the engine gives a resource. parent may be empty.
func New(stack, project, parent, token, name string) string {
	var parentType tokens.Type
	if parsed := resource.URN(parent); parsed.IsValid() && parsed.QualifiedType() != resource.RootStackType {
		parentType = parsed.QualifiedType()
	}
	return string(resource.NewURN(tokens.QName(stack), tokens.PackageName(project), parentType, tokens.Type(token), name))
}
