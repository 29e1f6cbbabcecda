package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// valueIndex finds where a string or number was copied from.
type valueIndex[Origin any] map[uint64]Origin

func (index valueIndex[Origin]) add(v *evidence.Value, origin Origin) {
	for _, scalar := range v.Scalars() {
		index[evidence.Fingerprint(scalar, nil)] = origin
	}
}

// find looks for any part of a new value or, if it was removed, of the former one.
func (index valueIndex[Origin]) find(value, former *evidence.Value) (origin Origin, found bool) {
	if value.IsEmpty() {
		value = former
	}
	for _, scalar := range value.Scalars() {
		origin, found = index[evidence.Fingerprint(scalar, nil)]
		if found {
			break
		}
	}
	return origin, found
}
