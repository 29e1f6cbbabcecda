package tfschema

import (
	"iter"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/gofunc"
)

// Many providers pass every Create, Read and Update through one adapter, which connects or logs and then calls the real
// function. Go cannot show what a closure has captured, so only the adapter's line is seen, and it is not the one at fault.

// others yields the locators of some of a provider's other resources. An adapter serves most of them, so a few will do.
func others(provider *info.Provider, own string, sdkOf func(string) SDK) iter.Seq[Locator] {
	const enough = 30
	return func(yield func(Locator) bool) {
		names := slices.Sorted(maps.Keys(provider.Resources))
		for i := 0; i < len(names); i += len(names)/enough + 1 {
			_, exists := provider.P.ResourcesMap().GetOk(names[i])
			if !exists || names[i] == own {
				continue
			}
			if locate := sdkOf(names[i]).Locate; locate != nil && !yield(locate) {
				return
			}
		}
	}
}

var operations = []evidence.Hook{evidence.ReadHook, evidence.CreateHook, evidence.UpdateHook}

// pastAdapters puts a function of the resource's own in the place of an adapter, if it has one. Either is only the nearest.
func pastAdapters(locate Locator, others iter.Seq[Locator]) Locator {
	isAdapter := func(source *evidence.Source) bool {
		served := operationsAt(locate, source)
		if len(served) > 1 && served[0] == evidence.ReadHook {
			return true
		}
		// Two types may be one resource under two names.
		sharers := 0
		for other := range others {
			if len(served) > 0 && len(operationsAt(other, source)) > 0 {
				sharers++
			}
		}
		return sharers > 1
	}
	return func(hook evidence.Hook, names []string) *evidence.Source {
		source := locate(hook, names)
		if source == nil || !isAdapter(source) {
			return source
		}
		for _, fallback := range slices.Concat(operations, []evidence.Hook{evidence.PlanHook, evidence.UpgradeHook}) {
			if own := locate(fallback, nil); own != nil && !isAdapter(own) {
				return gofunc.Nearest(own)
			}
		}
		return gofunc.Nearest(source)
	}
}

// operationsAt returns those of a resource's operations whose function is at a source's line.
func operationsAt(locate Locator, source *evidence.Source) []evidence.Hook {
	return slices.DeleteFunc(slices.Clone(operations), func(hook evidence.Hook) bool {
		found := locate(hook, nil)
		return found == nil || found.Nearest || found.File != source.File || found.Line != source.Line
	})
}
