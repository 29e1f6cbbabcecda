package explaintest_test

import (
	"context"
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/explaintest"
)

// troubled is a firewall that goes wrong after its rule has come to exist.
type troubled struct {
	firewall
	trouble string
	deleted []string
}

func (p *troubled) Create(ctx context.Context, r *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	if p.trouble != "Create fails half-way" {
		return p.firewall.Create(ctx, r)
	}
	partial, _ := status.New(codes.Unknown, "timed out").WithDetails(&rpc.ErrorResourceInitFailed{Id: "rule", Properties: r.GetProperties()})
	return nil, partial.Err()
}

func (p *troubled) Diff(ctx context.Context, r *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if p.trouble == "Diff panics" {
		panic(p.trouble)
	}
	return p.firewall.Diff(ctx, r)
}

func (p *troubled) Delete(_ context.Context, r *rpc.DeleteRequest) (*emptypb.Empty, error) {
	p.deleted = append(p.deleted, r.GetId())
	return &emptypb.Empty{}, nil
}

// stopping ends a test at its first error, as testify's require does.
type stopping struct{ printer }

func (stopping) Errorf(string, ...any) { panic("the test stops") }

func TestWhatWasCreatedIsDeleted(t *testing.T) {
	for _, trouble := range []string{"Create fails half-way", "Diff panics", "the assertion fails"} {
		provider := &troubled{trouble: trouble}
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s: the test went on", trouble)
				}
			}()
			explaintest.AssertConverges(stopping{}, provider, "net:index:Rule", rule("tcp", 80))
		}()
		if len(provider.deleted) != 1 || provider.deleted[0] != "rule" {
			t.Errorf("%s: deleted %q", trouble, provider.deleted)
		}
	}
}
