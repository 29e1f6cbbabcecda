package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/sandbox"
)

// trueOutside has, by case, the notes that are true where the command knows more than the wrap did: the stack's history,
// the engine's steps, or the provider's answers. They are model-labelled, and take the place of the case's own.
var trueOutside = map[string][]string{}

// claim is what a note or a line of [summary] says, apart from how sure it is.
type claim struct{ path, cause, detail, effect, root string }

func claimOf(line string) (c claim) {
	line, c.root, _ = strings.Cut(line, " <")
	words := strings.Fields(strings.TrimSuffix(strings.TrimSuffix(line, " inferred"), " proved"))
	if len(words) == 2 {
		words = append([]string{""}, words...)
	}
	c.path, c.effect = words[0], words[2]
	c.cause, c.detail, _ = strings.Cut(words[1], "/")
	return c
}

// admits lets a note leave the detail out.
func (c claim) admits(other claim) bool {
	return c.path == other.path && c.cause == other.cause && c.effect == other.effect && (other.detail == "" || c.detail == other.detail)
}

// judgeClaims goes by the same measure as on the real providers.
func judgeClaims(truths []string, notes []explain.Note) (verdict, string) {
	var told []claim
	result, why := right, ""
	for _, note := range notes {
		said := claimOf(summary(note))
		told = append(told, said)
		switch {
		case slices.ContainsFunc(truths, func(truth string) bool {
			return claimOf(truth).admits(said) || said.root != "" && claimOf(truth).path == said.root
		}):
		case note.Cause == explain.Unexplained && len(truths) > 0:
			result, why = missed, summary(note)
		default:
			return wrong, "not true: " + summary(note)
		}
	}
	for _, truth := range truths {
		if c := claimOf(truth); c.root == "" && !slices.ContainsFunc(told, c.admits) {
			result, why = missed, "lacks "+truth
		}
	}
	return result, why
}

// aroundBareProvider plays the case under the real CLI, and has the command explain its step.
func (c labCase) aroundBareProvider(t *testing.T) []explain.Note {
	stack := newLabStack(t, launch{Case: c.name, Kind: c.kind(), Bare: true}, cmp.Or(c.env[0], "LAB_UNUSED="))
	declare := func(config, program, options string) {
		var settings []string
		for key, value := range properties(config).GetFields() {
			settings = append(settings, fmt.Sprintf("'lab:%s': {value: %s}", key, must(value.MarshalJSON())))
		}
		must(0, stack.SetProgram(fmt.Sprintf("config: {%s}\nresources:\n  thing: {type: '%s', properties: {%s}, options: {%s}}\n",
			strings.Join(settings, ", "), labToken, program, options)))
	}
	declare(c.config[0], c.program, "")
	stack.run("up")
	stack.Env = append(stack.Env, launch{Case: c.name, Kind: c.kind(), Bare: true, Later: true}.variable(), cmp.Or(c.env[1], "LAB_UNUSED="))
	if c.mode == "all" {
		stack.Env = append(stack.Env, "PULUMI_DIFF_EXPLAIN=all")
	}
	declare(c.config[1], cmp.Or(c.edited, c.program), ignoring(c.ignore...))
	commands := strings.Split(cmp.Or(string(c.step), "preview"), ", then ")
	if len(commands) > 1 {
		stack.run(commands[0])
	}
	notes, result := stack.explain(strings.Fields(commands[len(commands)-1])...)
	if failed := result.status != 0; failed != c.fails {
		t.Errorf("exit status %d:\n%s", result.status, result.output)
	}
	return notes
}

func TestCasesAroundUnwrappedProviders(t *testing.T) {
	t.Parallel()
	total := newScore(t)
	for _, c := range steppedCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			notes, truths := c.aroundBareProvider(t), c.want
			if known, differs := trueOutside[c.name]; differs {
				truths = known
			}
			if err := sandbox.CheckAdvice(notes); err != nil {
				t.Error(err)
			}
			v, why := judgeClaims(truths, notes)
			switch total.add(v); v {
			case wrong:
				t.Errorf("%s: %s\ntruth: %q\n%s", v, why, truths, explain.Warning(notes))
			case missed:
				t.Logf("%s: %s\n%s", v, why, explain.Warning(notes))
			case right:
			}
		})
	}
}
