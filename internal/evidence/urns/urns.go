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

// parts is a URN taken apart. All are empty for a malformed one.
type parts struct {
	Stack
	qualifiedType, name string
	isValid             bool
}

func split(urn string) (p parts) {
	rest, isURN := strings.CutPrefix(urn, resource.URNPrefix)
	p.Name, rest, _ = strings.Cut(rest, resource.URNNameDelimiter)
	p.Project, rest, _ = strings.Cut(rest, resource.URNNameDelimiter)
	p.qualifiedType, p.name, p.isValid = strings.Cut(rest, resource.URNNameDelimiter)
	if !isURN || !p.isValid {
		return parts{}
	}
	return p
}

// Type returns the resource's type token, or "".
func Type(urn string) string {
	qualified := split(urn).qualifiedType
	return qualified[strings.LastIndex(qualified, resource.URNTypeDelimiter)+1:]
}

// IsDynamic reports whether the resource belongs to a dynamic provider of Pulumi's Node.js or Python SDK, which is
// code in the program itself.
func IsDynamic(urn string) bool {
	return Package(urn) == "pulumi-nodejs" || Package(urn) == "pulumi-python"
}

// IsStack reports whether the resource is the one that stands for its whole stack.
func IsStack(urn string) bool { return Type(urn) == string(resource.RootStackType) }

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
func StackOf(urn string) Stack { return split(urn).Stack }

// Name returns the resource's name, or all of a malformed URN.
func Name(urn string) string {
	if p := split(urn); p.isValid {
		return p.name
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
	parsed := resource.URN(parent)
	if parsed.IsValid() && parsed.QualifiedType() != resource.RootStackType {
		parentType = parsed.QualifiedType()
	}
	return string(resource.NewURN(tokens.QName(stack), tokens.PackageName(project), parentType, tokens.Type(token), name))
}

// OfReference takes the ID off a reference to a provider.
func OfReference(reference string) string {
	return reference[:max(0, strings.LastIndex(reference, resource.URNNameDelimiter))]
}

// IsDefaultProvider reports whether a provider is one that Pulumi makes for the resources that name none.
func IsDefaultProvider(urn string) bool { return strings.HasPrefix(Name(urn)+"_", "default_") }

// IsImplicit is true of the resources that no program declares.
func IsImplicit(urn string) bool {
	isDefaultProvider := IsProvider(urn) && IsDefaultProvider(urn)
	return IsStack(urn) || isDefaultProvider
}
