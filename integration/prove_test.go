package integration

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

// statedBound is the number of extra Diffs that the manual promises not to pass.
const statedBound = 40

func TestOneCulpritAmongManyTakesFewPlans(t *testing.T) {
	t.Parallel()
	const paths, culprit = 2000, "item1234"
	for mode, extra := range map[string]int{"1": 0, "prove": statedBound} {
		var plans, plansToFindIt, operations int
		th := thing{fields: fields{"labels": stringMap(), "generation": with(text(), output)}, stores: values{"generation": "1"}}
		th.called = func(string) error { operations++; return nil }
		th.customize = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			plans++
			stored, planned := d.GetChange("labels")
			var changed []string
			for key, value := range stored.(values) {
				if planned.(values)[key] != value {
					changed = append(changed, key)
				}
			}
			if plansToFindIt == 0 && slices.Equal(changed, []string{culprit}) {
				plansToFindIt = plans
			}
			if !slices.Contains(changed, culprit) {
				return nil
			}
			must(0, d.SetNewComputed("generation"))
			return d.ForceNew("generation")
		}
		labels := func(value string) *structpb.Struct {
			return properties("labels: {" + strings.Join(numbered(paths, func(name string) string { return name + ": " + value }), ", ") + "}")
		}
		var collected collector
		r := lifecycle.New(configure(t, th.server(sdkKind, collected.option(), silently(mode)), "", ""), labToken, "thing")
		must(0, r.Up(t.Context(), labels("a")))
		plans, operations = 0, 0
		must(r.Preview(t.Context(), labels("b")))
		if plans > 1+extra || operations > 0 {
			t.Errorf("mode %s: %d plans and %d other operations", mode, plans, operations)
		}
		if mode != "prove" {
			continue
		}
		notes := collected.take()
		t.Logf("found the culprit among %d paths with %d extra plans", paths, plansToFindIt-1)
		// The real plan, one with everything put right, the binary search, and the culprit alone.
		if most := 3 + int(math.Ceil(math.Log2(paths))); plansToFindIt == 0 || plansToFindIt > most {
			t.Errorf("that is more than %d", most)
		}
		replacing := slices.DeleteFunc(slices.Clone(notes), func(n explain.Note) bool { return n.Effect != explain.EffectReplace })
		expectNotes(t, replacing, []string{"labels." + culprit + " input-changed replace", "generation computed-unknown replace proved <labels." + culprit})
		if len(notes) != paths+1 || !strings.Contains(fmt.Sprint(notes), "the limit on tests") {
			t.Errorf("%d notes, or none says that the budget ran out", len(notes))
		}
	}
}
