package explaintest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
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

// numbered gives each rule a new ID, replaces it for any change, and fails as it is told to.
type numbered struct {
	firewall
	created int
	alive   map[string]bool
	// seeds holds those from which a new rule could have made its name.
	seeds map[string]bool
	// during is called in the second Create, after its rule has come to exist.
	during func() error
}

type account struct{}

func (p *numbered) Check(ctx context.Context, r *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	if len(r.GetOlds().GetFields()) == 0 {
		p.seeds[string(r.GetRandomSeed())] = true
	}
	return p.firewall.Check(ctx, r)
}

func (p *numbered) Create(ctx context.Context, r *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	p.created++
	id := fmt.Sprint(ctx.Value(account{}), p.created)
	if p.alive[id] = true; p.created == 2 && p.during() != nil {
		partial, _ := status.New(codes.Unknown, "timed out").WithDetails(&rpc.ErrorResourceInitFailed{Id: id, Properties: r.GetProperties()})
		return nil, partial.Err()
	}
	return &rpc.CreateResponse{Id: id, Properties: r.GetProperties()}, nil
}

func (p *numbered) Diff(ctx context.Context, r *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	response, err := p.firewall.Diff(ctx, r)
	response.Replaces = response.GetDiffs()
	return response, err
}

func (p *numbered) Delete(ctx context.Context, r *rpc.DeleteRequest) (*emptypb.Empty, error) {
	if ctx.Err() == nil && strings.HasPrefix(r.GetId(), fmt.Sprint(ctx.Value(account{}))) {
		delete(p.alive, r.GetId())
	}
	return &emptypb.Empty{}, ctx.Err()
}

func TestAReplacementLeavesNeitherResource(t *testing.T) {
	for trouble, during := range map[string]func(cancel func()) error{
		"":                 func(func()) error { return nil },
		"Create failed":    func(func()) error { return errors.New("half-way") },
		"context canceled": func(cancel func()) error { cancel(); return nil }, //nolint:unparam // The map decides the type.
	} {
		ctx, cancel := context.WithCancel(context.WithValue(t.Context(), account{}, "staging"))
		provider := &numbered{alive: map[string]bool{}, seeds: map[string]bool{}, during: func() error { return during(cancel) }}
		var got failures
		passed := explaintest.AssertLife(ctx, &got, explaintest.Resource{Server: provider, Token: "net:index:Rule"},
			explaintest.Create(rule("TCP", 80)), explaintest.Replace(rule("UDP", 80)))
		if cancel(); passed != (trouble == "") || !strings.Contains(got.String(), trouble) || provider.created != 2 || len(provider.alive) > 0 {
			t.Errorf("%q: passed = %v, %d were created, and %v are left: %s", trouble, passed, provider.created, provider.alive, &got)
		}
		if len(provider.seeds) != 2 {
			t.Errorf("%q: the replacement would get the automatic name of the rule that it replaces", trouble)
		}
	}
}

func TestStepsOutOfOrderFail(t *testing.T) {
	create := explaintest.Create(rule("TCP", 80))
	for _, steps := range [][]explaintest.Step{{explaintest.Refresh()}, {explaintest.Edit(rule("UDP", 80))}, {explaintest.Import("")}, {create, create}, {{}}} {
		var got failures
		if explaintest.AssertLife(t.Context(), &got, explaintest.Resource{Server: firewall{}, Token: "net:index:Rule"}, steps...) || !strings.Contains(got.String(), "must") && !strings.Contains(got.String(), "exist") {
			t.Errorf("%d steps: %s", len(steps), &got)
		}
	}
}
