package integration

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// trueOutside takes the place of a case's own notes where the command knows more than the wrap did: the stack's history,
// or the provider's answers. All are model-labelled.
var trueOutside = map[string][]string{
	frameworkDrift:       {"tier state-differs update"},
	"drift in a default": {"tier state-differs update"},
	"with an auto-name the default comes back":                        {"tier state-differs update"},
	"a preview after drift was refreshed":                             {"tier state-differs update"},
	"an auto-name hides the refresh":                                  {"tier state-differs update"},
	"prove cannot tell refreshed drift from an edit":                  {"tier state-differs update"},
	"one field of a set's element is read differently":                {"parameters[1].applyMethod state-differs update"},
	"a set's element is handed another's stored value as its default": {"parameters[1].applyMethod state-differs update"},
	"without prove the first edit is blamed":                          provedGeneration,
	"an output becomes unknown and forces replacement":                {"note input-changed replace"},
	"a renewal is due beside an edit":                                 {"note input-changed update", "ready plan-modified replace"},
	// The drift note itself says that ignoreChanges covers it.
	driftIsIgnored: {"tier drift update"},
	// The engine puts the refreshed input back, so there is no diff.
	"a set's element in ignoreChanges": nil,
}

// shortfalls are the cases whose cause only the wrap can see, and their verdicts without it. Any other case must be right.
var shortfalls = map[string]verdict{
	"a name is left to auto-naming":                    missed,
	"a schema default changes":                         missed,
	"a bridge default changes":                         missed,
	"a DefaultFunc's answer changes":                   missed,
	"a default's variable changes":                     missed,
	"a default's configuration key changes":            missed,
	"a refresh replays a default that is now rejected": missed,
	"a state upgrader rewrites a value":                missed,
	"a Transform that changes on each pass":            missed,
	"a refresh migrates state":                         wrong,
	"the variable is not set":                          wrong,
}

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
	declare := func(config, program string) {
		stack.declareInGo(declaration{Count: 1, Properties: properties(program).AsMap(), IgnoreChanges: c.ignore})
		var settings []string
		for key, value := range properties(config).GetFields() {
			settings = append(settings, fmt.Sprintf("'lab:%s': {value: %s}", key, must(value.MarshalJSON())))
		}
		project := filepath.Join(stack.Dir, "Pulumi.yaml")
		must(0, os.WriteFile(project, fmt.Appendf(must(os.ReadFile(project)), "config: {%s}\n", strings.Join(settings, ", ")), 0o600))
	}
	declare(c.config[0], c.program)
	stack.run("up")
	stack.Env = append(stack.Env, launch{Case: c.name, Kind: c.kind(), Bare: true, Later: true}.variable(), cmp.Or(c.env[1], "LAB_UNUSED="))
	if c.mode == "all" {
		stack.Env = append(stack.Env, "PULUMI_DIFF_EXPLAIN=all")
	}
	declare(c.config[1], cmp.Or(c.edited, c.program))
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
	total := newScore(t, "without the wrap")
	for _, c := range sample(steppedCases(), labCase.kindOfRun) {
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
			total.add(v)
			if want := expectedVerdict(shortfalls[c.name]); v != want {
				t.Errorf("%s, want %s: %s\ntruth: %q\n%s", v, want, why, truths, explain.Warning(notes))
			} else if v != right {
				t.Logf("%s: %s\n%s", v, why, explain.Warning(notes))
			}
		})
	}
}
