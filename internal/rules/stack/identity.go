package stack

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record"
)

// This file tells whether a resource that is created would be the same object in the cloud as one that goes. That is
// likely when the old ID is made of input values, and the new resource has those too. It is wrong where the service
// keeps such objects apart by something that is in neither the ID nor the provider's settings.

// leaves has a resource's strings and numbers, in lower case, by their paths.
type leaves map[string]string

func leavesByPath(bag record.Bag) leaves {
	found := leaves{}
	var collect func(v *structpb.Value, path evidence.Path)
	collect = func(v *structpb.Value, path evidence.Path) {
		for key, field := range v.GetStructValue().GetFields() {
			if !evidence.IsReserved(key) {
				collect(field, path.Append(evidence.Key(key)))
			}
		}
		for i, element := range v.GetListValue().GetValues() {
			collect(element, path.Append(evidence.Index(i)))
		}
		if text := v.GetStringValue(); text != "" {
			found[path.String()] = strings.ToLower(text)
		} else if isNumber(v) {
			found[path.String()] = strconv.FormatFloat(v.GetNumberValue(), 'f', -1, 64)
		}
	}
	collect(structpb.NewStructValue(bag.Struct()), nil)
	return found
}

// identity is what a resource's inputs must have in order to name an existing object.
type identity struct {
	// given must be equal. filledIn is what the service or the provider chose, which must be equal if it is set.
	given, filledIn leaves
}

func partsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/:,|", r) })
}

// indexOfParts finds a value among an ID's parts, from the end. It returns -1 if it is not there.
func indexOfParts(id, value []string) int {
	for start := len(id) - len(value); start >= 0 && len(value) > 0; start-- {
		if slices.Equal(id[start:start+len(value)], value) {
			return start
		}
	}
	return -1
}

// identityOf returns nil for an ID that the service assigned. settings names those of the resource's provider: an input
// of such a name, like a region, says where the object is.
func identityOf(old *record.Change, settings []string) *identity {
	id := partsOf(strings.ToLower(old.ID))
	inputs, outputs := leavesByPath(old.Inputs), leavesByPath(old.Outputs)
	own := &identity{given: leaves{}, filledIn: leaves{}}
	isGiven := make([]bool, len(id))
	isCopy := copiesAmong(inputs)
	for path, value := range inputs {
		parts := partsOf(value)
		if start := indexOfParts(id, parts); start >= 0 && !isCopy(path, value) {
			own.given[path] = value
			copy(isGiven[start:], slices.Repeat([]bool{true}, len(parts)))
		}
	}
	if !isNamedByInputs(id, isGiven) || isTime(old.ID) || isOneRevision(id, outputs) {
		return nil
	}
	for path, value := range outputs {
		if indexOfParts(id, partsOf(value)) >= 0 && !isCopy(path, value) {
			own.filledIn[path] = value
		}
	}
	for _, setting := range settings {
		if value, isSet := inputs[setting]; isSet {
			own.given[setting] = value
		} else {
			own.filledIn[setting] = outputs[setting]
		}
	}
	return own
}

// copiesAmong returns a test for a value that an input nearer the top has too, as a label often has its resource's name.
// Such a copy can change while the ID stays.
func copiesAmong(inputs leaves) func(path, value string) bool {
	leastDepth := map[string]int{}
	for path, value := range inputs {
		depth := len(evidence.ParsePath(path))
		if least, isKnown := leastDepth[value]; !isKnown || depth < least {
			leastDepth[value] = depth
		}
	}
	return func(path, value string) bool {
		least, isInput := leastDepth[value]
		return isInput && len(evidence.ParsePath(path)) > least
	}
}

var plainWord = regexp.MustCompile(`^[a-z_-]+$`)

// isNamedByInputs reports whether an ID ends in an input, and has nothing else but inputs and plain words, as in
// shop/keys/k. In an address, such as a URL or an ARN, the rest may be anything.
func isNamedByInputs(id []string, isGiven []bool) bool {
	const partsInAddress = 3
	if len(id) == 0 || !isGiven[len(id)-1] {
		return false
	}
	for i, part := range id {
		if !isGiven[i] && !plainWord.MatchString(part) {
			return len(id) > partsInAddress
		}
	}
	return true
}

