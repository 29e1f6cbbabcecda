package evidence

import (
	"iter"
	"maps"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
)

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

	// The rest is about the last up, and is empty if that cannot be told.

	// Age is the time from its start to this run's.
	Age time.Duration
	// WasChanged reports whether it created, updated or replaced the resource. It is costly.
	WasChanged func() bool
	// EarlierInputs yields what a few ups before it recorded, newest first and without what is encrypted. It is costly.
	EarlierInputs iter.Seq[*structpb.Struct]
	// Commit is the one that it ran from, if no file differed from that. Config has an empty value for a secret or an object.
	Commit string
	Config map[string]string
}

// Readable returns one of the history's bags, with a later one's properties in the place of the encrypted.
func (h *History) Readable(bag, later *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, bag.GetFields())
	for name := range h.Encrypted {
		fields[name] = later.GetFields()[name]
		if fields[name] == nil {
			delete(fields, name)
		}
	}
	return &structpb.Struct{Fields: fields}
}
