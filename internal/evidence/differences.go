package evidence

// Difference is a place at which two values part.
type Difference struct {
	// Path has the indexes of the first value, or of the second for an element that only it has.
	Path   Path
	Schema *Schema
	A, B   *Value
	// Reordered is set for a list whose elements stand in another order.
	Reordered bool
}

// Differences lists the narrowest places at which two values are not the [Same].
func Differences(a, b *Value, schema *Schema) []Difference {
	var found []Difference
	var path Path
	var walk func(a, b *Value, schema *Schema)
	descend := func(step Step, a, b *Value, parent *Schema) {
		path = append(path, step)
		walk(a, b, parent.Child(step))
		path = path[:len(path)-1]
	}
	walk = func(a, b *Value, schema *Schema) {
		switch {
		case a.Kind() == Object && b.Kind() == Object:
			for _, key := range Keys(a, b) {
				descend(Key(key), a.Field(key), b.Field(key), schema)
			}
		case a.Kind() == List && b.Kind() == List && a.Len() > 0 && b.Len() > 0:
			pairing := NewProfile(a.Elements(), schema).Align(NewProfile(b.Elements(), schema))
			if pairing.Reordered() && schema.Is().Type != SetType {
				found = append(found, Difference{Path: path.Append(), Schema: schema, A: a, B: b, Reordered: true})
			}
			paired := make([]bool, b.Len())
			for i, j := range pairing.To {
				descend(Index(i), a.Index(i), b.Index(j), schema)
				if j >= 0 {
					paired[j] = true
				}
			}
			for j := range paired {
				if !paired[j] {
					descend(Index(j), nil, b.Index(j), schema)
				}
			}
		case !Same(a, b, schema):
			found = append(found, Difference{Path: path.Append(), Schema: schema, A: a, B: b})
		}
	}
	walk(a, b, schema)
	return found
}
