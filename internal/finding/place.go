package finding

// Place is what the command knows of a note's resource, and a provider does not. The notes of one resource share one.
type Place struct {
	// DisplayName is set where the resource's own name would not tell it from another.
	DisplayName string `json:"display_name,omitempty"`
	// DeclaredAt is a file of the program, and a line. For a resource in a component, it is where the program creates the
	// component, and DeclaredIn is the line inside it, if that is the program's too.
	DeclaredAt string   `json:"declared_at,omitempty"`
	DeclaredIn string   `json:"declared_in,omitempty"`
	Caveats    []Caveat `json:"caveats,omitempty"`
}

// Caveat is a way in which a replacement or a delete is not the usual one.
type Caveat string

// The caveats.
const (
	Protected    Caveat = "protected"
	Retained     Caveat = "retained"
	DeletesFirst Caveat = "deletes-first"
	ImportBlocks Caveat = "import-blocks"
)
