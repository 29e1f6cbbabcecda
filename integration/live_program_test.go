//go:build live

package integration

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// set returns the program with one value of a resource's declaration changed, or with null removed.
func set(program resource.PropertyValue, value resource.PropertyValue, path ...any) resource.PropertyValue {
	last := len(path) - 1
	parent, _ := resource.PropertyPath(path[:last]).Get(program)
	switch index, inList := path[last].(int); {
	case inList && value.IsNull():
		value, path = resource.NewProperty(slices.Delete(parent.ArrayValue(), index, index+1)), path[:last]
	case inList && index == len(parent.ArrayValue()):
		value, path = resource.NewProperty(append(parent.ArrayValue(), value)), path[:last]
	case value.IsNull():
		resource.PropertyPath(path).Delete(program)
		return program
	}
	program, _ = resource.PropertyPath(path).Add(program, value)
	return program
}

func propertyOf(name, path string) []any {
	return append([]any{name, "properties"}, must(resource.ParsePropertyPath(path))...)
}

// edited returns a copy of the program with a step's edits.
func (p *play) edited(step liveStep) resource.PropertyValue {
	text := string(must(json.Marshal(p.program.Mappable())))
	for _, c := range step.Cases {
		if c.Was != "" {
			text = strings.ReplaceAll(text, "${"+c.Was+".", "${"+c.Resource+".")
		}
	}
	var copied values
	must(0, json.Unmarshal([]byte(text), &copied))
	for _, c := range step.Cases {
		if c.Was != "" {
			copied[c.Resource] = copied[c.Was]
			delete(copied, c.Was)
		}
		if c.Declare != nil {
			copied[c.Resource] = c.Declare
		}
		if c.Remove {
			delete(copied, c.Resource)
		}
	}
	program := resource.NewPropertyValue(copied)
	for _, c := range step.Cases {
		for _, path := range slices.Sorted(maps.Keys(c.Set)) {
			program = set(program, resource.NewPropertyValue(c.Set[path]), propertyOf(c.Resource, path)...)
		}
	}
	return program
}

func (p *play) changeOutside(step liveStep, c liveCase) {
	resolve := p.stack.resolver()
	if c.Outside != nil {
		p.outside[c.Resource] = nil
	}
	for _, change := range c.Outside {
		change.Body, change.Request = resolve(change.Body), resolve(change.Request)
		p.outside[c.Resource] = append(p.outside[c.Resource], change)
		if err := p.stack.send(change); err != nil {
			p.t.Fatalf("%s, %s: %v", step.Name, c.Resource, err)
		}
	}
}

// prepare makes a step's edits and outside changes, and returns its command.
func (p *play) prepare(step liveStep) []string {
	program, resolve := p.edited(step), p.stack.resolver()
	var imports []values
	for _, c := range step.Cases {
		p.changeOutside(step, c)
		if c.Import != nil {
			provider, _, _ := strings.Cut(c.Import[0], ":")
			imports = append(imports, values{"name": c.Resource, "type": c.Import[0], "id": resolve(c.Import[1]), "provider": provider})
		}
	}
	p.stack.write(program)
	if imports == nil {
		return strings.Fields(cmp.Or(step.Run, "preview"))
	}
	file, providers := filepath.Join(p.stack.Dir, "import.json"), values{}
	for name := range providerVersions {
		providers[name] = "urn:pulumi:dev::demo::pulumi:providers:" + name + "::" + name
	}
	must(0, os.WriteFile(file, must(json.Marshal(values{"nameTable": providers, "resources": imports})), 0o600))
	return append(strings.Fields(cmp.Or(step.Run, "import --preview-only")), "--file", file, "--generate-code=false", "--protect=false")
}

// cure follows, for good, the first fix of each note that says it comes back, and expects that nothing then changes.
func (p *play) cure(step liveStep, run liveRun) {
	firsts := round{}
	for name, notes := range run.notesOn {
		for _, note := range notes {
			if fixes := sandbox.Fixes(note); len(fixes) > 0 && comesBack(note) {
				firsts[name] = append(firsts[name], choice{note, fixes[0]})
			}
		}
	}
	p.program = p.followed(p.program, firsts, run)
	p.stack.write(p.program)
	if result := p.stack.run("up"); len(result.Changes) != 1 || result.Changes[apitype.OpSame] == 0 {
		p.t.Errorf("%s: after the first fixes:\n%s", step.Name, result.Output)
	}
}

// followed returns a program with a round's fixes made. State's values are those that the explained run had read.
func (p *play) followed(program resource.PropertyValue, r round, run liveRun) resource.PropertyValue {
	declared := program.Mappable().(values)
	for name := range r {
		var recorded, state values
		for _, step := range run.steps[name] {
			if side := cmp.Or(step.Old, step.New); side != nil {
				recorded, state = side.Inputs, side.Outputs
			}
		}
		if imported := run.imported[name]; imported != nil {
			recorded, state = imported.Inputs, imported.Outputs
		}
		fixed := carryOut(declared[name].(values), r.fixesOf(name), recorded, state)
		delete(declared, name)
		declared[r.nameAfter(name)] = fixed
	}
	return resource.NewPropertyValue(declared)
}

// asInProgram leaves out what only Pulumi and the bridge write.
func asInProgram(inputs values) values {
	return evidence.Patch(nil, []evidence.Edit{{Value: new(evidence.Decoder).Decode(must(structpb.NewStruct(inputs)))}}, nil, true).AsMap()
}
