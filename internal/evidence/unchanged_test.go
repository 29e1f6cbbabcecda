package evidence_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// wire takes the fields of a JSON object, with single quotes.
func wire(t *testing.T, fields string) *structpb.Struct {
	t.Helper()
	bag := &structpb.Struct{}
	if err := bag.UnmarshalJSON([]byte("{" + strings.ReplaceAll(fields, "'", `"`) + "}")); err != nil {
		t.Fatal(err)
	}
	return bag
}

func TestOnlyAddsDefaults(t *testing.T) {
	const program = "'a':[{'b':1}],'c':true"
	for checked, want := range map[string]bool{
		program:                               true,
		program + ",'d':1,'__defaults':['d']": true,
		"'a':[{'b':1,'e':'x','__defaults':['e']}],'c':true": true,
		program + ",'d':1,'__defaults':[]":                  false,
		"'a':[{'b':'1'}],'c':true":                          false,
		"'a':[{'b':1},{'b':1}],'c':true":                    false,
		"'a':[{'b':1}],'d':true":                            false,
	} {
		if got := evidence.OnlyAddsDefaults(wire(t, program), wire(t, checked)); got != want {
			t.Errorf("%s: %t", checked, got)
		}
	}
}

func TestSettled(t *testing.T) {
	const inputs = "'a':[{'b':'x'}],'c':2,'__defaults':['c']"
	for reason, c := range map[string]struct {
		old, state    string
		isStale, want bool
	}{
		"state may have outputs too": {old: inputs, state: "'a':[{'b':'x','arn':'y'}],'c':2,'id':'i'", want: true},
		"a default is out of date":   {old: inputs, state: inputs, isStale: true},
		"a value became a default":   {old: "'a':[{'b':'x'}],'c':2,'__defaults':[]", state: inputs},
		"an element is edited":       {old: "'a':[{'b':'y'}],'c':2,'__defaults':['c']", state: inputs},
		"state has another element":  {old: inputs, state: "'a':[{'b':'x'},{'b':'x'}],'c':2"},
		"state lacks a value":        {old: inputs, state: "'a':[{'b':'x'}]"},
	} {
		isCurrent := func(*evidence.Value, *evidence.Schema) bool { return !c.isStale }
		if got := evidence.Settled(wire(t, inputs), wire(t, c.old), wire(t, c.state), nil, isCurrent); got != c.want {
			t.Errorf("%s: %t", reason, got)
		}
	}
}
