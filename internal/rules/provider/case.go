package provider

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Case is one finished call, with all that is known about it. Only RPC and Request must be set.
type Case struct {
	// RPC is the method's short name, such as "Diff".
	RPC               string
	Request, Response proto.Message
	Err               error

	// Schema is that of the resource's type.
	Schema *evidence.Schema
	// Plan is Terraform's side of the call. It is costly to convert, so it is asked for only when there is something to explain.
	Plan evidence.LazyPlan

	// The rest is known only to the command.

	// History returns what the stack's history says of the resource, or nil if it does not tell. It may read files, so
	// it is asked for only when it could matter.
	History func() *evidence.History
	// Preview is the answer to the Update or Create that followed a Diff in a preview, or nil.
	Preview func() *structpb.Struct
	// InProgram is set when a program declares the resource, which it does not under `pulumi import`.
	InProgram bool
	// Upgrade is a change of version that the provider's own calls do not show.
	Upgrade *evidence.Upgrade
	// OtherInstances has the URNs of the provider's instances that the resource is known not to belong to.
	OtherInstances []string
	// RestoresInPlace is set for a refresh's Read when the Diff that followed is known to replace nothing.
	RestoresInPlace bool
}

// Asker puts questions about one resource to its provider. It is the wrap's own handler, or a provider that the command
// has started again. Each method fails with a cancellation once the time for questions is spent.
type Asker interface {
	// Diff also returns the plan behind the answer, or nil.
	Diff(*pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, evidence.LazyPlan, error)
}

// Checker is an [Asker] that can also repeat the resource's Check.
type Checker interface {
	Asker
	// Check checks what edit makes of the program's inputs.
	Check(edit func(program *structpb.Struct) *structpb.Struct) (*pulumirpc.CheckResponse, error)
}
