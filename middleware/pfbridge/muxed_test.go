package pfbridge

import (
	"testing"

	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
)

func TestAMuxWhoseInternalsMovedIsNotDecorated(t *testing.T) {
	type renamed struct {
		shim.Provider
		Parts []shim.Provider
	}
	type retyped struct {
		shim.Provider
		MuxedProviders map[string]shim.Provider
	}
	for _, mux := range []shim.Provider{&renamed{}, &retyped{}, renamed{}, nil} {
		if _, _, ok := decorateMux(mux); ok {
			t.Errorf("%T was decorated", mux)
		}
	}
}
