package analysis

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// mostMasks bounds, for one kind of resource, the different sets of unknown inputs that are matched. Each costs a pass
// over the deletes.
const mostMasks = 16

// kind is what two resources must share to be one. A default provider's name changes with its version.
type kind struct {
	run             *run
	token, provider string
}

func (p *passing) kind() kind {
	provider := urns.Name(p.provider)
	if isDefault(p.provider) {
		provider = ""
	}
	return kind{p.run, urns.Type(p.urn), provider}
}

// study leaves out a default, and a name that was made from the resource's own: the old resource keeps both under an alias.
func (p *passing) study(bags *grpclog.Bags) {
	inputs := new(evidence.Decoder).Decode(bags.Decode(p.inputs))
	name := urns.Name(p.urn)
	fields, _ := grpclog.Split(p.inputs)
	p.likeness = map[string]uint64{}
	for key := range fields {
		value := inputs.Field(key)
		switch {
		case value.ContainsUnknown():
			p.unknown = append(p.unknown, key)
		case isAutoName(fields.Text(key), name) || value.IsDefault():
			p.supplied = append(p.supplied, fields.Text(key))
		case !value.IsEmpty():
			p.likeness[key] = evidence.Fingerprint(value, nil)
			p.chosen = append(p.chosen, fields.Text(key))
		}
	}
	slices.Sort(p.unknown)
}

// isAutoName recognises a resource's name followed by the random digits that Pulumi adds.
func isAutoName(text, name string) bool {
	const shortestSuffix = 7
	suffix, isNamed := strings.CutPrefix(strings.ToLower(text), strings.ToLower(name))
	suffix = strings.TrimLeft(suffix, "-_")
	return isNamed && len(suffix) >= shortestSuffix && strings.Trim(suffix, "0123456789abcdef") == ""
}

var likenessSeed = maphash.MakeSeed()

// without hashes the likeness but for some inputs.
func (p *passing) without(mask []string) (sum uint64) {
	type input struct {
		key   string
		value uint64
	}
	for key, value := range p.likeness {
		if _, isMasked := slices.BinarySearch(mask, key); !isMasked {
			sum += maphash.Comparable(likenessSeed, input{key, value})
		}
	}
	return sum
}

// pairing says which old resource each new one is, and which old ones had more than one reading.
type pairing struct {
	former map[*passing]*passing
	twins  map[*passing]bool
}

func (t *turnover) match(bags *grpclog.Bags) pairing {
	type sides struct{ old, new []*passing }
	kinds := map[kind]*sides{}
	result := pairing{map[*passing]*passing{}, map[*passing]bool{}}
	for _, urn := range slices.Sorted(maps.Keys(t.deleted)) {
		p := t.deleted[urn]
		if kinds[p.kind()] == nil {
			kinds[p.kind()] = &sides{}
		}
		kinds[p.kind()].old = append(kinds[p.kind()].old, p)
	}
	for _, urn := range slices.Sorted(maps.Keys(t.created)) {
		if p := t.created[urn]; kinds[p.kind()] != nil {
			kinds[p.kind()].new = append(kinds[p.kind()].new, p)
		}
	}
	for _, s := range kinds {
		if len(s.new) == 0 {
			continue
		}
		for _, p := range slices.Concat(s.old, s.new) {
			p.study(bags)
		}
		// A resource that only moves to another parent keeps its name, which tells it from its twins.
		for _, key := range []func(*passing) string{func(p *passing) string { return urns.Name(p.urn) }, func(*passing) string { return "" }} {
			taken := result.pair(s.old, s.new, key)
			isTaken := func(p *passing) bool { return taken[p] }
			s.old = slices.DeleteFunc(s.old, isTaken)
			s.new = slices.DeleteFunc(s.new, isTaken)
		}
	}
	return result
}

