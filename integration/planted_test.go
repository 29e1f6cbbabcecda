package integration

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/middleware"
)

var (
	trials    = flag.Int("trials", 120, "how many resources to plant faults in, for each kind of evidence")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first trial")
)

// fault changes one site of a program and returns the steps, if any, from the site to what it changed.
type fault struct {
	cause explain.Cause
	fits  func(site, kind) bool
	// inState plants it in what the resource stored, while the program stays as it is.
	inState bool
	plant   func(*generator, site) []any
}

func setAnd(shapes ...shape) func(site, kind) bool {
	return func(s site, _ kind) bool { return s.object[s.name] != nil && slices.Contains(shapes, s.shape) }
}

func plainString(s site, k kind) bool { return setAnd(aString)(s, k) && !s.defaulted }

func loneString(s site, k kind) bool { return plainString(s, k) && !s.inSet && s.name != "aValue" }

func assign(value func(*generator, any) any) func(*generator, site) []any {
	return func(g *generator, s site) []any {
		s.object[s.name] = value(g, s.object[s.name])
		return nil
	}
}

var (
	reword = assign(func(g *generator, _ any) any { return g.newWord() })
	unset  = func(_ *generator, s site) []any { delete(s.object, s.name); return nil }
	addKey = func(g *generator, s site) []any {
		s.object[s.name].(values)["three"] = g.newWord()
		return []any{"three"}
	}
	insert = func(g *generator, s site) []any {
		elements := s.object[s.name].([]any)
		i := g.IntN(len(elements) + 1)
		s.object[s.name] = slices.Insert(elements, i, g.element(s.property))
		return []any{i}
	}
	remove = func(g *generator, s site) []any {
		elements := s.object[s.name].([]any)
		i := g.IntN(len(elements))
		s.object[s.name] = slices.Delete(elements, i, i+1)
		return []any{i}
	}
	anyCollection = setAnd(aStringList, aStringSet, aBlockList, aBlockSet)
	several       = func(s site, k kind) bool { return anyCollection(s, k) && len(s.object[s.name].([]any)) > 1 }
)

var faults = []fault{
	{cause: explain.InputChanged, fits: setAnd(aString), plant: reword},
	{cause: explain.InputChanged, fits: setAnd(anInteger), plant: assign(func(_ *generator, n any) any { return n.(float64) + 1 })},
	{cause: explain.InputChanged, fits: setAnd(aBoolean), plant: assign(func(_ *generator, b any) any { return !b.(bool) })},
	{cause: explain.InputChanged, fits: setAnd(aMap), plant: addKey},
	{cause: explain.InputChanged, fits: anyCollection, plant: insert},
	{cause: explain.InputChanged, fits: several, plant: remove},
	{cause: explain.InputChanged, fits: loneString, plant: unset},
	{cause: explain.InputUnknown, fits: setAnd(aString, anInteger, aMap, aStringList, aBlock), plant: assign(func(*generator, any) any { return unknown })},
	{cause: explain.DiffSuppressed, fits: loneString, plant: func(g *generator, s site) []any { s.suppressing = true; return reword(g, s) }},
	{cause: explain.ComputedKept, fits: loneString, plant: func(g *generator, s site) []any { s.computed = true; return unset(g, s) }},
	{
		cause: explain.ConversionChanged, fits: func(s site, k kind) bool { return k == sdkKind && setAnd(anInteger)(s, k) },
		plant: assign(func(_ *generator, n any) any { return n.(float64) + 0.5 }),
	},
	{cause: explain.StateNormalized, inState: true, fits: setAnd(aString), plant: assign(func(_ *generator, s any) any { return strings.ToUpper(s.(string)) })},
	{cause: explain.StateDiffers, inState: true, fits: setAnd(aString), plant: reword},
	{cause: explain.StateOmitted, inState: true, fits: loneString, plant: unset},
	{cause: explain.StateOmitted, inState: true, fits: setAnd(aBlock, aMap), plant: unset},
	{cause: explain.StateOmitted, inState: true, fits: several, plant: remove},
	{cause: explain.StateExtra, inState: true, fits: setAnd(aMap), plant: addKey},
	{cause: explain.StateExtra, inState: true, fits: anyCollection, plant: insert},
	{
		cause: explain.DefaultApplied, inState: true, plant: reword,
		fits: func(s site, k kind) bool { return s.defaulted && s.object[s.name] == nil && (k == sdkKind || !s.inSet) },
	},
}

// planted is a fault at a path.
type planted struct {
	fault
	path string
	// inSet says that the path ends in a set's element.
	inSet bool
}

