package provider

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// settingChanges is how one DiffConfig found a provider's settings changed. It is not altered once it is stored.
type settingChanges struct {
	keys []string
	// values knows which setting each changed value, old or new, belongs to.
	values valueIndex[string]
	// former holds, for each setting, an object as it was before an entry was added to it.
	former map[string]*evidence.Value
	// moved is set when the old settings are those of another instance, from which some resource comes.
	moved bool
	// upgrade is set when the version is among the keys.
	upgrade *evidence.Upgrade
}

func (c *settingChanges) add(key string, values ...*evidence.Value) {
	if !slices.Contains(c.keys, key) {
		c.keys = append(c.keys, key)
	}
	for _, v := range values {
		c.values.add(v, key)
	}
}

// instances holds a provider's instances by URN. A plugin's process serves one, and a log has them all.
type instances struct {
	mutex sync.Mutex
	byURN map[string]*instance
	// anyChanged spares most runs the search.
	anyChanged atomic.Bool
}

type instance struct {
	// configured is set from Configure to the next CheckConfig.
	configured bool
	// compared holds the fingerprints of the settings that DiffConfig has been given as the old ones.
	compared map[uint64]bool
	changes  []settingChanges
}

func (all *instances) get(urn string) *instance {
	if all.byURN == nil {
		all.byURN = map[string]*instance{}
	}
	if all.byURN[urn] == nil {
		all.byURN[urn] = &instance{compared: map[uint64]bool{}}
	}
	return all.byURN[urn]
}

// configured takes an empty URN, which an older engine's Configure has, for every instance.
func (all *instances) configured(urn string, configured bool) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if urn != "" {
		all.get(urn).configured = configured
		return
	}
	for _, each := range all.byURN {
		each.configured = configured
	}
}

// compared notes a DiffConfig, and reports whether it is on a resource's behalf and whether it has been made before.
func (all *instances) compared(urn string, old uint64) (forResource, repeated bool) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	own := all.get(urn)
	repeated, own.compared[old] = own.compared[old], true
	return own.configured, repeated
}

func (all *instances) changed(urn string, changes settingChanges) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	own := all.get(urn)
	if len(changes.keys) > 0 {
		own.changes = append(own.changes, changes)
		all.anyChanged.Store(true)
	}
}

// settingChanges returns the changes of each instance that the resource may belong to.
func (c *call) settingChanges() (changes []settingChanges) {
	if c.instances == nil || !c.instances.anyChanged.Load() {
		return nil
	}
	c.instances.mutex.Lock()
	defer c.instances.mutex.Unlock()
	for _, urn := range slices.Sorted(maps.Keys(c.instances.byURN)) {
		if !slices.Contains(c.OtherInstances, urn) {
			changes = append(changes, c.instances.byURN[urn].changes...)
		}
	}
	return changes
}
