package repro

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/record"
)

// bag is inputs or state, as encoding/json has them.
type bag = map[string]any

// example is all that a provider is told of a resource. Its bags are never changed in place.
type example struct {
	program, old bag
	// state is nil if the resource's Check failed, so that Pulumi sent no Diff.
	state   bag
	id      string
	ignored []evidence.Path
}

var errNoPreview = errors.New("the log has no Check of this resource")

// exampleOf takes the resource's last Check that a Diff followed, or else its last.
func exampleOf(r *record.Resource, schema *evidence.Schema) (e example, err error) {
	check, diff := r.LastCall("Check"), (*record.Call)(nil)
	for i := 1; i < len(r.Calls); i++ {
		if r.Calls[i-1].RPC == "Check" && r.Calls[i].RPC == "Diff" {
			check, diff = r.Calls[i-1], r.Calls[i]
		}
	}
	if check == nil {
		return e, errNoPreview
	}
	checkRequest, err := record.Exact[*pulumirpc.CheckRequest](check.Request)
	e.program, e.old = checkRequest.GetNews().AsMap(), checkRequest.GetOlds().AsMap()
	if diff != nil && err == nil {
		var request *pulumirpc.DiffRequest
		request, err = record.Exact[*pulumirpc.DiffRequest](diff.Request)
		e.state, e.id = request.GetOlds().AsMap(), request.GetId()
		for _, entry := range request.GetIgnoreChanges() {
			e.ignored = append(e.ignored, evidence.ParsePath(entry))
		}
	}
	return e.withEach(func(b bag) bag { return asBag(public(schema, nil, b)) }), err
}

func asBag(value any) bag {
	fields, _ := value.(bag)
	return fields
}

// public unwraps secrets, and leaves out the files and what the bridge keeps for itself, except the schema's version and
// the names of the defaults.
func public(schema *evidence.Schema, path evidence.Path, value any) any {
	switch value := value.(type) {
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = public(schema, path.Append(evidence.Index(i)), element)
		}
		return elements
	case bag:
		if value[resource.SigKey] == resource.SecretSig {
			return public(schema, path, value["value"])
		}
		if value[resource.SigKey] != nil {
			return nil
		}
		fields := bag{}
		for key, field := range value {
			if !evidence.IsReserved(key) {
				fields[key] = public(schema, path.Append(evidence.Key(key)), field)
			}
		}
		if names, isListed := value[evidence.DefaultsKey].([]any); isListed {
			fields[evidence.DefaultsKey] = slices.DeleteFunc(slices.Clone(names), func(name any) bool {
				key, _ := name.(string)
				return fields[key] == nil || !isName(schema, path.Append(evidence.Key(key)))
			})
		}
		if version := versionIn(value[evidence.MetaKey]); version != "" && len(path) == 0 {
			fields[evidence.MetaKey] = `{"schema_version":"` + version + `"}`
		}
		return fields
	default:
		return value
	}
}

// versionIn returns a numeral, or "".
func versionIn(meta any) string {
	text, _ := meta.(string)
	var fields struct {
		Version json.Number `json:"schema_version"`
	}
	_ = json.Unmarshal([]byte(text), &fields) // The version is decoded whatever else is wrong.
	return fields.Version.String()
}

// isName is false where the last step of a path is a key that the user chose.
func isName(schema *evidence.Schema, path evidence.Path) bool {
	return len(path) == 1 || !path[len(path)-1].IsKey() || schema.At(path).Is().Name != ""
}

func (e example) bags() []bag { return []bag{e.program, e.old, e.state} }

func (e example) withEach(change func(bag) bag) example {
	e.program, e.old = change(e.program), change(e.old)
	if e.state != nil {
		e.state = change(e.state)
	}
	return e
}

// edited returns a copy in which change has made the value at a path, if there is one.
func edited(value any, path evidence.Path, change func(any) any) any {
	if path.In(value) == nil {
		return value
	}
	if len(path) == 0 {
		return change(value)
	}
	if elements, isList := value.([]any); isList {
		elements = slices.Clone(elements)
		elements[path[0].Index] = edited(elements[path[0].Index], path[1:], change)
		return elements
	}
	fields := maps.Clone(asBag(value))
	fields[path[0].Key] = edited(fields[path[0].Key], path[1:], change)
	return fields
}

// rewriter gives each scalar, and each key that is not a name, its new value.
type rewriter struct {
	schema  *evidence.Schema
	replace func(path evidence.Path, value any, isKey bool) any
}

func (r rewriter) value(path evidence.Path, value any) any {
	switch value := value.(type) {
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = r.value(path.Append(evidence.Index(i)), element)
		}
		return elements
	case bag:
		fields := bag{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if below := path.Append(evidence.Key(key)); evidence.IsReserved(key) {
				fields[key] = value[key]
			} else {
				fields[r.lastKey(below)] = r.value(below, value[key])
			}
		}
		return fields
	default:
		return r.replace(path, value, false)
	}
}

func (r rewriter) lastKey(path evidence.Path) string {
	key := path[len(path)-1].Key
	if isName(r.schema, path) {
		return key
	}
	replaced, _ := r.replace(path[:len(path)-1], key, true).(string)
	return cmp.Or(replaced, key)
}

func (r rewriter) path(path evidence.Path) evidence.Path {
	rewritten := path.Append()
	for i := range path {
		rewritten[i].Key = r.lastKey(path[:i+1])
	}
	return rewritten
}

func (r rewriter) example(e example) example {
	e = e.withEach(func(b bag) bag { return asBag(r.value(nil, b)) })
	e.id, _ = r.replace(evidence.Path{evidence.Key("id")}, e.id, false).(string)
	e.ignored = slices.Clone(e.ignored)
	for i, path := range e.ignored {
		e.ignored[i] = r.path(path)
	}
	return e
}
