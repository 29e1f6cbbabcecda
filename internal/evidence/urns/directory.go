package urns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Directory tells namesakes apart. It must have learnt every resource before it names one.
type Directory struct {
	parents map[string]string
	// byName and stacks are filled when the first name is asked for.
	byName map[string][]string
	stacks map[Stack]bool
}

// Learn adds a resource. parent may be empty.
func (d *Directory) Learn(urn, parent string) {
	if d.parents == nil {
		d.parents = map[string]string{}
	}
	d.parents[urn] = cmp.Or(parent, d.parents[urn])
}

// Name is the resource's own, with its stack if the run has several, and its parent or type if a namesake shares that stack.
func (d *Directory) Name(urn string) string {
	if d.byName == nil {
		d.byName, d.stacks = map[string][]string{}, map[Stack]bool{}
		for known := range d.parents {
			if split(known).isValid {
				d.byName[Name(known)] = append(d.byName[Name(known)], known)
				d.stacks[StackOf(known)] = true
			}
		}
	}
	name := Name(urn)
	// Past this many, the search would cost more than it tells.
	const mostCompared = 100
	namesakes := slices.DeleteFunc(slices.Clone(d.byName[name][:min(mostCompared, len(d.byName[name]))]), func(other string) bool {
		return other == urn || StackOf(other) != StackOf(urn)
	})
	parent := d.parentName(urn)
	switch {
	case len(namesakes) == 0:
	case slices.ContainsFunc(namesakes, func(other string) bool { return d.parentName(other) == parent }):
		name = ShortType(urn) + "/" + name
		fallthrough
	default:
		name = strings.TrimPrefix(parent+"/"+name, "/")
	}
	if own := StackOf(urn); len(d.stacks) > 1 && d.stacks[own] {
		return d.stackLabel(own) + "/" + name
	}
	return name
}

func (d *Directory) stackLabel(own Stack) string {
	for other := range d.stacks {
		if other.Project != own.Project {
			return own.Project + "/" + own.Name
		}
	}
	return own.Name
}

// parentName is empty for the stack's own children. Where the log does not name the parent, the URN has its type.
func (d *Directory) parentName(urn string) string {
	qualified := split(urn).qualifiedType
	end := strings.LastIndex(qualified, resource.URNTypeDelimiter)
	if end < 0 {
		return ""
	}
	return cmp.Or(Name(d.parents[urn]), qualified[:end])
}
