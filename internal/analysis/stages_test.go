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
		"no bag at all":            {},
		"a missing bag stays nil":  {unchecked: json.RawMessage(`{}`), after: json.RawMessage("{\"a\":\"\x00\"}")},
		"each bag keeps its place": {[]byte("1"), []byte("2"), []byte("3"), []byte("4"), []byte("5"), []byte("6")},
		"equal bags are kept once": {long, long, long, long, long, long},
	} {
		var stored storedStages
		if size := stored.pack(want); size >= 2*len(long) || len(stored.packed) >= len(long) {
			t.Errorf("%s: %d bytes are kept, and %d counted", reason, len(stored.packed), size)
		}
		if got := stored.bags(); !reflect.DeepEqual(got, want) || stored.opened != nil {
			t.Errorf("%s: a reading gives %q, or keeps it", reason, got)
		}
		if stored.open().after, want.after = long, long; !reflect.DeepEqual(stored.bags(), want) {
			t.Errorf("%s: a change gives %q", reason, stored.bags())
		}
	}
	if got := new(storedStages).bags(); !reflect.DeepEqual(got, stages{}) {
		t.Errorf("the zero value has %q", got)
	}
}
