package provider

import (
	"fmt"
	"os"
	"testing"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

func TestMain(m *testing.M) {
	forbidTies(&valueChanges, &valueStays, &orderChanges, &orderStays, &shapeChanges, &planFails)
	forbidTies(&callFails, &stateRead, &inputRead)
	forbidTies(&imported, &importFails, &importRejected)
	forbidTies(&applied)
	os.Exit(m.Run())
}

// forbidTies makes every test fail where two rules of one stage fit. The names of their files would decide between them.
func forbidTies[Call any](occasions ...*occasion[Call]) {
	for _, o := range occasions {
		for stage, rules := range o {
			o[stage] = []rule[Call]{func(c Call, n *lineage.Node) (first *draft) {
				for _, find := range rules {
					f := find(c, n)
					if f != nil && first != nil {
						panic(fmt.Sprintf("%s and %s both fit at %s; give one an earlier stage", first.Cause, f.Cause, n.Path()))
					}
					if f != nil {
						first = f
					}
				}
				return first
			}}
		}
	}
}
