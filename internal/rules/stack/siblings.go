package stack

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/diffexplain/diffexplain/internal/record"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// sibling is a resource's values. before is nil unless this run has read it.
type sibling struct {
	urn, id               string
	inputs, state, before *structpb.Value
	// sets has, for each of the inputs' values, the names that it stands under. holds has state's values too.
	sets  map[string][]string
	holds map[string]bool
}

// lastAnswered returns the resource's last call with a method that got an answer, or nil.
func lastAnswered(resource *record.Resource, rpc string) *record.Call {
	for _, call := range slices.Backward(resource.Calls) {
		if call.RPC == rpc && call.Response.Fields != nil {
			return call
		}
	}
	return nil
}

// newSibling returns nil for a resource that was neither read nor diffed.
func newSibling(resource *record.Resource) *sibling {
	read, diff := lastAnswered(resource, "Read"), lastAnswered(resource, "Diff")
	valueOf := func(bag record.Bag) *structpb.Value { return structpb.NewStructValue(bag.Struct()) }
	own := &sibling{urn: resource.URN, sets: map[string][]string{}, holds: map[string]bool{}}
	switch {
	case diff != nil:
		own.id, own.inputs, own.state = diff.ID(), valueOf(diff.Inputs()), valueOf(diff.State())
	case read != nil:
		own.id, own.inputs, own.state = read.ID(), valueOf(read.Inputs()), valueOf(read.ReturnedState())
	default:
		return nil
	}
	if read != nil {
		own.before = valueOf(read.State())
	}
	for name, value := range own.inputs.GetStructValue().GetFields() {
		if !evidence.IsReserved(name) {
			eachLeaf(value, name, func(leaf, key string) {
				own.sets[leaf] = append(own.sets[leaf], name, key)
				own.holds[leaf] = true
			})
		}
	}
	eachLeaf(own.state, "", func(leaf, _ string) { own.holds[leaf] = true })
	return own
}

// eachLeaf visits the strings and numbers that say something, in lower case and with the nearest key. A JSON document
// is opened, as the cloud may spell it otherwise.
func eachLeaf(v *structpb.Value, key string, visit func(leaf, key string)) {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_NumberValue:
		if kind.NumberValue != 0 {
			visit(strconv.FormatFloat(kind.NumberValue, 'f', -1, 64), key)
		}
	case *structpb.Value_StringValue:
		text := strings.TrimSpace(kind.StringValue)
		document := &structpb.Value{}
		if strings.HasPrefix(text, "{") && len(text) <= evidence.MaxDocumentBytes && grpclog.Exactly([]byte(text), document) == nil {
			eachLeaf(document, key, visit)
		} else if text != "" {
			visit(strings.ToLower(text), key)
		}
	case *structpb.Value_ListValue:
		for _, element := range kind.ListValue.GetValues() {
			eachLeaf(element, key, visit)
		}
	case *structpb.Value_StructValue:
		for name, field := range kind.StructValue.GetFields() {
			if !evidence.IsReserved(name) && name != pulumi.SigKey {
				eachLeaf(field, name, visit)
			}
		}
	}
}

func leavesOf(v *structpb.Value) []string {
	leaves := map[string]bool{}
	eachLeaf(v, "", func(leaf, _ string) { leaves[leaf] = true })
	return slices.Sorted(maps.Keys(leaves))
}

// handles are the strings by which another resource may refer to this one: its ID, the last part of that, and each
// top-level value that ends so, such as its name or its address.
func (s *sibling) handles() []string {
	const shortest = 3
	id := strings.ToLower(s.id)
	handles := []string{id}
	stem := id[strings.LastIndexAny(id, "/:")+1:]
	for _, value := range s.state.GetStructValue().GetFields() {
		text := strings.ToLower(value.GetStringValue())
		if len(stem) >= shortest && strings.HasSuffix(text, stem) {
			handles = append(handles, text)
		}
	}
	if len(stem) >= shortest {
		handles = append(handles, stem)
	}
	return handles
}

// neighbourhood finds the resources that refer to another. It keeps decoded only those that are asked for, as a stack
// may have thousands.
type neighbourhood struct {
	record *record.Record
	// byLeaf has the resources that have a string or number among their inputs.
	byLeaf map[string][]string
	// dependents has the resources that take an input from one.
	dependents map[string][]string
	decoded    map[string]*sibling
}

func newNeighbourhood(r *record.Record) *neighbourhood {
	n := &neighbourhood{record: r, byLeaf: map[string][]string{}, dependents: map[string][]string{}, decoded: map[string]*sibling{}}
	for _, resource := range r.Resources() {
		if own := newSibling(resource); own != nil {
			for leaf := range own.sets {
				n.byLeaf[leaf] = append(n.byLeaf[leaf], own.urn)
			}
		}
		for _, dependencies := range dependenciesOf(r.LastDeclaration(resource.URN)) {
			for _, urn := range dependencies {
				n.dependents[urn] = append(n.dependents[urn], resource.URN)
			}
		}
	}
	return n
}

// sibling returns nil for a resource that was neither read nor diffed.
func (n *neighbourhood) sibling(urn string) *sibling {
	if n.decoded[urn] == nil {
		n.decoded[urn] = newSibling(n.record.Resource(urn))
	}
	return n.decoded[urn]
}

// referring leaves out resources of the same type, which have such properties of their own.
func (n *neighbourhood) referring(own *sibling) (others []*sibling) {
	candidates := slices.Clone(n.dependents[own.urn])
	for _, handle := range own.handles() {
		candidates = append(candidates, n.byLeaf[handle]...)
	}
	slices.Sort(candidates)
	for _, urn := range slices.Compact(candidates) {
		if n.sibling(urn) != nil && urns.Type(urn) != urns.Type(own.urn) && urns.StackOf(urn) == urns.StackOf(own.urn) {
			others = append(others, n.sibling(urn))
		}
	}
	return others
}

// wordsOf splits a name in camel case, and gives each word in the singular.
func wordsOf(name string) (words []string) {
	start := 0
	for i, r := range name + "X" {
		if unicode.IsUpper(r) && i > start {
			words = append(words, singular(strings.ToLower(name[start:i])))
			start = i
		}
	}
	return words
}

func singular(word string) string {
	if stem, isPlural := strings.CutSuffix(word, "ies"); isPlural {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}
