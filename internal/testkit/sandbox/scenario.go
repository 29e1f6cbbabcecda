package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// Scenario is one fault of the example provider, and the steps that bring it out.
type Scenario struct {
	Name, Title string
	// Program is a file in examples/programs, or empty for none.
	Program string
	Steps   []Step
}

// Step is one Pulumi command, and what happens before it.
type Step struct {
	// Story is told before a step whose output is worth showing. Other steps only prepare.
	Story string
	// Edit replaces the first string with the second in the program.
	Edit [2]string
	// Cloud overwrites files in the cloud.
	Cloud   map[string]string
	Command string
	// Standing is set when only a standing note tells the story.
	Standing bool
}

// Setting returns the variable with which the wrap shows the step's notes.
func (s Step) Setting() string {
	if s.Standing {
		return "PULUMI_DIFF_EXPLAIN=all"
	}
	return "PULUMI_DIFF_EXPLAIN=1"
}

// Scenarios returns the demo's stories, which the tests also play, in the demo's order.
func Scenarios() []Scenario {
	up := Step{Command: "up"}
	return []Scenario{
		{"permanent-diff", "An update on every run", "zero-speeds.yaml", []Step{
			up, {Story: "Nothing has changed since `pulumi up`.", Command: "preview"},
			{Story: "Applying it does not help.", Command: "up"},
		}},
		{"ignored-edit", "An edit that does nothing", "speed-limit.yaml", []Step{
			up, {Story: "The read limit goes from 5 to 9.", Edit: [2]string{"read: 5", "read: 9"}, Command: "preview"},
			up, {Story: "After `pulumi up` the edit is still not applied.", Command: "preview"},
			{Story: "Now the size changes too, and only that is applied.", Edit: [2]string{"small", "large"}, Command: "preview"},
		}},
		{"failed-conversion", "An internal error", "object-policy.yaml", []Step{
			{Story: "The policy is given as an object.", Command: "preview"},
		}},
		{"drift", "A change made outside Pulumi", "buckets.yaml", []Step{up, {
			Story: "Someone changes the storage class of both buckets in the cloud.", Command: "refresh",
			Cloud: map[string]string{
				"bucket-logs.json":   `{"name": "logs", "storage_class": "COLD"}`,
				"bucket-assets.json": `{"name": "assets", "storage_class": "COLD"}`,
			},
		}}},
		{"import-conflict", "An import that loses a property", "", []Step{{
			Story: "A project made by hand is imported.", Command: "import example:index/project:Project site site --generate-code=false",
			Cloud: map[string]string{"project-site.json": `{"name": "site", "cleanup_policy": [{"name_regex": "tmp-.*"}]}`},
		}}},
		{"equivalent-value", "A row for a resource that does not change", "imported-acl.yaml", []Step{
			{
				Command: "import example:index/bucketAcl:BucketAcl readers readers --generate-code=false",
				Cloud:   map[string]string{"acl-readers.json": `{"name": "readers", "bucket": "x", "role": "reader"}`},
			},
			{Story: "The import recorded `b/x` and protected the resource. The program has `x`, unprotected.", Command: "preview", Standing: true},
		}},
		{"replacement-chain", "A replacement that spreads", "chain.yaml", []Step{
			up, {Story: "The network's range changes.", Edit: [2]string{"10.0.", "10.1."}, Command: "preview"},
		}},
	}
}

// Play prepares each step in the stack, and leaves it to run to carry out the command.
func (s Scenario) Play(stack *Stack, run func(step Step, arguments []string) error) error {
	var program string
	if s.Program != "" {
		text, err := os.ReadFile(Checkout("examples", "programs", s.Program))
		if err != nil {
			return err
		}
		program = string(text)
	}
	for _, step := range s.Steps {
		program = strings.Replace(program, step.Edit[0], step.Edit[1], 1)
		if err := stack.SetProgram(program); err != nil {
			return err
		}
		for name, content := range step.Cloud {
			if err := os.WriteFile(filepath.Join(stack.Dir, "cloud", name), []byte(content), 0o600); err != nil {
				return err
			}
		}
		if err := run(step, strings.Fields(step.Command)); err != nil {
			return err
		}
	}
	return nil
}
