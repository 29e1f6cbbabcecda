package audit

import (
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/samples"
)

// inputs is a resource's inputs or state, as encoding/json has them. No method changes one.
type inputs map[string]any

// mapKey is the one key of every map.
const mapKey = "key"

// at returns nil if there is nothing at the path.
func (in inputs) at(path evidence.Path) any { return path.In(map[string]any(in)) }

// with sets a value, and adds the blocks above it with what they require. A nil value removes a field.
func (in inputs) with(schema *evidence.Schema, path evidence.Path, value any) inputs {
	edited, _ := setIn(map[string]any(in), schema, path, value).(map[string]any)
	return edited
}

func (in inputs) without(path evidence.Path) inputs {
	if in.at(path) == nil {
		return in
	}
	return in.with(nil, path, nil)
}

func setIn(parent any, schema *evidence.Schema, path evidence.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if parent == nil {
		parent = firstValue(schema)
	}
	step := path[0]
	if elements, isList := parent.([]any); isList {
		elements = slices.Clone(elements)
		elements[step.Index] = setIn(elements[step.Index], schema.Child(step), path[1:], value)
		return elements
	}
	fields, _ := parent.(map[string]any)
	fields = maps.Clone(fields)
	fields[step.Key] = setIn(fields[step.Key], schema.Child(step), path[1:], value)
	if fields[step.Key] == nil {
		delete(fields, step.Key)
	}
	return fields
}

func isEmpty(value any) bool {
	fields, isObject := value.(map[string]any)
	elements, isList := value.([]any)
	return value == nil || value == any("") || (isObject && len(fields) == 0) || (isList && len(elements) == 0)
}

// required returns an object with the fields that it must have. It also sets each block whose default would get in the way.
func required(schema *evidence.Schema) map[string]any {
	fields := map[string]any{}
	for _, field := range schema.Properties().All {
		if field.Required || hasBlockDefault(field) {
			fields[field.Name] = firstValue(field)
		}
	}
	return fields
}

// firstValue is the one to try before any validator has spoken. A collection has one element.
func firstValue(schema *evidence.Schema) any {
	switch schema.Is().Type {
	case evidence.ObjectType:
		return required(schema)
	case evidence.ListType, evidence.SetType:
		return []any{firstValue(schema.Element)}
	case evidence.MapType:
		return map[string]any{mapKey: firstValue(schema.Element)}
	case evidence.BoolType:
		return true
	case evidence.IntType, evidence.FloatType:
		return samples.Numbers[0][0]
	default:
		return samples.Texts[0][0]
	}
}

// below returns the paths of a block's fields, or of a collection's one element. A scalar has none.
func below(schema *evidence.Schema, path evidence.Path) (paths []evidence.Path) {
	switch schema.Is().Type {
	case evidence.ListType, evidence.SetType:
		return []evidence.Path{path.Append(evidence.Index(0))}
	case evidence.MapType:
		return []evidence.Path{path.Append(evidence.Key(mapKey))}
	}
	for _, field := range schema.Properties().All {
		// Pulumi sets the ID and the timeouts itself.
		isPulumis := len(path) == 0 && (field.TerraformName == "id" || field.TerraformName == "timeouts") && !field.Required
		if field.Settable() && !isPulumis {
			paths = append(paths, path.Append(evidence.Key(field.Name)))
		}
	}
	return paths
}

func isScalar(schema *evidence.Schema) bool { return schema.Is().Type < evidence.ListType }

// settablePaths has the shallowest first. It reports whether there are more.
func settablePaths(schema *evidence.Schema, most int) (paths []evidence.Path, isCut bool) {
	paths = below(schema, nil)
	for i := 0; i < len(paths) && len(paths) <= most; i++ {
		paths = append(paths, below(schema.At(paths[i]), paths[i])...)
	}
	return paths[:min(len(paths), most)], len(paths) > most
}

// enclosingBlock returns the path of the innermost object above a path.
func enclosingBlock(schema *evidence.Schema, path evidence.Path) evidence.Path {
	path = path[:len(path)-1]
	for schema.At(path).Is().Type != evidence.ObjectType {
		path = path[:len(path)-1]
	}
	return path
}

func isAtOrBelow(path, above evidence.Path) bool {
	return len(path) >= len(above) && slices.Equal(path[:len(above)], above)
}
