// Package asking starts a run's providers again, for their schemas and to put questions to them.
package asking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/blang/semver"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/pulumi/plugins"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

const (
	// startTimeout, which bounds Configure too, is several times what the largest providers take.
	startTimeout = 20 * time.Second
	// askingTime bounds all the questions of one run, with the starts and Configures that they need.
	askingTime = time.Minute
)

// Mode says who is asked.
type Mode uint8

// The modes.
const (
	// WithinLimits leaves out a provider whose Configure or Check might do harm, or find other credentials.
	WithinLimits Mode = iota
	Always
	Never
)

// Options configures [Providers].
type Options struct {
	// Project is the folder in which Pulumi looks for its project.
	Project string
	Mode    Mode
	// Limit returns why, within the limits, no provider of a stack is asked, or "".
	Limit func(root, stack string) string
	// Say tells the user of a fault, and Waiting of a step that may take long, until done is called.
	Say     func(message string)
	Waiting func(what func() string) (done func())
}

// Providers starts a run's providers again, and tells the user of what goes wrong. Only Expect may be called while another of its methods runs.
type Providers struct {
	options Options
	// Unasked says, for each provider that was left out by design, why.
	Unasked map[string]string
	// LackPlans has the providers that were expected to log their plans, and did not.
	LackPlans map[string]bool

	ctx  context.Context
	stop context.CancelFunc
	// spare holds the process of each launch that is not configured yet.
	spare   map[record.Launch]func() (*plugins.Session, error)
	mutex   sync.Mutex
	schemas map[record.Launch]evidence.Schemas
	// barred holds the launches that are never repeated.
	barred map[record.Launch]bool
	// failed holds the providers that have had their one message.
	failed map[string]bool
	spent  time.Duration
}

// New returns providers of which none is started. They stop at once when ctx ends.
func New(ctx context.Context, options Options) *Providers {
	p := &Providers{
		options: options, Unasked: map[string]string{}, LackPlans: map[string]bool{}, failed: map[string]bool{}, barred: map[record.Launch]bool{},
		spare: map[record.Launch]func() (*plugins.Session, error){}, schemas: map[record.Launch]evidence.Schemas{},
	}
	p.ctx, p.stop = context.WithCancel(ctx)
	return p
}

// Close ends every process that is left.
func (p *Providers) Close() {
	p.stop()
	for launch, started := range p.spare {
		delete(p.spare, launch)
		if session, err := started(); err == nil {
			session.Close()
		}
	}
}

// Expect begins to start a provider, unless that has begun.
func (p *Providers) Expect(launch record.Launch) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.spare[launch] == nil {
		started := sync.OnceValues(func() (*plugins.Session, error) { return p.start(launch) })
		p.spare[launch] = started
		go started() //nolint:errcheck // Whoever needs the session gets the error.
	}
}

func (p *Providers) start(launch record.Launch) (session *plugins.Session, err error) {
	defer func() {
		if recover() != nil {
			err = grpclog.ErrInternal
		}
	}()
	program, err := plugins.Find(p.ctx, p.options.Project, launch.Plugin)
	if err != nil {
		return nil, err
	}
	err = within(p.ctx, startTimeout, func(ctx context.Context) error {
		session, err = program.Start(ctx, launch)
		return err
	})
	return session, err
}

// errSlow is the error for a provider that did not answer in time.
type errSlow time.Duration

func (e errSlow) Error() string { return fmt.Sprint("it did not answer in ", time.Duration(e)) }

