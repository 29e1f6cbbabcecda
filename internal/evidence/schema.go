package evidence

import (
	"strconv"
	"strings"
)

// Type is a property's Terraform type.
type Type uint8

// The types. AnyType is a dynamic type, or one that is not known.
const (
	AnyType Type = iota
	BoolType
	IntType
	FloatType
	StringType
	ListType
	SetType
	MapType
	ObjectType
)

func (t Type) String() string {
	return [...]string{"any type", "boolean", "integer", "number", "string", "list", "set", "map", "object"}[t]
}

// Origin says where a schema came from, and so what its silence means.
type Origin uint8

const (
	// Mapping is a GetMapping reply. It lacks Terraform's defaults, conflicts, functions and write-only marks.
	Mapping Origin = iota
	// SDKv2 is the live schema of an SDKv2 resource.
	SDKv2
	// Framework is the live schema of a Plugin Framework resource.
	Framework
)

// The sources of a default, as they appear in a note's detail.
const (
	FromSchema   = "schema"
	FromBridge   = "bridge"
	FromEnv      = "env"
	FromConfig   = "provider-config"
	FromAutoName = "autoname"
	FromFunction = "function"
)

// Default is one place from which a property may get its value.
type Default struct {
	Source string
	// Name is the environment variable or the provider's configuration key.
	Name string
	// Terraform is set for a default of the Terraform schema, as opposed to one that the bridge adds.
	Terraform bool
	// Current returns what the source gives today. It is nil, or reports false, where that cannot be known
	// without running code that must not be run again.
	Current func() (Value, bool)
}

// Traits is what a schema says about a property apart from its parts.
type Traits struct {
	Type   Type
	Origin Origin
	// Name is Pulumi's name and TerraformName Terraform's. Both are empty for an element. A whole resource has
	// its Terraform type.
	Name, TerraformName string
	// Wrappers counts the one-element lists (MaxItemsOne) that Terraform has around the value and Pulumi has not.
	Wrappers int
	// WrappedInSet is set when one of those is a set.
	WrappedInSet bool
	// MayBeSet is set on a list of a mapping that has no sets. The dynamic provider's calls every set a list.
	MayBeSet bool

	Required, Optional, Computed, ForceNew bool
	Sensitive, WriteOnly, Deprecated       bool
	// StateFunc, Suppressor and Transform are set when the property has a StateFunc, is at or below a
	// DiffSuppressFunc, or has a bridge Transform.
	StateFunc, Suppressor, Transform bool

	// CustomizesDiff is set on a whole SDKv2 resource with a CustomizeDiff, which can force a replacement for any change.
	CustomizesDiff bool
	// LacksImporter is set on a whole resource that is known not to support import.
	LacksImporter bool
	// Defaults are in order of precedence.
	Defaults []Default
	// Excludes holds the Terraform paths of ConflictsWith and ExactlyOneOf.
	Excludes []string
}

// Schema describes a property in Pulumi's shape. A nil *Schema knows nothing, and all its methods work.
type Schema struct {
	Traits
	// Element describes the elements of a list, set or map.
	Element *Schema
	// Fields is called on first use, since some schemas have hundreds of thousands of nested blocks.
	Fields func() *Fields
	// Locate is set on a whole resource whose code is in this process. It returns the function that plays a part at a
	// path, or nil. The result is shared.
	Locate func(Hook, Path) *Source
}

// Fields holds an object's properties.
type Fields struct {
	All                 []*Schema
	ByName, ByTerraform map[string]*Schema
}

var (
	noTraits Traits
	noFields Fields
)

// Is returns the schema's traits, which are all unset for a nil schema.
func (s *Schema) Is() *Traits {
	if s == nil {
		return &noTraits
	}
	return &s.Traits
}

// Settable reports whether a program may set the property, as far as is known.
func (t *Traits) Settable() bool { return !t.Computed || t.Optional || t.Required }

// IsOrdered reports whether the order of the elements is known to matter.
func (t *Traits) IsOrdered() bool { return t.Type == ListType && !t.MayBeSet }

// Live reports whether the schema is the provider's own, and so complete.
func (t *Traits) Live() bool { return t.Origin != Mapping }

// Properties returns an object's fields; other types have none.
func (s *Schema) Properties() *Fields {
	if s == nil || s.Fields == nil {
		return &noFields
	}
	return s.Fields()
}

// Child returns the schema one step down, or nil.
func (s *Schema) Child(step Step) *Schema {
	if s.Is().Type == ObjectType {
		return s.Properties().ByName[step.Key]
	}
	if s == nil {
		return nil
	}
	return s.Element
}

// At returns the schema at a path, or nil.
func (s *Schema) At(path Path) *Schema {
	for _, step := range path {
		s = s.Child(step)
	}
	return s
}

