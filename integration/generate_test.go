package integration

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

type shape int

const (
	aString shape = iota
	anInteger
	aBoolean
	anOutput
	aMap
	aStringList
	aStringSet
	aBlock
	aBlockList
	aBlockSet
)

// property is a generated schema, from which both an SDKv2 and a Plugin Framework one are built.
type property struct {
	name, terraformName                        string
	shape                                      shape
	children                                   []*property
	inSet                                      bool
	forceNew, defaulted, computed, suppressing bool
}

type generator struct {
	*rand.Rand
	serial int
}

func newGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// word is new each time, or now and then one of a few, so that elements have values in common.
func (g *generator) word() string {
	if g.oneIn(4) {
		return fmt.Sprint("common", g.IntN(2))
	}
	return g.newWord()
}

func (g *generator) newWord() string {
	g.serial++
	return fmt.Sprint("word", g.serial)
}

func (g *generator) properties(depth int, inSet bool) []*property {
	properties := make([]*property, 2+g.IntN(4))
	for i := range properties {
		p := &property{inSet: inSet}
		// The first is always a plain string, which tells elements apart.
		if limit := []int{int(aBlock), int(aBlockSet) + 1}[min(depth, 1)]; i > 0 {
			p.shape = shape(g.IntN(limit))
		}
		suffix := "alue"
		if slices.Contains([]shape{aStringList, aStringSet, aBlockList, aBlockSet}, p.shape) {
			suffix = "alues"
		}
		p.name, p.terraformName = fmt.Sprintf("%cV%s", 'a'+i, suffix), fmt.Sprintf("%c_v%s", 'a'+i, suffix)
		if p.shape == aString {
			p.forceNew, p.defaulted = g.oneIn(4), i > 0 && g.oneIn(2)
		}
		if p.shape >= aBlock {
			p.children = g.properties(depth-1, inSet || p.shape == aBlockSet)
		}
		properties[i] = p
	}
	return properties
}

func (g *generator) object(properties []*property) values {
	object := values{properties[0].name: g.newWord()}
	for _, p := range properties[1:] {
		if p.shape != anOutput && !g.oneIn(4) {
			object[p.name] = g.value(p)
		}
	}
	return object
}

func (g *generator) value(p *property) any {
	switch p.shape {
	case aString:
		return g.word()
	case anInteger:
		return float64(1 + g.IntN(5))
	case aBoolean:
		return g.oneIn(2)
	case aMap:
		return values{"one": g.word(), "two": g.word()}
	case aBlock:
		return g.object(p.children)
	default:
		elements := make([]any, 1+g.IntN(4))
		for i := range elements {
			elements[i] = g.element(p)
		}
		return elements
	}
}

func (g *generator) element(p *property) any {
	if p.children == nil {
		return g.newWord()
	}
	return g.object(p.children)
}

// site is one property of one object in a program.
type site struct {
	*property
	object values
	path   pulumi.PropertyPath
}

// sites lists every property of every object, whether set or not.
func sites(properties []*property, object values, path pulumi.PropertyPath) []site {
	var all []site
	for _, p := range properties {
		here := append(slices.Clone(path), p.name)
		all = append(all, site{p, object, here})
		switch v := object[p.name].(type) {
		case values:
			all = append(all, sites(p.children, v, here)...)
		case []any:
			for i, element := range v {
				if block, ok := element.(values); ok {
					all = append(all, sites(p.children, block, append(slices.Clone(here), i))...)
				}
			}
		}
	}
	return all
}

func deepCopy[T any](v T) T {
	switch original := any(v).(type) {
	case values:
		clone := maps.Clone(original)
		for key, field := range clone {
			clone[key] = deepCopy(field)
		}
		return any(clone).(T)
	case []any:
		clone := slices.Clone(original)
		for i := range clone {
			clone[i] = deepCopy(clone[i])
		}
		return any(clone).(T)
	default:
		return v
	}
}

const generatedDefault = "fallback"

func sdkFields(properties []*property) fields {
	built := fields{}
	for _, p := range properties {
		s := map[shape]func() *schema.Schema{
			aString: text, aMap: stringMap,
			anInteger:   func() *schema.Schema { return optional(schema.TypeInt) },
			aBoolean:    func() *schema.Schema { return optional(schema.TypeBool) },
			anOutput:    func() *schema.Schema { return with(text(), output) },
			aStringList: func() *schema.Schema { return stringsIn(schema.TypeList) },
			aStringSet:  func() *schema.Schema { return stringsIn(schema.TypeSet) },
			aBlock:      func() *schema.Schema { return oneBlock(sdkFields(p.children)) },
			aBlockList:  func() *schema.Schema { return blocksIn(schema.TypeList, sdkFields(p.children)) },
			aBlockSet:   func() *schema.Schema { return blocksIn(schema.TypeSet, sdkFields(p.children)) },
		}[p.shape]()
		s.ForceNew, s.Computed = p.forceNew, s.Computed || p.computed
		if p.defaulted {
			s.Default = generatedDefault
		}
		if p.suppressing {
			never(s)
		}
		built[p.terraformName] = s
	}
	return built
}

// keepState is the Plugin Framework's way to swallow an edit.
type keepState struct{ planmodifier.String }

func (keepState) PlanModifyString(_ context.Context, request planmodifier.StringRequest, response *planmodifier.StringResponse) {
	if !request.StateValue.IsNull() {
		response.PlanValue = request.StateValue
	}
}

func frameworkString(p *property) pfschema.StringAttribute {
	attribute := pfschema.StringAttribute{Optional: true, Computed: p.computed}
	// The framework matches a set's elements by value, so a default inside one never settles.
	if p.defaulted && !p.inSet {
		attribute.Computed, attribute.Default = true, stringdefault.StaticString(generatedDefault)
	}
	if p.suppressing {
		attribute.PlanModifiers = append(attribute.PlanModifiers, keepState{stringplanmodifier.UseStateForUnknown()})
	}
	if p.forceNew {
		attribute.PlanModifiers = append(attribute.PlanModifiers, stringplanmodifier.RequiresReplace())
	}
	return attribute
}

func frameworkAttributes(properties []*property) attributes {
	built := attributes{}
	for _, p := range properties {
		nested := pfschema.NestedAttributeObject{Attributes: frameworkAttributes(p.children)}
		built[p.terraformName] = map[shape]pfschema.Attribute{
			aString: frameworkString(p), anOutput: computedString, aMap: labelMap,
			anInteger:   pfschema.Int64Attribute{Optional: true},
			aBoolean:    pfschema.BoolAttribute{Optional: true},
			aStringList: pfschema.ListAttribute{Optional: true, ElementType: types.StringType},
			aStringSet:  pfschema.SetAttribute{Optional: true, ElementType: types.StringType},
			aBlock:      pfschema.SingleNestedAttribute{Optional: true, Attributes: nested.Attributes},
			aBlockList:  pfschema.ListNestedAttribute{Optional: true, NestedObject: nested},
			aBlockSet:   pfschema.SetNestedAttribute{Optional: true, NestedObject: nested},
		}[p.shape]
	}
	return built
}

func generatedThing(properties []*property, k kind) thing {
	if k == frameworkKind {
		return thing{attributes: frameworkAttributes(properties)}
	}
	return thing{fields: sdkFields(properties)}
}
