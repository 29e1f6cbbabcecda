package evidence

// Hook is a part that a provider's own code plays in a value's life.
type Hook uint8

// The hooks. The zero Hook is none.
const (
	// SchemaHook declares the property.
	SchemaHook Hook = iota + 1
	DefaultHook
	CheckHook
	TransformHook
	UpgradeHook
	// SuppressorHook keeps the stored value in the plan, and PlanHook changes the plan in any other way.
	SuppressorHook
	PlanHook
	StateFuncHook
	CreateHook
	UpdateHook
	ReadHook
)

// Source is a function of the provider. Its fields are those of the exported type, which says what they mean.
type Source struct {
	Function, File string
	Line           int
	Nearest        bool
	Module         string
}

// Outline is a note's lineage without its values.
type Outline struct {
	// Stages has the shape at each stage, and PartsAt the name of the stage that the note blames. Either may be empty.
	Stages, PartsAt string
}
