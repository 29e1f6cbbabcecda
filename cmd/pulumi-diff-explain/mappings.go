package main

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// schemas looks a type up in several providers' mappings.
type schemas []func(token string) *evidence.Schema

func (s schemas) find(token string) *evidence.Schema {
	for _, source := range s {
		if schema := source(token); schema != nil {
			return schema
		}
	}
	return nil
}

func (s *schemas) read(input io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), grpclog.MaxEntryBytes))
	if err != nil {
		return err
	}
	source, err := tfschema.FromMapping(data)
	if err == nil {
		*s = append(*s, source)
	}
	return err
}
