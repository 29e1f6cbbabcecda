package asking

import (
	"context"
	"slices"
	"time"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/pulumi/plugins"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// trySettings sends another version the CheckConfig and DiffConfig that an upgrade begins with. It returns the calls
// that the provider implements, and whether it takes the settings.
func (p *Providers) trySettings(instance *record.Instance, version semver.Version, logged record.Question) (calls []provider.Case, accepted bool, err error) {
	if logged.Check == nil {
		return nil, true, nil
	}
	checkRequest, diffRequest, err := settingsRequests(logged)
	if err != nil {
		return nil, false, err
	}
	// The plugin's version is one of the settings. A parameterized provider keeps its plugin.
	settings := checkRequest.GetNews().GetFields()
	if settings["version"] != nil && instance.Parameters == "" {
		settings["version"] = structpb.NewStringValue(version.String())
	}

	defer func(start time.Time) { p.spent += time.Since(start) }(time.Now())
	session, err := p.session(urns.Package(instance.URN), instance.Launch)
	if err != nil {
		return nil, false, err
	}
	defer p.options.Waiting(func() string { return "the provider " + urns.Package(instance.URN) + " to check its settings" })()
	err = within(p.ctx, startTimeout, func(ctx context.Context) error {
		calls, accepted = sendSettings(ctx, session, checkRequest, diffRequest)
		return ctx.Err()
	})
	return slices.DeleteFunc(calls, func(call provider.Case) bool { return isDeclined(call.Err) }), accepted, err
}

// settingsRequests makes up a DiffConfig where Pulumi sent none, from the settings as the present version checked them.
func settingsRequests(logged record.Question) (*pulumirpc.CheckRequest, *pulumirpc.DiffRequest, error) {
	check, err := record.Exact[*pulumirpc.CheckRequest](logged.Check.Request)
	if err != nil {
		return nil, nil, err
	}
	if logged.Diff != nil {
		diff, err := record.Exact[*pulumirpc.DiffRequest](logged.Diff.Request)
		return check, diff, err
	}
	// A provider that declines CheckConfig takes its settings as they are.
	settings := proto.CloneOf(check.GetNews())
	if checked, err := record.Exact[*pulumirpc.CheckResponse](logged.Check.Response); err == nil {
		settings = checked.GetInputs()
	}
	return check, &pulumirpc.DiffRequest{Urn: check.GetUrn(), Olds: settings, OldInputs: settings}, nil
}

func sendSettings(ctx context.Context, session *plugins.Session, check *pulumirpc.CheckRequest, diff *pulumirpc.DiffRequest) (calls []provider.Case, accepted bool) {
	defer session.Plans.Take()
	checked, err := session.CheckConfig(ctx, check)
	calls = append(calls, provider.Case{RPC: "CheckConfig", Request: check, Response: checked, Err: err})
	switch {
	case isDeclined(err):
		diff.News = check.GetNews()
	case err != nil || len(checked.GetFailures()) > 0:
		return calls, false
	default:
		diff.News = checked.GetInputs()
	}
	answer, err := session.DiffConfig(ctx, diff)
	calls = append(calls, provider.Case{RPC: "DiffConfig", Request: diff, Response: answer, Err: err})
	return calls, err == nil || isDeclined(err)
}

func isDeclined(err error) bool { return status.Code(err) == codes.Unimplemented }
