package integration

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

var (
	// anyOrder forgives a list that has the same items, as they are spelled.
	anyOrder = func(s *schema.Schema) {
		s.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool {
			sorted := func(list any) []string {
				var items []string
				for _, item := range list.([]any) {
					items = append(items, item.(string))
				}
				return slices.Sorted(slices.Values(items))
			}
			stored, wanted := d.GetChange("tags")
			return slices.Equal(sorted(stored), sorted(wanted))
		}
	}
	lowerAndSorted = values{"tags": []any{"db", "web"}}
	reversedRules  = thing{
		fields: fields{"rules": blocksIn(schema.TypeList, fields{"name": text(), "ports": stringsIn(schema.TypeList)})},
		stores: values{"rules": []any{values{"name": "b"}, values{"name": "a"}}},
	}
	// zoneFromSetting plans the provider's token into a zone, which the cloud stores in lower case.
	zoneFromSetting = thing{
		fields: fields{"zone": with(text(), computed, forceNew)}, stores: values{"zone": "eu-1"},
		customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if d.GetRawConfig().GetAttr("zone").IsNull() {
				return d.SetNew("zone", "EU-1")
			}
			return nil
		},
	}
)

// claimCases are where a note might claim more than its evidence shows. Each has its near miss beside it.
var claimCases = []labCase{
	{
		name: "a list's order is forgiven and its case is not", thing: thing{fields: fields{"tags": with(stringsIn(schema.TypeList), anyOrder)}, stores: lowerAndSorted},
		program: "tags: [Web, db]", mode: "prove", want: []string{"tags[0] state-normalized/case update proved"},
	},
	{
		name: "neither a list's order nor its case is forgiven", thing: thing{fields: fields{"tags": stringsIn(schema.TypeList)}, stores: lowerAndSorted},
		program: "tags: [Web, db]", mode: "prove", want: []string{"tags state-normalized/order update proved", "tags[0] state-normalized/case update proved"},
	},
	{
		name: "a permanent reorder, with a refresh", thing: reversedRules, program: "rules: [{name: a}, {name: b}]", step: previewWithRefresh,
		want: []string{"rules state-normalized/order update", "rules state-normalized/order update"}, says: []string{"recurs:likely"},
	},
	{name: "an amount in another unit", thing: storing("500m"), program: "value: '0.5'", want: []string{"value state-normalized/quantity update"}},
	{name: "another amount", thing: storing("10Gi"), program: "value: 20Gi", want: []string{"value state-differs update"}},
	{
		name: "a map's key in another case", thing: thing{fields: fields{"headers": stringMap()}, stores: values{"headers": values{"x-team": "blue", "a": "b"}}},
		program: "headers: {X-Team: blue, a: b}", want: []string{"headers state-normalized/case update"}, says: []string{"fixes:match-state headers."},
	},
	{
		name: "a map's key is another", thing: thing{fields: fields{"headers": stringMap()}, stores: values{"headers": values{"team": "blue"}}},
		program: "headers: {crew: blue}", want: []string{"headers.crew state-omitted update", "headers.team state-extra update"},
	},
	{
		name: "the cloud has a longer name", thing: drifting(storing("orders"), values{"value": "public.orders"}), program: "value: orders", step: refresh,
		want: []string{"value drift update inferred"}, says: []string{"fixes:match-state value !adopts-drift, apply"},
	},
	{
		name: "the cloud has another name", thing: drifting(storing("orders"), values{"value": "reorders"}), program: "value: orders", step: refresh,
		want: []string{"value drift update"}, says: []string{"fixes:apply"},
	},
	{
		name: "a setting is planned in another spelling", thing: zoneFromSetting, config: [2]string{"token: EU-1", "token: EU-1"},
		want: []string{"zone state-normalized/case replace"}, says: []string{"the provider's token setting"},
	},
	{name: "no setting is behind the plan", thing: zoneFromSetting, config: [2]string{"token: other", "token: other"}, want: []string{"zone plan-modified replace"}},
}