// refreshing is whether and when a refresh runs before the preview. With one, the faults in state are drift that it reads.
type refreshing string

const (
	noRefresh      refreshing = "no refresh"
	sameRun        refreshing = "a refresh in the run"
	earlierRefresh refreshing = "an earlier refresh"
)

// trial is a schema, a program, and up to three faults, each in a top-level property of its own.
type trial struct {
	kind       kind
	refreshing refreshing
	properties []*property
	faults     []planted
	// edited has the faults of the program, and stored those of state.
	program, edited, stored values
}

func newTrial(seed uint64) trial {
	g := newGenerator(seed)
	t := trial{kind: []kind{sdkKind, frameworkKind}[seed%2], refreshing: []refreshing{noRefresh, sameRun, earlierRefresh}[seed%3]}
	t.properties = g.properties(2, false)
	t.program = g.object(t.properties)
	t.edited, t.stored = deepCopy(t.program), deepCopy(t.program)
	used := map[any]bool{}
	// Not every fault fits every schema.
	for wanted, tries := 1+g.IntN(3), 0; len(t.faults) < wanted && tries < 20; tries++ {
		f, target := faults[g.IntN(len(faults))], t.edited
		if f.inState {
			target = t.stored
		}
		if fitting := slices.DeleteFunc(sites(t.properties, target, nil), func(s site) bool { return used[s.path[0]] || !f.fits(s, t.kind) }); len(fitting) > 0 {
			s := fitting[g.IntN(len(fitting))]
			used[s.path[0]] = true
			t.faults = append(t.faults, planted{f, append(s.path, f.plant(g, s)...).String(), s.shape == aStringSet || s.shape == aBlockSet})
		}
	}
	// A program may write a set in any order, and another each time.
	for _, s := range sites(t.properties, t.program, nil) {
		if elements, ok := s.object[s.name].([]any); ok && (s.shape == aStringSet || s.shape == aBlockSet) && g.oneIn(2) {
			g.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
		}
	}
	return t
}

// preview gives the provider's answer for the faults. Those in state are the state of a twin made from the stored
// program, or what the cloud has once the twin is made. start gives each process its server. It returns nil for a
// resource that has a diff with no fault planted, which the Plugin Framework gives for outputs in nested sets.
func (tr trial) preview(t *testing.T, start func() pulumirpc.ResourceProviderServer) *pulumirpc.DiffResponse {
	server := start()
	r, twin := lifecycle.New(server, labToken, "thing"), lifecycle.New(server, labToken, "twin")
	must(0, r.Up(t.Context(), must(structpb.NewStruct(tr.program))))
	if must(r.Preview(t.Context(), must(structpb.NewStruct(tr.program)))).Changes {
		return nil
	}
	must(0, twin.Up(t.Context(), must(structpb.NewStruct(tr.stored))))
	if r.Server = start(); tr.refreshing == noRefresh {
		r.State = twin.State
	} else if must(r.Refresh(t.Context())); tr.refreshing == earlierRefresh {
		r.Server = start()
	}
	return must(r.Preview(t.Context(), must(structpb.NewStruct(tr.edited)))).Answer
}

var lastIndex = regexp.MustCompile(`\[\d+\]$`)

// isAt reports whether a note has the fault's path. An element that only state has goes by state's index, which for a
// set is the provider's choice.
func (p planted) isAt(note explain.Note) bool {
	inSameSet := p.inSet && lastIndex.ReplaceAllString(note.Path, "") == lastIndex.ReplaceAllString(p.path, "")
	// A map that is stored empty has each of its keys named.
	return note.Role == explain.RoleRoot && (note.Path == p.path || inSameSet || note.Path == p.path+".one" || note.Path == p.path+".two")
}

func (tr trial) names(p planted, note explain.Note) bool {
	drifted := p.inState && tr.refreshing == sameRun && note.Cause == explain.Drift
	// Beside another change the Plugin Framework does not keep a removed value, but works it out again.
	released := p.cause == explain.ComputedKept && tr.kind == frameworkKind && len(tr.faults) > 1 && note.Cause == explain.InputChanged
	return p.isAt(note) && (note.Cause == p.cause || drifted || released)
}

// leavesOpen reports whether a note gives the fault as one of two readings, or an edit inside an element as one
// element added and one removed.
func (tr trial) leavesOpen(p planted, note explain.Note) bool {
	list := lastIndex.ReplaceAllString(note.Path, "[")
	if list != note.Path && strings.HasPrefix(p.path, list) && p.cause == explain.InputChanged && note.Cause == p.cause && strings.Contains(strings.ToLower(note.Message), "this element") {
		return true
	}
	says := func(reading string) bool { return strings.Contains(note.Message, reading) }
	refreshed := p.inState && tr.refreshing == earlierRefresh && says(mayBeNoEdit)
	return p.isAt(note) && (refreshed || p.cause == explain.DefaultApplied && says("resets it to the default") || !p.inState && says("Or you have just edited it"))
}

