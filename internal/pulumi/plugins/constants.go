package plugins

import (
	"context"
	"fmt"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/samples"
)

// Constants returns the values that the provider's Pulumi schema names for a property: the members of its enum, and
// what its description quotes.
func (s *Session) Constants(ctx context.Context, token string, path evidence.Path) []string {
	described := s.describe(ctx)
	property := described.Resources[token].InputProperties[path.Top()]
	descriptions := property.Description
	typeOf := func(p describedProperty) describedType { return described.Types[strings.TrimPrefix(p.Ref, "#/types/")] }
	for _, step := range path[1:] {
		if element := property.element(); element != nil {
			property = *element
		} else {
			property = typeOf(property).Properties[step.Key]
			descriptions = property.Description
		}
	}
	constants := samples.WordsIn(descriptions)
	for _, member := range typeOf(property).Enum {
		constants = append(constants, fmt.Sprint(member.Value))
	}
	return constants
}
