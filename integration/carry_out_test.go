package integration

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/fixing"
)

// carryOut returns a resource's declaration, as in Pulumi YAML, with fixes made. It knows only the report's format,
// and edits inputs with the function that the experiments use.
func carryOut(declared values, fixes []explain.Fix, recorded, state values) values {
	decode := func(bag any) *evidence.Value {
		fields, _ := bag.(values)
		return new(evidence.Decoder).Decode(must(structpb.NewStruct(fields)))
	}
	inputs, _ := declared["properties"].(values)
	options, _ := declared["options"].(values)
	options = merged(values{}, options)
	add := func(option string, entry any) {
		entries, _ := options[option].([]any)
		if !slices.ContainsFunc(entries, func(other any) bool { return fmt.Sprint(other) == fmt.Sprint(entry) }) {
			options[option] = append(slices.Clone(entries), entry)
		}
	}

	var edits []evidence.Edit
	for _, fix := range fixes {
		switch fix.Action {
		case explain.ActionApply, explain.ActionRun:
			continue
		case explain.ActionDeleteBeforeReplace:
			options["deleteBeforeReplace"] = true
			continue
		case explain.ActionAddAlias:
			add("aliases", aliasOption(*fix.AliasParts))
			continue
		}
		var paths []evidence.Path
		for _, path := range fix.Paths {
			paths = append(paths, evidence.ParsePath(path))
		}
		edit, isPossible := fixing.CarryOut(fix.Action, paths, fixing.Values{Program: decode(inputs), Recorded: decode(recorded), State: decode(state)})
		if !isPossible {
			panic(fmt.Sprintf("%+v cannot be carried out", fix))
		}
		edits = append(edits, edit.Inputs...)
		for _, entry := range edit.IgnoreChanges {
			add("ignoreChanges", entry)
		}
	}
	if len(edits) > 0 {
		inputs = evidence.Patch(must(structpb.NewStruct(inputs)), edits, nil, true).AsMap()
	}
	return merged(declared, values{"properties": merged(values{}, inputs), "options": options})
}

func aliasOption(parts explain.AliasParts) values {
	alias := values{}
	if parts.Name != "" {
		alias["name"] = parts.Name
	}
	if parts.Type != "" {
		alias["type"] = parts.Type
	}
	if parts.Parent != "" {
		alias["parent"] = "${" + resource.URN(parts.Parent).Name() + "}"
	}
	if parts.NoParent {
		alias["noParent"] = true
	}
	return alias
}
