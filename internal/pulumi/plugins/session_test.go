package plugins_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/diffexplain/diffexplain/internal/pulumi/plugins"
)

// A session is the only way to a restarted provider, so it must lack Create, Update, Delete, Read, Invoke, Call and Construct.
func TestASessionCanSendOnlyHarmlessCalls(t *testing.T) {
	var methods []string
	for session, i := reflect.TypeFor[*plugins.Session](), 0; i < session.NumMethod(); i++ {
		methods = append(methods, session.Method(i).Name)
	}
	if want := []string{"Cancel", "Check", "CheckConfig", "Close", "Configure", "Constants", "Diff", "DiffConfig", "GetMapping", "GetSchema", "Handshake", "MarkWriteOnly", "Parameterize"}; !slices.Equal(methods, want) {
		t.Errorf("a session has %v", methods)
	}
}