// TerraformPath spells a path as Terraform does, with "*" for a set's element. It is empty when unknown.
func (s *Schema) TerraformPath(path Path) string {
	parts := make([]string, 0, len(path)+1)
	for i, step := range path {
		child := s.Child(step)
		kind := s.Is().Type
		switch {
		case kind == ObjectType && child == nil, s == nil && i == 0:
			return ""
		case kind == ObjectType:
			parts = append(parts, child.TerraformName)
		case step.IsKey():
			parts = append(parts, step.Key)
		case kind == SetType || s.Is().MayBeSet || step.Index < 0:
			parts = append(parts, "*")
		default:
			parts = append(parts, strconv.Itoa(step.Index))
		}
		s = child
		if i < len(path)-1 {
			for range s.Is().Wrappers {
				parts = append(parts, "0")
			}
		}
	}
	return strings.Join(parts, ".")
}

// PulumiPath turns the steps of a Terraform path, as in a flatmap key, into a Pulumi path. A set's element
// becomes AnyIndex, and "#" or "%" CountIndex. It stops at the first step that the schema does not have.
func (s *Schema) PulumiPath(steps []string) Path {
	var path Path
	for len(steps) > 0 {
		step := Key(steps[0])
		kind := s.Is().Type
		switch {
		case kind == ObjectType:
			field := s.Properties().ByTerraform[steps[0]]
			if field == nil {
				return path
			}
			step = Key(field.Name)
		case steps[0] == "#" || steps[0] == "%":
			return append(path, Index(CountIndex))
		case kind == SetType:
			step = Index(AnyIndex)
		case kind == ListType:
			i, _ := strconv.Atoi(steps[0])
			step = Index(i)
		case kind != MapType:
			return path
		case s.Origin == SDKv2:
			// SDKv2 maps hold only scalars, so further dots are part of the key.
			return append(path, Key(strings.Join(steps, ".")))
		}
		path, s = append(path, step), s.Child(step)
		steps = steps[min(len(steps), 1+s.Is().Wrappers):]
	}
	return path
}

// InPulumiShape renames a Terraform value's attributes and removes its one-element lists. It takes over v.
func (s *Schema) InPulumiShape(v Value) Value {
	key := v.key
	for range s.Is().Wrappers {
		if v.kind != List || len(v.children) > 1 {
			break
		}
		if len(v.children) == 0 {
			return Value{key: key}
		}
		v = v.children[0]
	}
	if v.kind == List && s.Is().Type == ObjectType && s.Wrappers == 0 {
		// The bridge makes a tuple an object.
		for i := range v.children {
			v.children[i].key = "t" + strconv.Itoa(i)
		}
		v.kind = Object
	}
	if v.kind == Object && s.Is().Type == ObjectType {
		known := v.children[:0]
		for _, child := range v.children {
			// SDKv2 adds "id" and "timeouts" to values without having them in the schema.
			if field := s.Properties().ByTerraform[child.key]; field != nil {
				known = append(known, field.InPulumiShape(child).Named(field.Name))
			}
		}
		return NewObject(known).Named(key)
	}
	if s != nil && s.Element != nil {
		for i := range v.children {
			v.children[i] = s.Element.InPulumiShape(v.children[i])
		}
	}
	return v.Named(key)
}

// Printable cuts a path at the first sensitive attribute on it.
func (s *Schema) Printable(path Path) Path {
	for i, step := range path {
		s = s.Child(step)
		if s.Is().Sensitive {
			return path[:i+1]
		}
	}
	return path
}

// WithoutSetIndexes returns the path with each index into a set as AnyIndex.
func (s *Schema) WithoutSetIndexes(path Path) Path {
	general := path.Append()
	for i, step := range path {
		if s.Is().Type == SetType {
			general[i] = Index(AnyIndex)
		}
		s = s.Child(step)
	}
	return general
}

// OutermostSet returns the path of the first set that path passes through.
func (s *Schema) OutermostSet(path Path) (Path, bool) {
	for i, step := range path {
		if s.Is().Type == SetType || s.Is().WrappedInSet {
			return path[:i], true
		}
		s = s.Child(step)
	}
	return path, false
}

// OutermostUnindexed returns the path of the first collection on path whose elements may have no fixed index.
func (s *Schema) OutermostUnindexed(path Path) Path {
	path, _ = s.OutermostSet(path)
	for i, step := range path {
		if s.Is().MayBeSet {
			return path[:i]
		}
		s = s.Child(step)
	}
	return path
}

// ResourceType is one of a provider's.
type ResourceType struct {
	Token string
	// StateVersion is that of its Terraform schema.
	StateVersion int
}

// Schemas returns the schema for a Pulumi type token, or nil.
type Schemas func(token string) *Schema

// Of may be called on nil, which has no schemas.
func (s Schemas) Of(token string) *Schema {
	if s == nil {
		return nil
	}
	return s(token)
}
