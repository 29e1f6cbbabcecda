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

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/pulumi/planlog"
	"github.com/diffexplain/diffexplain/internal/pulumi/plugins"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// resourceTime bounds one call, and all the experiments on one resource.
const resourceTime = 15 * time.Second

var (
	errOtherAnswer = errors.New("it now gives different answers from those it gave Pulumi")
	errOutOfTime   = fmt.Errorf("the %s for questions ran out", askingTime)
	errStopped     = errors.New("it stopped before it answered")
)

// Consultation is a configured provider that takes questions about one resource after another.
type Consultation struct {
	*Providers
	name    string
	process *plugins.Session
	// logsPlans is set for the bridge's dynamic provider.
	logsPlans bool
	// ended is why it takes no more questions.
	ended       error
	asked       atomic.Int64
	doneWaiting func()
}

// configure takes a launch's spare process. It never tries twice, as Configure may log in.
func (p *Providers) configure(instance *record.Instance) (*Consultation, error) {
	if p.spent > askingTime {
		return nil, errOutOfTime
	}
	request, err := record.Exact[*pulumirpc.ConfigureRequest](instance.Configure.Request)
	if err != nil {
		return nil, err
	}
	defer func(start time.Time) { p.spent += time.Since(start) }(time.Now())
	session, err := p.session(urns.Package(instance.URN), instance.Launch)
	if err != nil {
		return nil, err
	}
	delete(p.spare, instance.Launch)
	c := &Consultation{Providers: p, name: urns.Package(instance.URN), process: session, logsPlans: instance.Name == planlog.Plugin}
	c.doneWaiting = p.options.Waiting(func() string {
		return fmt.Sprintf("the answers of the provider %s, at resource %d", c.name, c.asked.Load())
	})
	err = within(p.ctx, startTimeout, func(ctx context.Context) error {
		defer session.Plans.Take()
		if _, err := session.Configure(ctx, request); err != nil {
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

// Close ends the provider's process.
func (c *Consultation) Close() {
	c.doneWaiting()
	c.process.Close()
}

// Schemas returns nil for a provider that gives none.
func (c *Consultation) Schemas() evidence.Schemas { return c.process.Schemas }

func (c *Consultation) end(why error) {
	if c.ended == nil {
		c.ended = why
		c.fail(c.name, "some or all of its answers", why)
	}
}

// call makes one call. An error of the provider's own is an answer. Any other ends the consultation, and is
// returned as a cancellation, which stops the experiments.
func (c *Consultation) call(send func(context.Context) error) error {
	if c.spent > askingTime {
		c.end(errOutOfTime)
	}
	if c.ended != nil {
		return c.refusal()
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
		return c.refusal()
	}
	return err
}

// refusal tells the rules whether it is for lack of time that the consultation has ended.
func (c *Consultation) refusal() error {
	if errors.Is(c.ended, errOutOfTime) {
		return context.DeadlineExceeded
	}
	return context.Canceled
}

func (c *Consultation) check(request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	defer c.process.Plans.Take()
	var response *pulumirpc.CheckResponse
	err := c.call(func(ctx context.Context) (err error) {
		response, err = c.process.Check(ctx, request)
		return err
	})
	return response, err
}

// diff also returns the plan, if the provider logs one.
func (c *Consultation) diff(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, evidence.LazyPlan, error) {
	var response *pulumirpc.DiffResponse
	err := c.call(func(ctx context.Context) (err error) {
		response, err = c.process.Diff(ctx, request)
		return err
	})
	return response, c.process.Plans.Take(), err
}

// requests is a resource's calls as Pulumi made them. diff is nil if the log has none.
type requests struct {
	check *pulumirpc.CheckRequest
	diff  *pulumirpc.DiffRequest
}

func (c *Consultation) begin(question record.Question) (r requests, ok bool) {
	c.asked.Add(1)
	var err error
	r.check, err = record.Exact[*pulumirpc.CheckRequest](question.Check.Request)
	if err == nil && question.Diff != nil {
		r.diff, err = record.Exact[*pulumirpc.DiffRequest](question.Diff.Request)
	}
	if err != nil {
		c.end(err)
	}
	return r, c.ended == nil
}

// Resume sends a logged Diff again. If that gets the logged answer, it returns the plan behind it, which may be nil,
// and an asker for experiments.
func (c *Consultation) Resume(question record.Question) (evidence.LazyPlan, provider.Asker) {
	r, ok := c.begin(question)
	if !ok {
		return nil, nil
	}
	response, plan, err := c.diff(r.diff)
	if err != nil || !sameAnswer(response, question.Diff.DiffResponse()) {
		c.end(errOtherAnswer)
		return nil, nil
	}
	if plan == nil && c.logsPlans {
		c.LackPlans[c.name] = true
	}
	// A Check that now makes other inputs would spoil every fix that is tried through it.
	if checked, _ := c.check(r.check); fingerprint(checked.GetInputs()) != fingerprint(r.diff.GetNews()) {
		return plan, c.newAsker(r)
	}
	return plan, checker{c.newAsker(r)}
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

// Redo makes a logged Check and Diff anew, and returns those calls and an asker. It returns nil if it got no answer.
func (c *Consultation) Redo(question record.Question) (calls []provider.Case, asker provider.Asker) {
	r, ok := c.begin(question)
	if !ok {
		return nil, nil
	}
	calls, asker, _ = c.Try(r.check, r.diff) // The user has been told why it stopped.
	return calls, asker
}

// Try sends a Check and, if that passes, the Diff with its result as the new inputs. diff may be nil. It fails only if it
// got no answer.
func (c *Consultation) Try(check *pulumirpc.CheckRequest, diff *pulumirpc.DiffRequest) ([]provider.Case, provider.Asker, error) {
	checked, err := c.check(check)
	calls := []provider.Case{{RPC: "Check", Request: check, Response: checked, Err: err}}
	if diff != nil && err == nil && len(checked.GetFailures()) == 0 {
		diff.News = checked.GetInputs()
		response, plan, err := c.diff(diff)
		calls = append(calls, provider.Case{RPC: "Diff", Request: diff, Response: response, Err: err, Plan: plan})
	}
	if c.ended != nil {
		return nil, nil, fmt.Errorf("the provider stopped answering: %w", c.ended)
	}
	return calls, checker{c.newAsker(requests{check, diff})}, nil
}

// Constants is [plugins.Session.Constants].
func (c *Consultation) Constants(token string, path evidence.Path) (constants []string) {
	_ = c.call(func(ctx context.Context) error { // The next call tells if the provider has stopped.
		constants = c.process.Constants(ctx, token, path)
		return nil
	})
	return constants
}

// asker is a [provider.Asker] for one resource.
type asker struct {
	consultation *Consultation
	requests     requests
	deadline     time.Time
}

func (c *Consultation) newAsker(r requests) asker {
	return asker{consultation: c, requests: r, deadline: time.Now().Add(resourceTime)}
}

func (a asker) Diff(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, evidence.LazyPlan, error) {
	if time.Now().After(a.deadline) {
		return nil, nil, context.DeadlineExceeded
	}
	// The rules' copy of state has only a stand-in for the delta.
	if olds := request.GetOlds().GetFields(); olds[evidence.DeltaKey] != nil {
		olds[evidence.DeltaKey] = a.requests.diff.GetOlds().GetFields()[evidence.DeltaKey]
	}
	return a.consultation.diff(request)
}

// checker is a [provider.Checker].
type checker struct{ asker }

func (c checker) Check(edit func(*structpb.Struct) *structpb.Struct) (*pulumirpc.CheckResponse, error) {
	if time.Now().After(c.deadline) {
		return nil, context.DeadlineExceeded
	}
	request := proto.CloneOf(c.requests.check)
	request.News = edit(request.GetNews())
	return c.consultation.check(request)
}
