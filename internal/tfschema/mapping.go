package tfschema

import (
	"encoding/json"
	"errors"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// FromMapping reads a provider's reply to GetMapping, as `pulumi package get-mapping terraform` prints it.
func FromMapping(data []byte) (func(token string) *evidence.Schema, error) {
	var mapping info.MarshallableProvider
	if err := json.Unmarshal(data, &mapping); err != nil {
		return nil, errors.New("it is not the JSON of a Terraform mapping")
	}
	if mapping.Provider == nil {
		return nil, errors.New("it has no Terraform schema")
	}
	return Source(mapping.Unmarshal(), func(string) evidence.Origin { return evidence.Mapping }), nil
}