// within cancels a step that takes too long. A deadline would reach the provider, which may then fail the call first.
func within(ctx context.Context, limit time.Duration, step func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(limit, func() { cancel(errSlow(limit)) }).Stop()
	if err := step(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// session waits for a launch's spare process, which stays spare.
func (p *Providers) session(name string, launch record.Launch) (*plugins.Session, error) {
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	p.Expect(launch)
	defer p.options.Waiting(func() string { return "the provider " + name + " to start again" })()
	return p.spare[launch]()
}

// fail says, once for a provider, what its notes go without.
func (p *Providers) fail(name, without string, err error) {
	if p.ctx.Err() == nil && !p.failed[name] {
		p.failed[name] = true
		p.options.Say(fmt.Sprintf("The notes on %s were made without %s: %v.", name, without, err))
	}
}

// Schemas returns nil for a provider that gives none.
func (p *Providers) Schemas(instance *record.Instance) evidence.Schemas {
	name, launch := urns.Package(instance.URN), instance.Launch
	if _, known := p.schemas[launch]; !known {
		session, err := p.session(name, launch)
		switch {
		case err == nil:
			p.schemas[launch] = session.Schemas
		case errors.Is(err, plugins.ErrNoProgram):
			p.schemas[launch], p.barred[launch] = nil, true
		default:
			p.fail(name, "its Terraform schema", err)
		}
	}
	return p.schemas[launch]
}

// MarkWriteOnly completes the schemas that [Providers.Schemas] has given for some types. The plan log has done so already.
func (p *Providers) MarkWriteOnly(instance *record.Instance, types []string) {
	if p.schemas[instance.Launch] == nil || p.spare[instance.Launch] == nil {
		return
	}
	session, err := p.session(urns.Package(instance.URN), instance.Launch)
	if err != nil || session.Plans.HasSchemas() {
		return
	}
	_ = within(p.ctx, startTimeout, func(ctx context.Context) error { // Without the marks, names still tell most.
		session.MarkWriteOnly(ctx, types)
		return nil
	})
}

// AsksAll reports whether the user wants every diff tested, even one that the answer cannot change.
func (p *Providers) AsksAll() bool { return p.options.Mode == Always }

// MayAsk reports whether an instance is to be asked about resources of a type.
func (p *Providers) MayAsk(instance *record.Instance, token string) bool {
	if p.options.Mode == Never || p.failed[urns.Package(instance.URN)] {
		return false
	}
	if p.barred[instance.Launch] {
		p.Unasked[urns.Package(instance.URN)] = plugins.ErrNoProgram.Error()
		return false
	}
	if why := p.limitOn(instance, token); why != "" {
		p.Unasked[urns.Package(instance.URN)] = why + liftLimit
		return false
	}
	return true
}

// Consult returns nil for an instance that cannot be asked.
func (p *Providers) Consult(instance *record.Instance) *Consultation {
	c, err := p.configure(instance)
	if err != nil {
		p.fail(urns.Package(instance.URN), "its answers", err)
		return nil
	}
	return c
}

const liftLimit = "; add `--prove` to ask it anyway"

// limitOn says why an instance is not to be asked about a type, or returns "".
func (p *Providers) limitOn(instance *record.Instance, token string) string {
	schemas := p.Schemas(instance)
	switch {
	case p.options.Mode == Always:
		return ""
	case schemas == nil:
		return "it has no Terraform mapping, so asking it may run your code"
	case len(schemas(token).Properties().All) == 0:
		// A native provider may give a mapping too, with only the names that `pulumi convert` needs.
		return "its Terraform mapping has no schema for " + token + ", so it may not be bridged"
	default:
		return p.limitOnAny(instance)
	}
}

// limitOnAny has the limits that hold for every kind of provider.
func (p *Providers) limitOnAny(instance *record.Instance) string {
	switch {
	case p.options.Mode == Always:
		return ""
	case instance.MapsVariables:
		return "it gets its variables from envVarMappings"
	default:
		return p.options.Limit(cmp.Or(instance.Root, p.options.Project), urns.StackOf(instance.URN).Name)
	}
}

// ConsultOther has another version check and diff an instance's settings, and returns those calls. Unless it rejects
// them, it is then configured. settings has the logged calls, either of which may be nil.
//
// Whoever names a version has lifted the limit on a provider without a
// mapping, but not those that guard against other credentials.
func (p *Providers) ConsultOther(instance *record.Instance, version semver.Version, settings record.Question) (*Consultation, []provider.Case, error) {
	if why := p.limitOnAny(instance); why != "" {
		return nil, nil, errors.New(why + liftLimit)
	}
	launch, err := plugins.OtherVersion(instance.Launch, version)
	if err != nil {
		return nil, nil, err
	}
	other := *instance
	other.Launch = launch
	calls, accepted, err := p.trySettings(&other, version, settings)
	if err != nil || !accepted {
		return nil, calls, err
	}
	c, err := p.configure(&other)
	if err != nil {
		return nil, nil, err
	}
	return c, calls, nil
}
