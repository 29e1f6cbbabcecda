package explaintest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

// AssertReplayClean sends a configured server one resource's Check and Diff from a log that PULUMI_DEBUG_GRPC wrote, and
// fails unless there is nothing to change. The Diff gets what Check returns now. It reports whether it passed.
//
// resource is a name or a URN. Of several previews it takes the last that showed a change or failed, or else the last.
// No other call of the log is sent, its Configure included.
//
// A log holds every secret of its run in plain text. Commit only the case.json that `pulumi-diff-explain repro` writes.
func AssertReplayClean(ctx context.Context, t T, server pulumirpc.ResourceProviderServer, log io.Reader, resource string) bool {
	t.Helper()
	l := newLife(ctx, server, "")
	plan, err := l.replay(log, resource, hasChange)
	if err == nil && plan.Changes {
		err = errors.New("the preview in the log is not clean")
	}
	return err == nil || l.report(t, resource, err)
}

// AssertReplayEditSeen is [AssertReplayClean] for a log of an edit. It fails unless the preview shows a change and drops
// no part of the edit. Of several previews it takes the last whose inputs were edited, or else the last.
func AssertReplayEditSeen(ctx context.Context, t T, server pulumirpc.ResourceProviderServer, log io.Reader, resource string) bool {
	t.Helper()
	l := newLife(ctx, server, "")
	plan, err := l.replay(log, resource, hasEdit)
	if err == nil && l.losesEdit(plan) {
		err = errEditIsLost
	}
	return err == nil || l.report(t, resource, err)
}

func hasChange(diff *grpclog.Entry) bool {
	return diff.Answer().Text("changes") != pulumirpc.DiffResponse_DIFF_NONE.String()
}

func hasEdit(diff *grpclog.Entry) bool {
	request := &pulumirpc.DiffRequest{}
	return grpclog.Exactly(diff.Request, request) != nil || !proto.Equal(request.GetOldInputs(), request.GetNews())
}

// replay prefers a preview that failed, or whose Diff passes the test.
func (l *life) replay(log io.Reader, resource string, isWanted func(diff *grpclog.Entry) bool) (lifecycle.Plan, error) {
	logged, err := findPreview(log, resource, isWanted)
	if err != nil {
		return lifecycle.Plan{}, err
	}
	check := &pulumirpc.CheckRequest{}
	diff := (*pulumirpc.DiffRequest)(nil)
	if err = grpclog.Exactly(logged.check.Request, check); err == nil && logged.diff != nil {
		diff = &pulumirpc.DiffRequest{}
		err = grpclog.Exactly(logged.diff.Request, diff)
	}
	if err != nil {
		// The decoder's own error may quote a value.
		return lifecycle.Plan{}, fmt.Errorf("the calls from line %d of the log on are not ones that Pulumi writes", logged.check.StartLine)
	}
	return l.resource.Replay(l.ctx, check, diff)
}

// loggedPreview is a Check and the Diff that followed it. A Check that failed has none.
type loggedPreview struct {
	check, diff *grpclog.Entry
	isPreferred bool
}

func findPreview(log io.Reader, resource string, isWanted func(diff *grpclog.Entry) bool) (loggedPreview, error) {
	chosen := map[string]loggedPreview{}
	latestCheck := map[string]*grpclog.Entry{}
	for entry, err := range grpclog.Entries(log) {
		// A crash cuts a log off, and is a reason to send it in.
		if errors.Is(err, grpclog.ErrCutOff) && len(chosen) > 0 {
			break
		} else if err != nil {
			return loggedPreview{}, fmt.Errorf("the log cannot be read: %w", err)
		}
		rpc, isProviders := entry.ProviderRPC()
		isOfResource := entry.URN() == resource || urns.Name(entry.URN()) == resource
		if !isProviders || entry.Started() || !isOfResource {
			continue
		}
		urn := entry.URN()
		failed := entry.Failure() != nil || entry.Answer()["failures"] != nil
		found := loggedPreview{latestCheck[urn], entry, failed || (rpc == "Diff" && isWanted(entry))}
		delete(latestCheck, urn)
		switch {
		case rpc == "Check" && !failed:
			latestCheck[urn] = entry
		case rpc == "Check":
			chosen[urn] = loggedPreview{check: entry, isPreferred: true}
		case rpc == "Diff" && found.check != nil && (found.isPreferred || !chosen[urn].isPreferred):
			chosen[urn] = found
		}
	}
	named := slices.Sorted(maps.Keys(chosen))
	switch len(named) {
	case 0:
		return loggedPreview{}, errors.New("the log has no Check and Diff of such a resource; record a `pulumi preview` in which it exists already")
	case 1:
		return chosen[named[0]], nil
	default:
		return loggedPreview{}, errors.New("several resources of the log have this name; give one of the URNs " + strings.Join(named, ", "))
	}
}
