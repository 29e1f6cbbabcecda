package repro

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// isInSettings reports whether the provider's settings have a text anywhere. An SDK may send a block of them as JSON.
func (m *maker) isInSettings(text string) bool {
	return strings.Contains(strings.ToLower(fmt.Sprint(m.Settings)), strings.ToLower(text))
}

// leaveOutSettings removes from state the entries that the provider's settings add to a map, such as default tags. They can
// have no stand-ins, because the provider that we ask still has the real settings. For the same reason it now plans to add
// them, which a maintainer's provider will not, so that part of its answers is left out too.
func (m *maker) leaveOutSettings() {
	without := m.now
	for _, path := range m.entriesFromSettings() {
		inMap := path[:len(path)-1]
		without = without.without(inMap, path[len(inMap):])
		m.fromSettings = append(m.fromSettings, path)
		// The bridge reports a map that was empty as a whole.
		if len(asBag(inMap.In(without.state))) == 0 {
			m.fromSettings = append(m.fromSettings, inMap)
		}
	}
	if m.fromSettings != nil && !m.try(without) {
		m.fromSettings = nil
	}
}

func (m *maker) entriesFromSettings() (paths []evidence.Path) {
	rewriter{m.Schema, func(path evidence.Path, value any, isKey bool) any {
		isEntry := !isKey && !isName(m.Schema, path)
		isOnlyInState := path.In(m.now.program) == nil && path.In(m.now.old) == nil
		if isEntry && isOnlyInState && m.isInSettings(path[len(path)-1].Key) && m.isInSettings(fmt.Sprint(value)) {
			paths = append(paths, path.Append())
		}
		return value
	}}.value(nil, m.now.state)
	return paths
}

func (m *maker) isFromSettings(path evidence.Path) bool {
	return slices.ContainsFunc(m.fromSettings, func(entry evidence.Path) bool { return slices.Equal(entry, path) })
}

// withoutSettings returns a Diff's answer as it would be without the entries that [maker.leaveOutSettings] has removed.
func (m *maker) withoutSettings(answer *pulumirpc.DiffResponse) *pulumirpc.DiffResponse {
	rest := proto.CloneOf(answer)
	maps.DeleteFunc(rest.GetDetailedDiff(), func(path string, _ *pulumirpc.PropertyDiff) bool { return m.isFromSettings(evidence.ParsePath(path)) })
	if len(rest.GetDetailedDiff()) == len(answer.GetDetailedDiff()) {
		return answer
	}
	stillDiffers := map[string]bool{}
	for path := range rest.GetDetailedDiff() {
		stillDiffers[evidence.ParsePath(path).Top()] = true
	}
	isGone := func(path string) bool { return !stillDiffers[evidence.ParsePath(path).Top()] }
	rest.Diffs, rest.Replaces = slices.DeleteFunc(rest.GetDiffs(), isGone), slices.DeleteFunc(rest.GetReplaces(), isGone)
	if len(stillDiffers) == 0 {
		rest.Changes = pulumirpc.DiffResponse_DIFF_NONE
	}
	return rest
}
