package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/analysis"
	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/plugins"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/terraform/tfschema"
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

// fetchMappings asks each provider that has something to explain. Starting one takes seconds.
func fetchMappings(ctx context.Context, command *cobra.Command, project string, providers map[string]*analysis.Provider) (mapped schemas) {
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		provider := providers[name]
		// The engine itself serves the package "pulumi".
		if !provider.HasNotes || name == "" || name == "pulumi" {
			continue
		}
		done := showWaiting(command.ErrOrStderr(), "the provider "+plaintext.Line(name)+" to give its Terraform schema")
		err := mapped.fetch(ctx, project, provider)
		if done(); ctx.Err() != nil {
			break
		}
		if err != nil && !errors.Is(err, plugins.ErrNotBridged) {
			complain(command, fmt.Sprintf("The notes on %s go without its Terraform schema: %v.", name, err))
		}
	}
	return mapped
}

func (s *schemas) fetch(ctx context.Context, project string, provider *analysis.Provider) error {
	program, err := plugins.Find(ctx, project, provider.Plugin)
	if err != nil {
		return err
	}
	data, err := program.Mapping(ctx, provider.Parameters)
	if err != nil {
		return err
	}
	return s.read(bytes.NewReader(data))
}

// waitingInterval is how long a step after Pulumi may take in silence.
const waitingInterval = 4 * time.Second

func showWaiting(stderr io.Writer, what string) (done func()) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for waited := waitingInterval; ; waited += waitingInterval {
			select {
			case <-stop:
				return
			case <-time.After(waitingInterval):
				fmt.Fprintf(stderr, "Pulumi has finished. Waiting for %s (%s); Ctrl-C skips that.\n", what, waited)
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}
