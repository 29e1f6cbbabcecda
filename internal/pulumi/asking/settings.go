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

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/analysis"
	"github.com/diffexplain/diffexplain/internal/pulumi/plugins"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// trySettings sends another version the CheckConfig and DiffConfig that an upgrade begins with. It returns the calls
// that the provider implements, and whether it takes the settings.
func (p *Providers) trySettings(instance analysis.Instance, version semver.Version, check, diff *grpclog.Entry) (calls []explain.Call, accepted bool, err error) {
	if check == nil {
		return nil, true, nil
	}
	checkRequest, diffRequest, err := settingsRequests(check, diff)
	if err != nil {
		return nil, false, err
	}
	// The plugin's version is one of the settings. A parameterized provider keeps its plugin.
	settings := checkRequest.GetNews().GetFields()
	if settings["version"] != nil && instance.Parameters == "" {
		settings["version"] = structpb.NewStringValue(version.String())
	}

	defer func(start time.Time) { p.spent += time.Since(start) }(time.Now())
	session, err := p.session(instance.Package, instance.Launch)
	if err != nil {
		return nil, false, err
	}
	defer p.options.Waiting(func() string { return "the provider " + instance.Package + " to check its settings" })()
	err = within(p.ctx, startTimeout, func(ctx context.Context) error {
		calls, accepted = sendSettings(ctx, session, checkRequest, diffRequest)
		return ctx.Err()
	})
	return slices.DeleteFunc(calls, func(call explain.Call) bool { return isDeclined(call.Err) }), accepted, err
}

// settingsRequests makes up a DiffConfig where Pulumi sent none, from the settings as the present version checked them.
func settingsRequests(check, diff *grpclog.Entry) (*pulumirpc.CheckRequest, *pulumirpc.DiffRequest, error) {
	checkRequest := &pulumirpc.CheckRequest{}
	checked := &pulumirpc.CheckResponse{}
	if grpclog.Exactly(check.Request, checkRequest) != nil {
		return nil, nil, errUnreadable
	}
	// CheckConfig2 has another name for the settings. Every provider still takes the older call.
	if settings := check.Fields()["newInputs"]; settings != nil {
		checkRequest.News = new(grpclog.Bags).Decode(settings)
	}
	if grpclog.Exactly(check.Response, checked) != nil {
		// A provider that declines CheckConfig takes its settings as they are.
		checked.Inputs = proto.CloneOf(checkRequest.GetNews())
	}
	diffRequest := &pulumirpc.DiffRequest{Urn: checkRequest.GetUrn(), Olds: checked.GetInputs(), OldInputs: checked.GetInputs()}
	if diff != nil && grpclog.Exactly(diff.Request, diffRequest) != nil {
		return nil, nil, errUnreadable
	}
	return checkRequest, diffRequest, nil
}

func sendSettings(ctx context.Context, session *plugins.Session, check *pulumirpc.CheckRequest, diff *pulumirpc.DiffRequest) (calls []explain.Call, accepted bool) {
	defer session.Plans.Take()
	checked, err := session.CheckConfig(ctx, check)
	calls = append(calls, explain.Call{RPC: "CheckConfig", Request: check, Response: checked, Err: err})
	switch {
	case isDeclined(err):
		diff.News = check.GetNews()
	case err != nil || len(checked.GetFailures()) > 0:
		return calls, false
	default:
		diff.News = checked.GetInputs()
	}
	answer, err := session.DiffConfig(ctx, diff)
	calls = append(calls, explain.Call{RPC: "DiffConfig", Request: diff, Response: answer, Err: err})
	return calls, err == nil || isDeclined(err)
}

func isDeclined(err error) bool { return status.Code(err) == codes.Unimplemented }
