package evidence

import (
	"maps"

	"google.golang.org/protobuf/types/known/structpb"
)

// MayBeNoEdit is said of what looks like an edit when no history tells. The command takes it out of a wrapped
// provider's note when its own history does.
const MayBeNoEdit = "If you made no edit, a refresh recorded drift or a permanent diff."

// MayBeEdit is said of a respelling in the same case.
const MayBeEdit = "Or you have just edited it: a refresh overwrites the recorded inputs, so the two look alike."

// The command's text leaves these out of a plain edit's line, or says them once for a whole cascade.
const (
	NotInPlace     = "The provider cannot change it in place."
	MayTurnOutSame = "If the value turns out the same, this will not happen."
)

// TryTwice is said of a replacement whose only root is a plain edit. The command's text says it once for all of them.
const TryTwice = "If you did not make the edit that replaces, `pulumi-diff-explain run --twice -- pulumi preview` finds values that change on every run."

// TransformHasAHand is said of a value that a transform makes from the resource's own arguments, even on a plain edit's line.
const TransformHasAHand = "A resource transform has a hand in this value."

// OtherVersion starts a sentence on what the version that --against names would do about a present diff.
const OtherVersion = " Version "

// ValuesWouldTell is said of two documents that differ. The command takes it out when it shows values.
const ValuesWouldTell = "`pulumi-diff-explain run --values` names the keys, unless the document is secret."

// History says what wrote a resource's recorded inputs. The zero value says that an up did.
type History struct {
	// Imported is set when an import did, and no up has run since.
	Imported bool
	// Inputs and State are what the last up recorded, if a refresh has run since.
	Inputs, State *structpb.Struct
	// Encrypted names the properties that hold a secret there, and so cannot be read.
	Encrypted map[string]bool
	// MayHaveLeft reports whether the last up may have left a path as an earlier refresh read it. It is costly, and may be nil.
	MayHaveLeft func(Path) bool
}

// Readable returns one of the history's bags, with a later one's properties in the place of the encrypted.
func (h *History) Readable(bag, later *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, bag.GetFields())
	for name := range h.Encrypted {
		if fields[name] = later.GetFields()[name]; fields[name] == nil {
			delete(fields, name)
		}
	}
	return &structpb.Struct{Fields: fields}
}
