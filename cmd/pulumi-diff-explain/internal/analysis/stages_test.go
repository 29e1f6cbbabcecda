package analysis

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestStoredStagesComeBackAsTheyWere(t *testing.T) {
	long := json.RawMessage(`{"a":"` + strings.Repeat("word ", 1000) + `"}`)
	for reason, want := range map[string]stages{
		"no bag at all":             {},
		"a missing bag stays nil":   {unchecked: json.RawMessage(`{}`), after: json.RawMessage("{\"a\":\"\x00\"}")},
		"each bag keeps its place":  {[]byte("1"), []byte("2"), []byte("3"), []byte("4"), []byte("5"), []byte("6")},
		"like bags take less space": {long, long, long, long, long, long},
	} {
		var stored storedStages
		if stored.pack(&want); len(stored.packed) > len(long) {
			t.Errorf("%s: %d bytes are kept", reason, len(stored.packed))
		}
		if got := stored.bags(); !reflect.DeepEqual(*got, want) || got != stored.bags() {
			t.Errorf("%s: got %q", reason, *got)
		}
	}
	if got := new(storedStages).bags(); !reflect.DeepEqual(*got, stages{}) {
		t.Errorf("the zero value has %q", *got)
	}
}
