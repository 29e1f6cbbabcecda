package note

import (
	"fmt"
	"path"
)

// Source is a function of the provider, and where it begins. Only the wrap can find one.
type Source struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Nearest is set where Go cannot tell which function acted, as for a composed CustomizeDiff or a constant default.
	// This is then the nearest one of the resource's own.
	Nearest bool `json:"nearest,omitempty"`
	// Module is set if the function is in the upstream Terraform provider, and not in the Pulumi provider's own code.
	Module string `json:"module,omitempty"`
}

// String words the source as warnings do. It leaves out the folders above the package, which are the builder's.
func (s Source) String() string {
	text := fmt.Sprintf("%s:%d (%s)", path.Join(path.Base(path.Dir(s.File)), path.Base(s.File)), s.Line, path.Base(s.Function))
	if s.Module != "" {
		text += " in the upstream module " + s.Module
	}
	if s.Nearest {
		text += ", the nearest function, because Go cannot show which one acted"
	}
	return text
}
