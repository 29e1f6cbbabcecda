package tfschema

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// FromMapping reads a provider's reply to GetMapping, as `pulumi package get-mapping terraform` prints it.
func FromMapping(data []byte) (schemas func(token string) *evidence.Schema, err error) {
	// The bridge's own reader panics on a null where it expects a schema.
	defer func() {
		if recover() != nil {
			schemas = nil
			err = errors.New("part of its schema is missing")
		}
	}()
	var mapping info.MarshallableProvider
	if err := json.Unmarshal(data, &mapping); err != nil {
		return nil, fmt.Errorf("it is not the JSON of a Terraform mapping: %w", err)
	}
	if mapping.Provider == nil {
		return nil, errors.New("it has no Terraform schema")
	}
	sdk := SDK{Origin: evidence.Mapping, HidesSets: !showsSets(mapping.Provider)}
	return Source(mapping.Unmarshal(), func(string) SDK { return sdk }), nil
}

// showsSets is false for the dynamic provider's mapping, in which nothing is a set or ForceNew.
func showsSets(provider *info.MarshallableProviderShim) bool {
	for _, resource := range provider.Resources {
		for _, attribute := range resource {
			if attribute.ForceNew || attribute.Type == shim.TypeSet {
				return true
			}
		}
	}
	return false
}
