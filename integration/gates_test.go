package integration

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// These tests hold gates that once passed without seeing what they are about. Their expectations are model-labelled.

const (
	renamesSetting      = "a new version renames a setting"
	requiresSetting     = "a new version requires a setting"
	replacesProvider    = "a new version is replaced for an edited setting"
	rejectsResource     = "a new version requires a property"
	changesNothing      = "a new version changes nothing"
	triggerDeletesFirst = "a replacement trigger that deletes first"

	gateMatched       = 20
	gateCannotBeTold  = 2
	replaceOrDelete   = "--fail-on=replace,delete"
	thingInZoneA      = "db: {THING, properties: {zone: a}}"
	anotherThing      = "other: {THING, properties: {note: other}}"
	acceptedNotesFile = "accepted.jsonl"
)

var gateCases = []labCase{
	{name: changesNothing, thing: onlyNote},
	{name: renamesSetting, thing: onlyNote, later: func(th *thing) { th.settings = fields{"region": text(), "api_token": text()} }},
	{name: requiresSetting, thing: onlyNote, later: func(th *thing) {
		th.settings = fields{"region": text(), "token": text(), "account": with(text(), required)}
	}},
	{name: replacesProvider, thing: onlyNote, later: func(th *thing) { th.tokenReplaces = true }},
	{name: rejectsResource, thing: onlyNote, later: func(th *thing) { th.fields = fields{"note": text(), "owner": with(text(), required)} }},
}

// judged is what the command said, and its exit status.
type judged struct {
	lines  []report.Line
	stderr string
	status int
}

// judge runs the command, with JSON output. The arguments start with run or log.
func (s labStack) judge(arguments ...string) (result judged) {
	file := filepath.Join(s.Dir, "notes")
	must(0, os.RemoveAll(file))
	command := s.Command(explainCommand(), slices.Insert(arguments, 1, "--format=json", "--output", file)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	_ = command.Run() // The status is returned.
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		result.lines = append(result.lines, must(report.Parse([]byte(line))))
	}
	result.stderr, result.status = stderr.String(), command.ProcessState.ExitCode()
	return result
}

func (s labStack) expectStatus(want int, arguments ...string) judged {
	s.t.Helper()
	result := s.judge(arguments...)
	if result.status != want || want == gateCannotBeTold && !strings.Contains(result.stderr, "--fail-on") {
		s.t.Errorf("%q exits with %d, and not %d:\n%s\n%+v", arguments, result.status, want, result.stderr, result.lines)
	}
	return result
}

func runPreview(flags []string, pulumiFlags ...string) []string {
	return slices.Concat([]string{"run"}, flags, []string{"--"}, strings.Fields(previewCommand), pulumiFlags)
}

// editState changes the text of the stack's state.
func (s labStack) editState(old, replacement string) {
	state := string(must(s.Command("pulumi", "stack", "export").Output()))
	command := s.Command("pulumi", "stack", "import")
	command.Stdin = strings.NewReader(strings.Replace(state, old, replacement, 1))
	must(command.Output())
}

func TestAnAcceptedNoteCoversThatChangeAndNoOther(t *testing.T) {
	t.Parallel()
	const retained = "db: {THING, properties: {zone: a}, options: {retainOnDelete: true}}"
	for name, c := range map[string]struct {
		// accepted brings about the change that is accepted, with these flags, and then another change that looks like it.
		accepted, then func(labStack)
		flags          []string
	}{
		"a retained resource is now deleted": {
			accepted: func(s labStack) { s.declareAll(retained, anotherThing); s.run("up"); s.declareAll(anotherThing) },
			then:     func(s labStack) { s.editState(`"retainOnDelete": true`, `"retainOnDelete": false`) },
		},
		"the live resource goes, and not an old copy": {
			accepted: func(s labStack) {
				const live = `"urn": "urn:pulumi:dev::demo::` + labToken + `::db",`
				s.editState(live, live+`"delete": true,`)
				s.declareAll(anotherThing)
			},
			then: func(s labStack) { s.editState(`"delete": true`, `"delete": false`) },
		},
		"a rename is paired with another resource": {
			accepted: func(s labStack) { s.declareAll("fresh: {THING, properties: {zone: a}}", anotherThing) },
			then:     func(s labStack) { s.declareAll(thingInZoneA, "fresh: {THING, properties: {note: other}}") },
		},
		"a requested replacement is now a taint": {
			accepted: func(labStack) {}, flags: []string{"--replace", "**::db"},
			then: func(s labStack) {
				s.mustRun("pulumi", "state", "taint", "--yes", "urn:pulumi:dev::demo::"+labToken+"::db")
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newStoryStack(t, thingInZoneA)
			stack.declareAll(thingInZoneA, anotherThing)
			stack.run("up")
			c.accepted(stack)
			stack.expectStatus(gateMatched, runPreview([]string{replaceOrDelete}, c.flags...)...)
			must(0, os.Rename(filepath.Join(stack.Dir, "notes"), filepath.Join(stack.Dir, acceptedNotesFile)))
			gate := []string{replaceOrDelete, "--accept", acceptedNotesFile}
			if same := stack.expectStatus(0, runPreview(gate, c.flags...)...); strings.Contains(same.stderr, "line 1") {
				t.Errorf("a line in use is pointed out:\n%s", same.stderr)
			}
			c.then(stack)
			if other := stack.expectStatus(gateMatched, runPreview(gate)...); !strings.Contains(other.stderr, "line 1") {
				t.Errorf("the line that matches nothing is not pointed out:\n%s", other.stderr)
			}
		})
	}
}

