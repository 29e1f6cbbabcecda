package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/pulumi/process"
	"github.com/diffexplain/diffexplain/internal/pulumi/project"
)

// questions is the flags that say which providers run asks, once Pulumi has ended.
type questions struct {
	prove   bool
	against []string

	mode       asking.Mode
	candidates []driver.Candidate
}

func (q *questions) addProveFlag(command *cobra.Command) {
	command.Flags().BoolVar(&q.prove, "prove", true, "test the notes by asking providers; give it explicitly to ask about every diff, and in scripts")
}

func (q *questions) addFlags(command *cobra.Command) {
	q.addProveFlag(command)
	command.Flags().StringArrayVar(&q.against, "against", nil, "also show what this installed `[NAME@]VERSION` of a provider would do; may be repeated")
}

func (q *questions) validate(command *cobra.Command) error {
	switch {
	case !q.prove && len(q.against) > 0:
		return errors.New("--against needs to ask a provider, which --prove=false forbids")
	case !q.prove:
		q.mode = asking.Never
	case command.Flags().Changed("prove"):
		q.mode = asking.Always
	}
	for _, text := range q.against {
		name, version, isNamed := strings.Cut(strings.TrimSpace(text), "@")
		if !isNamed {
			name, version = "", name
		}
		parsed, err := semver.Parse(strings.TrimPrefix(version, "v"))
		if err != nil {
			return fmt.Errorf("--against is %q; it must be a whole version such as 6.46.0, or aws@6.46.0", text)
		}
		q.candidates = append(q.candidates, driver.Candidate{Package: name, Version: parsed})
	}
	return nil
}

func (q *questions) providers(ctx context.Context, command *cobra.Command, v *invocation, parent *process.Parent) *asking.Providers {
	settings := v.flags.value("config-file")
	if settings != "" && !filepath.IsAbs(settings) {
		settings = filepath.Join(v.project, settings)
	}
	return asking.New(ctx, asking.Options{
		Project: v.project, Mode: q.mode,
		Limit: func(root, stack string) string {
			switch {
			case parent.Interrupted:
				return "the run was interrupted"
			case !v.isDirect:
				return "the script around Pulumi may give it other credentials or endpoints"
			case project.Above(root).MayUseEnvironment(stack, settings):
				return "Pulumi ESC may give it other credentials or endpoints"
			default:
				return ""
			}
		},
		Say:     func(message string) { complain(command, message) },
		Waiting: func(what func() string) func() { return showWaiting(command.ErrOrStderr(), what) },
	})
}

// remarks says what came of asking. After a failure the notes lack what the user asked for.
func (q *questions) remarks(providers *asking.Providers, result *driver.Result) (remarks, failures []string) {
	for _, name := range slices.Sorted(maps.Keys(providers.Unasked)) {
		remarks = append(remarks, fmt.Sprintf("The notes on %s are not tested, because %s.", name, providers.Unasked[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(providers.LackPlans)) {
		remarks = append(remarks, fmt.Sprintf("The provider %s did not log Terraform's plans as expected, so its notes may be less certain.", name))
	}
	for i, c := range result.Comparisons {
		if c.Err != nil {
			failures = append(failures, fmt.Sprintf("--against %s was not compared in full: %v.", q.against[i], c.Err))
		} else {
			remarks = append(remarks, fmt.Sprintf("Version %s of %s would treat %d of %d resources differently.", c.Version, c.Package, c.Differing, c.Asked))
		}
	}
	if result.SecondPreviewErr != nil {
		failures = append(failures, fmt.Sprintf("--twice has not compared every input: %v.", result.SecondPreviewErr))
	}
	return remarks, failures
}
