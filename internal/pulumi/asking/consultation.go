package asking

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/analysis"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/pulumi/plugins"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// resourceTime bounds one call, and all the experiments on one resource.
const resourceTime = 15 * time.Second

var (
	errOtherAnswer = errors.New("it now answers otherwise than it did for Pulumi")
	errOutOfTime   = fmt.Errorf("the %s for questions ran out", askingTime)
	errStopped     = errors.New("it stopped before it answered")
	errUnreadable  = errors.New("a call in the log could not be read")
)

// consultation is one configured instance of a provider.
type consultation struct {
	*Providers
	name    string
	process *plugins.Session
	// ended is why it takes no more questions.
	ended       error
	asked       atomic.Int64
	doneWaiting func()
}

// configure takes a launch's spare process. It never tries twice, as Configure may log in.
func (p *Providers) configure(instance analysis.Instance) (*consultation, error) {
	var request pulumirpc.ConfigureRequest
	switch {
	case p.spent > askingTime:
		return nil, errOutOfTime
	case grpclog.Exactly(instance.Configure, &request) != nil:
		return nil, errUnreadable
	}
	defer func(start time.Time) { p.spent += time.Since(start) }(time.Now())
	session, err := p.session(instance.Package, instance.Launch)
	if err != nil {
		return nil, err
	}
	delete(p.spare, instance.Launch)
	c := &consultation{Providers: p, name: instance.Package, process: session}
	c.doneWaiting = p.options.Waiting(func() string {
		return fmt.Sprintf("the answers of the provider %s, at resource %d", c.name, c.asked.Load())
	})
	err = within(p.ctx, startTimeout, func(ctx context.Context) error {
		defer session.Plans.Take()
		if _, err := session.Configure(ctx, &request); err != nil {
			return errors.New("it could not be configured again")
		}
		return nil
	})
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close implements [analysis.Consultation].
func (c *consultation) Close() {
	c.doneWaiting()
	c.process.Close()
}

// Schemas implements [analysis.Consultation].
func (c *consultation) Schemas() func(token string) *evidence.Schema { return c.process.Schemas }

func (c *consultation) end(why error) {
	if c.ended == nil {
		c.ended = why
		c.fail(c.name, "some or all of its answers", why)
	}
}

// call makes one call. An error of the provider's own is an answer. Any other ends the consultation, and is
// returned as a cancellation, which stops the experiments.
func (c *consultation) call(send func(context.Context) error) error {
	if c.spent > askingTime {
		c.end(errOutOfTime)
	}
	if c.ended != nil {
		return context.Canceled
	}
	start := time.Now()
	err := within(c.ctx, resourceTime, send)
	c.spent += time.Since(start)
	if _, isProviders := status.FromError(err); !isProviders {
		c.end(err)
	} else if status.Code(err) == codes.Unavailable {
		c.end(errStopped)
	}
	if c.ended != nil {
		return context.Canceled
	}
	return err
}

func (c *consultation) check(request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	defer c.process.Plans.Take()
	var response *pulumirpc.CheckResponse
	err := c.call(func(ctx context.Context) (err error) {
		response, err = c.process.Check(ctx, request)
		return err
	})
	return response, err
}

// diff also returns a recorder with the plan, if the provider logs one.
func (c *consultation) diff(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *evidence.Recorder, error) {
	var response *pulumirpc.DiffResponse
	err := c.call(func(ctx context.Context) (err error) {
		response, err = c.process.Diff(ctx, request)
		return err
	})
	return response, &evidence.Recorder{Plan: c.process.Plans.Take()}, err
}

// requests is a resource's calls as Pulumi made them. Each is nil if the log has none.
type requests struct {
	check *pulumirpc.CheckRequest
	diff  *pulumirpc.DiffRequest
}

func (c *consultation) begin(check, diff *grpclog.Entry) (r requests, ok bool) {
	c.asked.Add(1)
	var err error
	if diff != nil {
		r.diff = &pulumirpc.DiffRequest{}
		err = grpclog.Exactly(diff.Request, r.diff)
	}
	if check != nil && err == nil {
		r.check = &pulumirpc.CheckRequest{}
		err = grpclog.Exactly(check.Request, r.check)
	}
	if err != nil {
		c.end(errUnreadable)
	}
	return r, c.ended == nil
}

// Resume implements [analysis.Consultation].
func (c *consultation) Resume(recorder *evidence.Recorder, check, diff *grpclog.Entry) {
	r, ok := c.begin(check, diff)
	if !ok {
		return
	}
	var logged pulumirpc.DiffResponse
	response, seen, err := c.diff(r.diff)
	if err != nil || grpclog.Exactly(diff.Response, &logged) != nil || !sameAnswer(response, &logged) {
		c.end(errOtherAnswer)
		return
	}
	// A Check that now makes other inputs would spoil every fix that is tried through it.
	checked, _ := c.check(r.check)
	if fingerprint(checked.GetInputs()) != fingerprint(r.diff.GetNews()) {
		r.check = nil
	}
	recorder.Plan = seen.Plan
	c.equip(recorder, r)
}

func fingerprint(inputs *structpb.Struct) uint64 {
	return evidence.Fingerprint(new(evidence.Decoder).Decode(inputs), nil)
}

func sameAnswer(a, b *pulumirpc.DiffResponse) bool {
	outline := func(response *pulumirpc.DiffResponse) []string {
		answer := lineage.ReadAnswer(response)
		parts := []string{fmt.Sprint(response.GetChanges(), answer.Replaces)}
		for _, path := range answer.Paths {
			parts = append(parts, fmt.Sprint(path, answer.Forces(path)))
		}
		slices.Sort(parts)
		return parts
	}
	return slices.Equal(outline(a), outline(b))
}

// Redo implements [analysis.Consultation].
func (c *consultation) Redo(recorder *evidence.Recorder, check, diff *grpclog.Entry) (calls []explain.Call) {
	r, ok := c.begin(check, diff)
	if !ok || r.check == nil {
		return nil
	}
	checked, err := c.check(r.check)
	calls = append(calls, explain.Call{RPC: "Check", Request: r.check, Response: checked, Err: err})
	if r.diff != nil && err == nil && len(checked.GetFailures()) == 0 {
		r.diff.News = checked.GetInputs()
		response, seen, err := c.diff(r.diff)
		calls = append(calls, explain.Call{RPC: "Diff", Request: r.diff, Response: response, Err: err})
		recorder.Plan = seen.Plan
		c.equip(recorder, r)
	}
	if c.ended != nil {
		return nil
	}
	return calls
}

// equip lets the explainer run its experiments on the resource.
func (c *consultation) equip(recorder *evidence.Recorder, r requests) {
	deadline := time.Now().Add(resourceTime)
	recorder.Rediff = func(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *evidence.Recorder, error) {
		if time.Now().After(deadline) {
			return nil, nil, context.DeadlineExceeded
		}
		// The explainer's copy of state has only a stand-in for the delta.
		if olds := request.GetOlds().GetFields(); olds[evidence.DeltaKey] != nil {
			olds[evidence.DeltaKey] = r.diff.GetOlds().GetFields()[evidence.DeltaKey]
		}
		return c.diff(request)
	}
	if r.check == nil {
		return
	}
	recorder.Recheck = func(edit func(*structpb.Struct) *structpb.Struct) (*pulumirpc.CheckResponse, error) {
		if time.Now().After(deadline) {
			return nil, context.DeadlineExceeded
		}
		request := proto.CloneOf(r.check)
		request.News = edit(request.GetNews())
		return c.check(request)
	}
}