// pair takes each old and new resource that have the same key and inputs, unless either has another such partner.
func (result pairing) pair(olds, news []*passing, keyOf func(*passing) string) (taken map[*passing]bool) {
	type slot struct {
		key  string
		hash uint64
	}
	byMask := map[string][]*passing{}
	for _, p := range news {
		mask := strings.Join(p.unknown, "\x00")
		byMask[mask] = append(byMask[mask], p)
	}
	if len(byMask) > mostMasks {
		return nil
	}
	partners, only := map[*passing]int{}, map[*passing]*passing{}
	for _, alike := range byMask {
		mask := alike[0].unknown
		newsIn := map[slot][]*passing{}
		oldsIn := map[slot]int{}
		for _, p := range alike {
			// One of which nothing is known would match any other.
			if at := (slot{keyOf(p), p.without(mask)}); len(mask) == 0 || len(p.likeness) > 0 || at.key != "" {
				newsIn[at] = append(newsIn[at], p)
			}
		}
		for _, old := range olds {
			at := slot{keyOf(old), old.without(mask)}
			oldsIn[at]++
			if len(newsIn[at]) > 0 {
				partners[old] = partners[old] + len(newsIn[at])
				only[old] = newsIn[at][0]
			}
		}
		for at, count := range oldsIn {
			for _, p := range newsIn[at] {
				partners[p] = count
			}
		}
	}
	taken = map[*passing]bool{}
	for old, p := range only {
		result.twins[old] = partners[old] > 1 || partners[p] > 1
		if !result.twins[old] {
			result.former[p], taken[old], taken[p] = old, true, true
		}
	}
	return taken
}

// explainTurnover gives every delete a note: on the new resource where it is a rename.
func (a *Analysis) explainTurnover() {
	if len(a.turnover.deleted) == 0 {
		return
	}
	found := a.turnover.match(&a.bags)
	renamed := map[*passing]bool{}
	for p, old := range found.former {
		renamed[old] = true
		a.explainRename(old, p)
	}
	gone := slices.DeleteFunc(slices.Collect(maps.Values(a.turnover.deleted)), func(p *passing) bool { return renamed[p] })
	a.explainRemovals(gone, found.twins)
	slices.SortStableFunc(a.lines, compareDeletes)
}

func (a *Analysis) explainRename(old, p *passing) {
	how := "under a new name"
	if pulumi.URN(old.urn).QualifiedType() != pulumi.URN(p.urn).QualifiedType() {
		how = "under a new parent"
	}
	former := a.directory.Name(old.urn)
	line := a.engineNote(p.urn, explain.Renamed, explain.EffectDelete, "This is "+former+" "+how+": the two have one type and the same inputs. ")
	line.Operation = explain.OperationDelete
	line.Certainty = explain.Inferred
	line.CausedByURN = old.urn
	// Once state has the new URN, Pulumi looks no further for an alias.
	a.resource(p.urn).formerURN = old.urn
	if !p.isPlanned {
		line.Message += "Pulumi took them for two, and has created this one, so an alias no longer helps. It " + a.fateOf(old.urn, former) + "."
	} else {
		creates := "creates this one empty."
		if old.isComponent {
			creates = "creates this one. Its alias is passed on to the resources under it."
		}
		line.Message += "Pulumi takes them for two, so it " + a.fateOf(old.urn, former) + ", and " + creates
		line.Fixes = &[]explain.Fix{{Action: explain.ActionAddAlias, Alias: old.urn, Risk: riskOfAlias(old, p)}}
	}
	a.add(line)
}

// riskOfAlias is empty only where the two resources are one object. Equal inputs do not show that: any two buckets
// with automatic names have them.
func riskOfAlias(old, p *passing) explain.Risk {
	// Such a string is most likely an automatic name, of whatever pattern.
	isOwnPartOfID := func(text string) bool {
		return text != "" && strings.Contains(old.id, text) && !slices.Contains(p.supplied, text)
	}
	switch {
	case len(p.unknown) > 0 || hasSecret(old.inputs) || hasSecret(p.inputs):
		// These were not compared, and may force a replacement.
		return explain.RiskReplaces
	case old.isNamedByInputs() && !slices.ContainsFunc(old.supplied, isOwnPartOfID):
		return ""
	default:
		return explain.RiskTakesOver
	}
}

// isNamedByInputs reports whether the ID is made of inputs that the program chose, or is an address that ends in one, as
// a URL or an ARN does. It is false for an ID that the service assigned, even if the resource has a name of its own.
func (p *passing) isNamedByInputs() bool {
	const separators, partsInAddress = "/:,|", 3
	partsOf := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	parts := partsOf(p.id)
	var chosenParts []string
	for _, text := range p.chosen {
		own := partsOf(text)
		chosenParts = append(chosenParts, own...)
		start := len(parts) - len(own)
		if len(own) > 0 && start >= partsInAddress && slices.Equal(parts[start:], own) {
			return true
		}
	}
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(chosenParts, part) })
}
