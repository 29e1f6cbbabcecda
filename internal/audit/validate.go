package audit

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/samples"
)

// A validator is a Go function, so the only way to learn what it wants is to send Check something and read its message.

// mostChecks bounds the search for one set of valid inputs.
const mostChecks = 300

// valid repairs a program until Check accepts it. The value at keep may change, but stays set.
func (a *auditor) valid(program inputs, keep evidence.Path) (inputs, error) {
	_, problems, err := a.check(nil, program)
	for checks := 0; len(problems) > 0 && err == nil; {
		// Terraform reports a property's next problem only once its first is solved, so a repair may leave as many.
		solved, isRepaired := problems[0], false
		for repaired := range a.repairs(program, solved, keep) {
			if checks++; checks > mostChecks {
				break
			}
			_, left, failure := a.check(nil, repaired.program)
			isOtherProblem := !slices.ContainsFunc(left, func(problem string) bool {
				return problem == solved || isNamed(repaired.revalued, wordsOf(problem))
			})
			if failure == nil && (len(left) < len(problems) || isOtherProblem) {
				program, problems, isRepaired = repaired.program, left, true
				break
			}
		}
		if !isRepaired {
			return nil, fmt.Errorf("%w: %s", errInvalid, oneLine(solved))
		}
	}
	return program, err
}

// repair is a program with one change.
type repair struct {
	program inputs
	// revalued is the property that has another value. It is nil if one was added or removed.
	revalued *evidence.Schema
}

// repairs yields changes to the properties that a problem names.
func (a *auditor) repairs(program inputs, problem string, keep evidence.Path) iter.Seq[repair] {
	var set, unset []evidence.Path
	for _, path := range a.namedIn(program, nil, wordsOf(problem)) {
		if program.at(path) == nil {
			unset = append(unset, path)
		} else {
			set = append(set, path)
		}
	}
	// The property that was just added is the likeliest to be at fault.
	slices.SortStableFunc(set, func(x, y evidence.Path) int { return sharedSteps(y, keep) - sharedSteps(x, keep) })
	return func(yield func(repair) bool) {
		for _, path := range set {
			for _, value := range candidates(a.Schema.At(path), []string{problem}) {
				if !yield(repair{program.with(a.Schema, path, value), a.fieldAt(path)}) {
					return
				}
			}
		}
		for _, path := range set {
			mayGo := path[len(path)-1].IsKey() && a.Schema.At(path).Optional && !isAtOrBelow(keep, path)
			if mayGo && !yield(repair{program: program.without(path)}) {
				return
			}
		}
		for _, path := range unset {
			if !yield(repair{program: program.with(a.Schema, path, firstValue(a.Schema.At(path)))}) {
				return
			}
		}
	}
}

func sharedSteps(a, b evidence.Path) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// fieldAt returns the field that a path is in. An element has no name of its own.
func (a *auditor) fieldAt(path evidence.Path) *evidence.Schema {
	return a.Schema.At(path[:len(enclosingBlock(a.Schema, path))+1])
}

func isNamed(field *evidence.Schema, words []string) bool {
	return slices.Contains(words, field.Is().Name) || slices.Contains(words, field.Is().TerraformName)
}

// namedIn returns the paths in the program's blocks, set or not, that have one of the words as a name.
func (a *auditor) namedIn(program inputs, parent evidence.Path, words []string) (paths []evidence.Path) {
	for _, path := range below(a.Schema.At(parent), parent) {
		if isNamed(a.fieldAt(path), words) {
			paths = append(paths, path)
		}
		if program.at(path) != nil {
			paths = append(paths, a.namedIn(program, path, words)...)
		}
	}
	return paths
}

// listedValues returns those that a validator's messages name.
func listedValues(schema *evidence.Schema, problems []string) (values []any) {
	text := strings.Join(problems, "\n")
	switch schema.Type {
	case evidence.IntType, evidence.FloatType:
		for _, number := range samples.NumbersIn(text) {
			values = append(values, number)
		}
	case evidence.StringType:
		for _, word := range samples.WordsIn(text) {
			values = append(values, word)
		}
	}
	return values
}

// candidates returns the values to try for a scalar, and none for anything else.
func candidates(schema *evidence.Schema, problems []string) []any {
	values := listedValues(schema, problems)
	switch schema.Type {
	case evidence.BoolType:
		return []any{true, false}
	case evidence.IntType, evidence.FloatType:
		for _, number := range slices.Concat(samples.Numbers...) {
			values = append(values, number)
		}
	case evidence.StringType, evidence.AnyType:
		for _, format := range samples.Texts {
			values = append(values, format[0], format[1])
		}
		// For a limit on the length.
		for _, length := range samples.NumbersIn(strings.Join(problems, "\n")) {
			if length > 0 && length < 100 {
				values = append(values, strings.Repeat("a", int(length)), strings.Repeat("b", int(length)))
			}
		}
	}
	return values
}

// anotherValue returns a valid value that does not just spell the program's differently, or nil.
func (a *auditor) anotherValue(program inputs, path evidence.Path) any {
	schema, present := a.Schema.At(path), fmt.Sprint(program.at(path))
	var problems []string
	for _, isInformed := range []bool{false, true} {
		for _, value := range candidates(schema, problems) {
			if strings.EqualFold(fmt.Sprint(value), present) {
				continue
			}
			_, found, err := a.check(nil, program.with(a.Schema, path, value))
			if err == nil && len(found) == 0 {
				return value
			}
			if !isInformed {
				problems = found
				break
			}
		}
	}
	return nil
}