func TestAGateOnRemovalsMatchesARename(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, thingInZoneA)
	stack.declareAll("fresh: {THING, properties: {zone: a}}")
	stack.expectStatus(gateMatched, runPreview([]string{"--fail-on=removed"})...)
	stack.expectStatus(0, runPreview([]string{"--fail-on=replace"})...)
}

func TestNoGatePassesOnAPreviewThatFailed(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, thingInZoneA, anotherThing)
	stack.Env = append(stack.Env, "PULUMI_DEBUG_COMMANDS=true")
	for program, want := range map[string]int{
		// The program fails before Pulumi comes to delete db.
		"other: {THING, properties: {note: {fn::readFile: missing}}}": gateCannotBeTold,
		anotherThing + "\n  " + thingInZoneA:                          0,
	} {
		stack.declareAll(program)
		stack.expectStatus(want, "run", replaceOrDelete, "--", "sh", "-c", previewCommand+" | tee output")
		stack.mustRun("sh", "-c", "rm -f grpc; PULUMI_DEBUG_GRPC=grpc "+previewCommand+" --event-log events || true")
		stack.expectStatus(want, "log", replaceOrDelete, "--events", "events", "grpc")
	}
}

func TestNoGatePassesWithoutAllThatItIsAbout(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, thingInZoneA, anotherThing)
	stack.Env = append(stack.Env, "PULUMI_DEBUG_COMMANDS=true")
	stack.expectStatus(gateCannotBeTold, runPreview([]string{"--fail-on", ""})...)
	stack.expectStatus(gateCannotBeTold, runPreview([]string{"--fail-on=drift"})...)
	stack.expectStatus(gateCannotBeTold, runPreview([]string{"--fail-on=drift,replace"})...)
	stack.expectStatus(0, runPreview([]string{"--fail-on=drift"}, "--refresh")...)

	// Only the engine knows of a delete and of a taint.
	stack.declareAll(thingInZoneA)
	stack.mustRun("pulumi", "state", "taint", "--yes", "urn:pulumi:dev::demo::"+labToken+"::db")
	stack.mustRun("sh", "-c", "PULUMI_DEBUG_GRPC=grpc "+previewCommand+` --event-log events && sed '/"op":"delete"/,$d' events >cut`)
	stack.expectStatus(gateMatched, "log", "--fail-on=delete", "--events", "events", "grpc")
	stack.expectStatus(gateCannotBeTold, "log", "--fail-on=delete", "--events", "cut", "grpc")
	stack.expectStatus(gateCannotBeTold, "log", "--fail-on=delete", "grpc")
	stack.expectStatus(gateCannotBeTold, "log", "--fail-on=replace", "grpc")
	stack.expectStatus(0, "log", "--fail-on=recurring", "grpc")

	const ownBackendAndEvents = "PULUMI_BACKEND_URL=file://$PWD/backend " + previewCommand + " -s dev --event-log own"
	stack.Env = append(stack.Env, "PULUMI_BACKEND_URL=file://"+t.TempDir())
	stack.expectStatus(gateCannotBeTold, "run", "--fail-on=replace", "--", "sh", "-c", ownBackendAndEvents)
}