func isTime(id string) bool {
	_, err := time.Parse(time.RFC3339, id)
	return err == nil
}

// isOneRevision reports whether an output gives the object's address as its name and then a number. The service then
// makes a new revision for each create, and deletes only the old one.
func isOneRevision(id []string, outputs leaves) bool {
	for _, value := range outputs {
		parts := partsOf(value)
		if last := len(parts) - 1; last > len(id) && parts[last-1] == id[len(id)-1] && strings.Trim(parts[last], "0123456789") == "" {
			return true
		}
	}
	return false
}

// isNamedBy may be called on nil, which nothing names.
func (own *identity) isNamedBy(inputs leaves) bool {
	if own == nil {
		return false
	}
	for path, value := range own.given {
		if inputs[path] != value {
			return false
		}
	}
	for path, value := range own.filledIn {
		if given, isSet := inputs[path]; isSet && given != value {
			return false
		}
	}
	return true
}

// identityOf returns nil also where the provider is replaced, as the two sides then have different settings.
func (s *Stack) identityOf(old *record.Change) *identity {
	if old.IsComponent || s.Resource(old.Provider).Step.Replaces() {
		return nil
	}
	var settings []string
	if instance := s.Providers.Serving(old.URN); instance != nil {
		if s.Resource(instance.URN).Step.Replaces() || s.Resource(instance.URN).IsReplacedBySettings() {
			return nil
		}
		if instance.Configure != nil {
			settings = slices.DeleteFunc(evidence.Keys(instance.Configure.Settings().Value()), func(key string) bool { return key == "version" })
		}
	}
	return identityOf(old, settings)
}

// newcomers finds, among resources that are created, those that name an existing object.
type newcomers struct {
	inputs map[*record.Change]leaves
	byLeaf map[scopedLeaf][]*record.Change
}

// scopedLeaf is one input of a resource, with what two resources must share to be one object.
type scopedLeaf struct {
	operation                   *record.Operation
	pack, provider, path, value string
}

func scoped(change *record.Change, path, value string) scopedLeaf {
	return scopedLeaf{change.Operation, urns.Package(change.URN), kindOf(change).provider, path, value}
}

func newcomersAmong(changes []*record.Change) newcomers {
	n := newcomers{inputs: map[*record.Change]leaves{}, byLeaf: map[scopedLeaf][]*record.Change{}}
	for _, change := range changes {
		n.inputs[change] = leavesByPath(change.Inputs)
		for path, value := range n.inputs[change] {
			at := scoped(change, path, value)
			n.byLeaf[at] = append(n.byLeaf[at], change)
		}
	}
	return n
}

// naming returns those that would be the old resource's object. own may be nil.
func (n newcomers) naming(old *record.Change, own *identity) []*record.Change {
	if own == nil {
		return nil
	}
	// Thousands of resources may share a namespace, so this starts from the rarest input.
	var candidates []*record.Change
	for path, value := range own.given {
		sharing := n.byLeaf[scoped(old, path, value)]
		if len(sharing) == 0 {
			return nil
		}
		if candidates == nil || len(sharing) < len(candidates) {
			candidates = sharing
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(fresh *record.Change) bool {
		return !own.isNamedBy(n.inputs[fresh]) || !isSameKindOfObject(old, fresh, own, n.inputs[fresh])
	})
}

var versionSuffix = regexp.MustCompile(`V\d+((Alpha|Beta)\d+)?$`)

// isVersionOf reports whether two resources have one type, apart from a version at the end of its name.
func isVersionOf(old, fresh *record.Change) bool {
	unversioned := func(change *record.Change) string {
		return versionSuffix.ReplaceAllString(urns.ShortType(change.URN), "")
	}
	return unversioned(old) == unversioned(fresh)
}

// isSameKindOfObject asks more of two unrelated types, as a service and a deployment may have one name. All their inputs
// must be equal, and not only those that make up the ID.
func isSameKindOfObject(old, fresh *record.Change, own *identity, inputs leaves) bool {
	return isVersionOf(old, fresh) || (len(inputs) > len(own.given) && maps.Equal(inputs, leavesByPath(old.Inputs)))
}