// isWrong is as strict with an inferred note as with any other.
func (tr trial) isWrong(note explain.Note) bool {
	return note.Cause != explain.Unexplained && !slices.ContainsFunc(tr.faults, func(p planted) bool {
		follows := note.Role == explain.RoleKnockOn && strings.HasPrefix(note.CausedBy, evidence.ParsePath(p.path).Top())
		return follows || tr.names(p, note) || tr.leavesOpen(p, note)
	})
}

func uncovered(answer *pulumirpc.DiffResponse, notes []explain.Note) []string {
	paths := slices.Concat(answer.GetDiffs(), answer.GetReplaces())
	for path := range answer.GetDetailedDiff() {
		paths = append(paths, path)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return evidence.IsReserved(path) || slices.ContainsFunc(notes, func(note explain.Note) bool {
			a, b := must(pulumi.ParsePropertyPath(path)), must(pulumi.ParsePropertyPath(note.Path))
			return note.Path != "" && (a.Contains(b) || b.Contains(a))
		})
	})
}

func TestPlantedFaultsAreNamed(t *testing.T) {
	t.Parallel()
	for _, level := range []struct {
		name, mode string
		// leastNamed is a share of the faults, and mostWrong of the trials.
		leastNamed, mostWrong float64
	}{{"plan", "", 0.88, 0}, {"prove", "prove", 0.88, 0}, {"wire", "", 0.85, 0.03}} {
		t.Run(level.name, func(t *testing.T) {
			var played, faults, named, proved, open, wrong int
			for seed := *firstSeed; played < *trials; seed++ {
				var collected collector
				tr := newTrial(seed)
				th := generatedThing(tr.properties, tr.kind)
				th.cloud = &cloud{}
				answer := tr.preview(t, func() pulumirpc.ResourceProviderServer {
					if collected.take(); level.name == "wire" {
						return configure(t, middleware.Wrap(th.server(tr.kind), collected.option()), "", "")
					}
					return configure(t, th.server(tr.kind, collected.option(), silently(level.mode)), "", "")
				})
				if answer == nil {
					continue
				}
				played++
				notes := slices.DeleteFunc(collected.take(), func(note explain.Note) bool { return note.Operation == explain.OperationRefresh })
				for _, p := range tr.faults {
					faults++
					if i := slices.IndexFunc(notes, func(note explain.Note) bool { return tr.names(p, note) }); i >= 0 {
						if named++; notes[i].Certainty == explain.Proved {
							proved++
						}
					} else if slices.ContainsFunc(notes, func(note explain.Note) bool { return tr.leavesOpen(p, note) }) {
						open++
					} else {
						t.Log("not named: ", tr.describe(seed, notes, answer))
					}
				}
				if slices.ContainsFunc(notes, tr.isWrong) {
					wrong++
					t.Log("wrong: ", tr.describe(seed, notes, answer))
				}
				replaces := slices.ContainsFunc(notes, func(note explain.Note) bool { return note.Effect == explain.EffectReplace })
				if missing := uncovered(answer, notes); len(missing) > 0 || replaces != (len(answer.GetReplaces()) > 0) {
					t.Errorf("paths without a note: %v; replaces: %v\n%s", missing, replaces, tr.describe(seed, notes, answer))
				}
			}
			t.Logf("of %d faults, named %d, proved %d and left %d open; %d of %d trials had a wrong note", faults, named, proved, open, wrong, played)
			if float64(named) < level.leastNamed*float64(faults) || float64(wrong) > level.mostWrong*float64(played) {
				t.Errorf("fewer than %.0f%% were named, or more than %.0f%% had a wrong note", 100*level.leastNamed, 100*level.mostWrong)
			}
		})
	}
}

func (tr trial) describe(seed uint64, notes []explain.Note, answer *pulumirpc.DiffResponse) string {
	text := fmt.Sprintf("seed %d, %s, %s", seed, tr.kind, tr.refreshing)
	for _, p := range tr.faults {
		text += fmt.Sprintf("\n planted %s at %s", p.cause, p.path)
	}
	for _, note := range notes {
		text += "\n note " + summary(note)
	}
	return fmt.Sprint(text, "\n answer ", answer.GetDiffs(), answer.GetReplaces())
}
