package analysis

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// siblingBytes bounds the calls that are kept to find out which resource sets what. Later resources are not considered.
const siblingBytes = 64 << 20

// siblings keeps each resource's Read and, once a note may be about a shared property, its Diff. A resource is diffed
// after those that it refers to. None is decoded unless there is such a note.
type siblings struct {
	read, diff map[string]*grpclog.Entry
	bytes      int
	wanted     bool
}

func (s *siblings) keep(entry *grpclog.Entry) {
	rpc, _ := entry.ProviderRPC()
	isKept := rpc == "Read" || rpc == "Diff" && s.wanted
	if !isKept || !entry.Answered() || s.bytes > siblingBytes {
		return
	}
	if s.read == nil {
		s.read = map[string]*grpclog.Entry{}
		s.diff = map[string]*grpclog.Entry{}
	}
	kept := s.diff
	if rpc == "Read" {
		kept = s.read
	}
	if earlier := kept[entry.URN()]; earlier != nil {
		s.bytes -= earlier.Bytes()
	}
	kept[entry.URN()], s.bytes = entry, s.bytes+entry.Bytes()
}

// sibling is a resource's values. before is nil unless this run has read it.
type sibling struct {
	urn, id               string
	inputs, state, before *structpb.Value
	// sets has, for each of the inputs' values, the names that it stands under. holds has state's values too.
	sets  map[string][]string
	holds map[string]bool
}

func (s *siblings) decode(urn string, bags *grpclog.Bags) *sibling {
	bag := func(message grpclog.Object, name string) *structpb.Value {
		return structpb.NewStructValue(bags.Decode(message[name]))
	}
	own := &sibling{urn: urn, sets: map[string][]string{}, holds: map[string]bool{}}
	if read := s.read[urn]; read != nil {
		own.id = read.Fields().Text("id")
		own.inputs = bag(read.Fields(), "inputs")
		own.before = bag(read.Fields(), "properties")
		own.state = bag(read.Answer(), "properties")
	}
	if diff := s.diff[urn]; diff != nil {
		own.id = diff.Fields().Text("id")
		own.inputs = bag(diff.Fields(), "news")
		own.state = bag(diff.Fields(), "olds")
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

// handles are the strings by which another resource may refer to this one: its ID, and each top-level value that ends
// as the ID does, such as its name or its address.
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
	return handles
}

// neighbourhood finds the resources that refer to another.
type neighbourhood struct {
	byURN  map[string]*sibling
	byLeaf map[string][]*sibling
}

func (s *siblings) all(bags *grpclog.Bags) neighbourhood {
	n := neighbourhood{map[string]*sibling{}, map[string][]*sibling{}}
	for _, urn := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(s.read)), slices.Collect(maps.Keys(s.diff)))))) {
		n.byURN[urn] = s.decode(urn, bags)
		for leaf := range n.byURN[urn].sets {
			n.byLeaf[leaf] = append(n.byLeaf[leaf], n.byURN[urn])
		}
	}
	return n
}

// referring leaves out resources of the same type, which have such properties of their own.
func (n neighbourhood) referring(own *sibling) (others []*sibling) {
	seen := map[*sibling]bool{}
	for _, handle := range slices.Compact(slices.Sorted(slices.Values(own.handles()))) {
		for _, other := range n.byLeaf[handle] {
			if !seen[other] && urns.Type(other.urn) != urns.Type(own.urn) && urns.StackOf(other.urn) == urns.StackOf(own.urn) {
				seen[other], others = true, append(others, other)
			}
		}
	}
	return others
}

// wordsOf splits a name in camel case, and takes off the plural's s.
func wordsOf(name string) (words []string) {
	start := 0
	for i, r := range name + "X" {
		if unicode.IsUpper(r) && i > start {
			words = append(words, strings.TrimSuffix(strings.ToLower(name[start:i]), "s"))
			start = i
		}
	}
	return words
}
