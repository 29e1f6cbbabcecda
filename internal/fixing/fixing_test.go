package fixing

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

func bagOf(t *testing.T, text string) *structpb.Struct {
	bag := &structpb.Struct{}
	if err := bag.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return bag
}

func valueOf(bag *structpb.Struct) *evidence.Value { return new(evidence.Decoder).Decode(bag) }

func textOf(value any) string {
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}

func TestIndexesAreThoseOfTheProgramAsItWas(t *testing.T) {
	program := bagOf(t, `{"list": ["a", "b", "c"]}`)
	edit, _ := CarryOut(note.ActionRemove, []evidence.Path{evidence.ParsePath("list[0]"), evidence.ParsePath("list[1]")}, Values{})
	if got := textOf(evidence.Patch(program, edit.Inputs, nil, true).AsMap()); got != `{"list":["c"]}` {
		t.Error(got)
	}
}

func TestNoIgnoreChangesIsPossibleThatTheEngineRefuses(t *testing.T) {
	bags := []string{`{}`, `{"a": {}}`, `{"a": {"b": 1}}`, `{"a": {"b": 2}}`, `{"l": []}`, `{"l": [{"b": 1}]}`, `{"l": [{"b": 2}, {"b": 3}]}`}
	possible := 0
	for _, path := range []string{"a", "a.b", "l", "l[0]", "l[1]", "l[0].b", "l[1].b"} {
		for _, programText := range bags {
			for _, recordedText := range bags {
				program, recorded := bagOf(t, programText), bagOf(t, recordedText)
				_, isPossible := CarryOut(note.ActionIgnoreChanges, []evidence.Path{evidence.ParsePath(path)}, Values{Program: valueOf(program), Recorded: valueOf(recorded)})
				if !isPossible {
					continue
				}
				possible++
				parsed, _ := resource.ParsePropertyPath(path)
				if !parsed.Reset(resource.NewPropertyMapFromMap(recorded.AsMap()), resource.NewPropertyMapFromMap(program.AsMap())) {
					t.Errorf("%s in %s, recorded as %s", path, programText, recordedText)
				}
			}
		}
	}
	if possible < 100 {
		t.Errorf("only %d are possible", possible)
	}
}
