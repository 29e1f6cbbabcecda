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
	"github.com/diffexplain/diffexplain/internal/lifecycle"
	"github.com/diffexplain/diffexplain/middleware"
)

var (
	trials    = flag.Int("trials", 300, "how many faults to plant for each kind of evidence")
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

// trial is a schema, a program and a copy of it with one fault.
type trial struct {
	fault
	kind             kind
	properties       []*property
	program, altered values
	path             string
	// inSet says that the path ends in a set's element.
	inSet bool
}

func newTrial(seed uint64) trial {
	g := newGenerator(seed)
	t := trial{kind: []kind{sdkKind, frameworkKind}[seed%2], fault: faults[g.IntN(len(faults))]}
	if t.cause == explain.ConversionChanged {
		t.kind = sdkKind
	}
	for {
		t.properties = g.properties(2, false)
		t.program = g.object(t.properties)
		t.altered = deepCopy(t.program)
		if fitting := slices.DeleteFunc(sites(t.properties, t.altered, nil), func(s site) bool { return !t.fits(s, t.kind) }); len(fitting) > 0 {
			s := fitting[g.IntN(len(fitting))]
			t.path = append(s.path, t.plant(g, s)...).String()
			t.inSet = s.shape == aStringSet || s.shape == aBlockSet
			// A program may write a set in any order.
			if !t.inState {
				for _, s := range sites(t.properties, t.program, nil) {
					if elements, ok := s.object[s.name].([]any); ok && (s.shape == aStringSet || s.shape == aBlockSet) {
						g.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
					}
				}
			}
			return t
		}
	}
}

// preview gives the provider's answer for the fault. A fault in state is the state of a twin made from the
// altered program. It returns nil for a resource that has a diff with no fault planted, which the Plugin
// Framework gives for outputs in nested sets.
func (tr trial) preview(t *testing.T, server pulumirpc.ResourceProviderServer) *pulumirpc.DiffResponse {
	r, program := lifecycle.New(server, labToken, "thing"), tr.altered
	must(0, r.Up(t.Context(), must(structpb.NewStruct(tr.program))))
	if must(r.Preview(t.Context(), must(structpb.NewStruct(tr.program)))).Changes {
		return nil
	}
	if tr.inState {
		twin := lifecycle.New(server, labToken, "twin")
		must(0, twin.Up(t.Context(), must(structpb.NewStruct(tr.altered))))
		r.State, program = twin.State, tr.program
	}
	return must(r.Preview(t.Context(), must(structpb.NewStruct(program)))).Answer
}

var lastIndex = regexp.MustCompile(`\[\d+\]$`)

// names reports whether the note is the planted fault. An element that only state has goes by state's index,
// which for a set is the provider's choice.
func (tr trial) names(note explain.Note) bool {
	samePath := note.Path == tr.path || tr.inSet && lastIndex.ReplaceAllString(note.Path, "") == lastIndex.ReplaceAllString(tr.path, "")
	// A map that is stored empty has each of its keys named.
	samePath = samePath || note.Path == tr.path+".one" || note.Path == tr.path+".two"
	return note.Cause == tr.cause && note.Role == explain.RoleRoot && samePath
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
		least      float64
	}{{"plan", "", 0.95}, {"prove", "prove", 0.99}, {"wire", "", 0.85}} {
		t.Run(level.name, func(t *testing.T) {
			var played, named, proved int
			for seed := *firstSeed; played < *trials; seed++ {
				var collected collector
				tr := newTrial(seed)
				th := generatedThing(tr.properties, tr.kind)
				server := th.server(tr.kind, collected.option(), silently(level.mode))
				if level.name == "wire" {
					server = middleware.Wrap(th.server(tr.kind), collected.option())
				}
				answer := tr.preview(t, configure(t, server, "", ""))
				if answer == nil {
					continue
				}
				played++
				notes := collected.take()
				describe := func() string {
					var summaries []string
					for _, note := range notes {
						summaries = append(summaries, summary(note))
					}
					return fmt.Sprintf("seed %d, %s: planted %s at %s\n notes %q\n answer %v", seed, tr.kind, tr.cause, tr.path, summaries, answer)
				}
				if i := slices.IndexFunc(notes, tr.names); i < 0 {
					t.Log("not named: ", describe())
				} else if named++; notes[i].Certainty == explain.Proved {
					proved++
				}
				wrong := slices.ContainsFunc(notes, func(note explain.Note) bool {
					followsRightly := note.Role == explain.RoleKnockOn && (note.Cause == tr.cause || note.Cause == explain.ComputedUnknown || note.Cause == explain.NullVsEmpty)
					// An answer that names only the enclosing property does not show that the edit is the part left out.
					seenEdit := level.name == "wire" && tr.cause == explain.DiffSuppressed && note.Cause == explain.InputChanged && note.Path == tr.path
					return !seenEdit && note.Certainty != explain.Inferred && note.Cause != explain.Unexplained && !tr.names(note) && !followsRightly
				})
				replaces := slices.ContainsFunc(notes, func(note explain.Note) bool { return note.Effect == explain.EffectReplace })
				if missing := uncovered(answer, notes); wrong || len(missing) > 0 || replaces != (len(answer.GetReplaces()) > 0) {
					t.Errorf("wrong note: %v; paths without a note: %v; replaces: %v\n%s", wrong, missing, replaces, describe())
				}
			}
			t.Logf("named %d of %d, and proved %d", named, *trials, proved)
			if float64(named) < level.least*float64(*trials) {
				t.Errorf("fewer than %.0f%% were named", 100*level.least)
			}
		})
	}
}