func TestAReplacementWithNoDiffIsNoDestroy(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a replacement trigger", triggerDeletesFirst} {
		c := programNamed(name)
		inline, direct := c.operation("up")
		for way, command := range map[string][]string{"inline": automation(inline), "pulumi": append(direct, "--yes", "--skip-preview")} {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				result := c.deployed(t, true).expectStatus(gateMatched, slices.Concat([]string{"run", "--fail-on=replace", "--"}, command)...)
				if slices.ContainsFunc(result.lines, func(line report.Line) bool { return line.Effect == explain.EffectDelete }) {
					t.Errorf("%+v", result.lines)
				}
			})
		}
	}
}

// Taking the update for two operations would read the history from before the refresh.
func TestAReplacementWithNoDiffLeavesTheHistoryAsItIs(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: sizeDrifts, Kind: sdkKind, Bare: true})
	stack.declareAll("disk: {THING, properties: {size: 10}}", "vm: {THING, properties: {size: 20}, options: {deleteBeforeReplace: true}}")
	stack.run("up")
	stack.run("up")
	stack.run("refresh")
	notes, _ := stack.explain("up", "--replace", "**::vm")
	expectNamed(t, notes, []string{"vm: option-changed/replace replace", "disk: size state-differs update"})
}

func TestProtectIsACaveatOnlyWhereItBlocks(t *testing.T) {
	t.Parallel()
	declaration := func(zone string) string {
		return "db: {THING, properties: {zone: " + zone + "}, options: {protect: true}}"
	}
	for change, program := range map[string]string{"a replacement": declaration("b"), "a delete": anotherThing} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			stack := newStoryStack(t, declaration("a"))
			stack.declareAll(program)
			for _, command := range []string{previewCommand, previewCommand + " --ignore-protect", upCommand + " --ignore-protect"} {
				result := stack.judge(append([]string{"run", "--"}, strings.Fields(command)...)...)
				isBlocked := result.status != 0
				if len(result.lines) != 1 || slices.Contains(result.lines[0].Where().Caveats, finding.Protected) != isBlocked || isBlocked != (command == previewCommand) {
					t.Errorf("%s: %+v", command, result)
				}
			}
		})
	}
}

func TestAgainstTriesTheProvidersSettings(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		effect explain.Effect
		status int
	}{
		renamesSetting:   {explain.EffectError, gateCannotBeTold},
		requiresSetting:  {explain.EffectError, gateCannotBeTold},
		rejectsResource:  {explain.EffectError, gateCannotBeTold},
		replacesProvider: {explain.EffectReplace, gateMatched},
		changesNothing:   {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newVersionedStack(t, map[string]launch{
				"0.9.0": {Case: name, Kind: sdkKind, Bare: true}, labVersion: {Case: name, Kind: sdkKind, Bare: true, Later: true},
			})
			declare := func(version, token string) {
				stack.declareAll("p: {PROVIDER, properties: {token: "+token+"}, options: {version: "+version+"}}", "a: {THING, options: {provider: '${p}', version: "+version+"}}")
			}
			declare("0.9.0", "old")
			stack.run("up")
			declare("0.9.0", "new")
			var effect explain.Effect
			for _, line := range stack.expectStatus(want.status, runPreview([]string{replaceOrDelete, "--against", labVersion})...).lines {
				if line.Against == labVersion {
					effect = line.Effect
				}
			}

			declare(labVersion, "new")
			var upgrade explain.Effect
			if result := must(stack.Run("preview")); result.ExitCode != 0 {
				upgrade = explain.EffectError
			} else if result.Changes["replace"] > 0 {
				upgrade = explain.EffectReplace
			}
			if effect != want.effect || upgrade != want.effect {
				t.Errorf("the note has the effect %q, and the real upgrade %q", effect, upgrade)
			}
		})
	}
}

func TestAgainstChecksAResourceThatIsNew(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]int{rejectsResource: gateCannotBeTold, changesNothing: 0} {
		stack := newVersionedStack(t, map[string]launch{
			"0.9.0": {Case: name, Kind: sdkKind, Bare: true}, labVersion: {Case: name, Kind: sdkKind, Bare: true, Later: true},
		})
		stack.declare("note: a", "version: 0.9.0")
		stack.expectStatus(want, runPreview([]string{replaceOrDelete, "--against", labVersion})...)
	}
}
