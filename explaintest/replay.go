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

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// AssertReplayClean sends a configured server one resource's Check and Diff from a log that PULUMI_DEBUG_GRPC wrote, and
// fails unless there is nothing to change. The Diff gets what Check returns now. It reports whether it passed.
//
// resource is a name or a URN. Of several previews it takes the last that showed a change or failed, or else the last.
// No other call of the log is sent, its Configure included.
//
// A log holds every secret of its run in plain text. Take them out before you commit one.
func AssertReplayClean(ctx context.Context, t T, server pulumirpc.ResourceProviderServer, log io.Reader, resource string) bool {
	t.Helper()
	l := newLife(ctx, server, "")
	if err := l.replay(log, resource); err != nil {
		return l.report(t, resource, err)
	}
	return true
}

func (l *life) replay(log io.Reader, resource string) error {
	logged, err := findPreview(log, resource)
	if err != nil {
		return err
	}
	check := &pulumirpc.CheckRequest{}
	diff := (*pulumirpc.DiffRequest)(nil)
	if err = grpclog.Exactly(logged.check.Request, check); err == nil && logged.diff != nil {
		diff = &pulumirpc.DiffRequest{}
		err = grpclog.Exactly(logged.diff.Request, diff)
	}
	if err != nil {
		// The decoder's own error may quote a value.
		return fmt.Errorf("the calls from line %d of the log on are not ones that Pulumi writes", logged.check.StartLine)
	}
	plan, err := l.resource.Replay(l.ctx, check, diff)
	if err == nil && plan.Changes {
		return errors.New("the preview in the log is not clean")
	}
	return err
}

// loggedPreview is a Check and the Diff that followed it. A Check that failed has none.
type loggedPreview struct {
	check, diff *grpclog.Entry
	troubled    bool
}

func findPreview(log io.Reader, resource string) (loggedPreview, error) {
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
		found := loggedPreview{latestCheck[urn], entry, failed || entry.Answer().Text("changes") != pulumirpc.DiffResponse_DIFF_NONE.String()}
		delete(latestCheck, urn)
		switch {
		case rpc == "Check" && !failed:
			latestCheck[urn] = entry
		case rpc == "Check":
			chosen[urn] = loggedPreview{check: entry, troubled: true}
		case rpc == "Diff" && found.check != nil && (found.troubled || !chosen[urn].troubled):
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
