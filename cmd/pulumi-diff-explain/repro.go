package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/pulumi/process"
	"github.com/diffexplain/diffexplain/internal/repro"
)

// The files of a report.
const (
	issueFile = "issue.md"
	caseFile  = "case.json"
)

type reproCommand struct {
	runCommand
	folder, path string
	allowsValues bool
}

func newReproCommand() *cobra.Command {
	c := reproCommand{runCommand: runCommand{printsNoNotes: true}}
	command := &cobra.Command{
		Use:   "repro NAME --output DIR [flags] -- pulumi preview ...",
		Short: "Write a bug report for a provider that is safe to post",
		Long: `Run a preview, and write a bug report on the diff of the resource NAME: issue.md for the
provider's issue tracker, and case.json for its tests.

The report has only the properties that the diff needs, with stand-ins for your names and values.
If the diff needs a real value, nothing is written and the command exits with 2.`,
		Example: "  pulumi-diff-explain repro database --output report -- pulumi preview",
		Args: func(command *cobra.Command, arguments []string) error {
			if command.ArgsLenAtDash() != 1 || len(arguments) == 1 {
				return errors.New("repro needs a resource's name and a command, as in: " + strings.TrimSpace(command.Example))
			}
			return nil
		},
		RunE: c.repro,
	}
	flags := command.Flags()
	flags.StringVarP(&c.folder, "output", "o", "", "write the report in the folder `DIR`")
	flags.StringVar(&c.path, "path", "", "report the note on this `PROPERTY`, if the resource has several")
	flags.BoolVar(&c.allowsValues, "values", false, "keep a real value if the diff needs it and it is not secret")
	c.addProveFlag(command)
	return command
}

func (c *reproCommand) validate(command *cobra.Command, v *invocation) error {
	for _, name := range []string{issueFile, caseFile} {
		if _, err := os.Lstat(filepath.Join(c.folder, name)); err == nil && c.folder != "" {
			return fmt.Errorf("%s exists already; give --output another folder", filepath.Join(c.folder, name))
		}
	}
	switch {
	case c.folder == "":
		return errors.New("repro needs --output, the folder for the report")
	case v.isOneOperation() && !v.isPreview():
		return errors.New("repro works only with `pulumi preview`, or a script that runs it")
	case !c.prove:
		return errors.New("repro needs to ask the provider, which --prove=false forbids")
	default:
		return c.questions.validate(command)
	}
}

func (c *reproCommand) repro(command *cobra.Command, arguments []string) error {
	name, v := arguments[0], newInvocation(arguments[1:])
	if err := c.validate(command, v); err != nil {
		return err
	}
	defer process.SurviveBrokenPipes()()
	run, err := c.runAndExplain(command, v)
	switch {
	case err != nil:
		return err
	case run.isInterrupted:
		return errors.New("interrupted, so nothing was written")
	case run.document.Incomplete != "":
		complain(command, run.document.Incomplete)
		return failureOf(run, statusBadInput)
	}
	lines, err := c.choose(run.document.Lines, name)
	var made *repro.Report
	if err == nil {
		err = contain(func() (err error) {
			made, err = c.makeReport(command, v, run, lines[0])
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("nothing was written, because %w", err)
	}
	return c.save(command, made, lines)
}

// choose returns the resource's notes that can be reported, the gravest first.
func (c *reproCommand) choose(all []*report.Line, name string) ([]*report.Line, error) {
	named := slices.DeleteFunc(slices.Clone(all), func(line *report.Line) bool { return !line.IsNamed(name) })
	lines := slices.DeleteFunc(slices.Clone(named), func(line *report.Line) bool {
		return !repro.IsReportable(line.Note) || (c.path != "" && line.Path != c.path)
	})
	switch {
	case len(named) == 0:
		return nil, fmt.Errorf("no resource named %s has a note", name)
	case len(lines) == 0 && c.path != "":
		return nil, fmt.Errorf("%s has no note on %s that points to a bug in the provider's plan", name, c.path)
	case len(lines) == 0:
		return nil, fmt.Errorf("no note on %s points to a bug in the provider's plan. A replay cannot show an edit of yours, drift or an import", name)
	case slices.ContainsFunc(lines, func(line *report.Line) bool { return line.URN != lines[0].URN }):
		return nil, fmt.Errorf("several resources are named %s. Give a URN, such as %s", name, lines[0].URN)
	}
	return lines, nil
}

func (c *reproCommand) makeReport(command *cobra.Command, v *invocation, run explainedRun, line *report.Line) (*repro.Report, error) {
	// No signal may leave the provider running.
	guard := process.NewParent()
	defer guard.Close()
	ctx, stop := guard.UntilSignal(command.Context())
	defer stop()
	providers := c.providers(ctx, command, v, guard)
	defer providers.Close()

	r, name := run.driver.Record, urns.Package(line.URN)
	instance := r.Providers.Serving(line.URN)
	if instance == nil || instance.Configure == nil || !providers.MayAsk(instance, urns.Type(line.URN)) {
		return nil, fmt.Errorf("the provider %s cannot be asked: %s", name, cmp.Or(providers.Unasked[name], "it could not be started again"))
	}
	schema := providers.Schemas(instance).Of(urns.Type(line.URN))
	providers.MarkWriteOnly(instance, []string{urns.Type(line.URN)})
	consultation := providers.Consult(instance)
	if consultation == nil {
		return nil, fmt.Errorf("the provider %s could not be configured again", name)
	}
	defer consultation.Close()

	inputs := run.driver.NewInputs([]*report.Line{line})
	return repro.Make(repro.Request{
		Note: line.Note, Resource: r.Resource(line.URN), Schema: schema, Provider: consultation,
		Settings: instance.Configure.Settings().Struct().AsMap(), AllowsValues: c.allowsValues,
		IsSecret: func(path evidence.Path, value any) bool { return !inputs.MayWrite(line.URN, path, value, value) },
		Versions: []string{
			name + " provider: " + cmp.Or(r.Providers.Version(name), "not known"),
			"Pulumi CLI: " + cmp.Or(v.pulumiVersion(ctx), "not known"),
			"pulumi-diff-explain: " + command.Root().Version,
		},
	})
}

// pulumiVersion returns "" around a script, which may run any Pulumi.
func (v *invocation) pulumiVersion(ctx context.Context) string {
	if !v.isDirect {
		return ""
	}
	output, _ := process.Unattended(ctx, v.arguments[0], "version").Output() // The report can do without it.
	return plaintext.Version(string(output))
}

func (c *reproCommand) save(command *cobra.Command, made *repro.Report, lines []*report.Line) error {
	issue, log := filepath.Join(c.folder, issueFile), filepath.Join(c.folder, caseFile)
	if err := cmp.Or(os.MkdirAll(c.folder, 0o755), os.WriteFile(log, made.Case, 0o644), os.WriteFile(issue, made.Issue, 0o644)); err != nil {
		return err
	}
	say := func(text string) { fmt.Fprintln(command.ErrOrStderr(), plaintext.Line(text)) }
	say(fmt.Sprintf("Wrote a report on %s. Read %s, then post it with %s.", lines[0].Path, issue, log))
	if len(made.RealValues) > 0 {
		say("It has your real values at " + strings.Join(made.RealValues, ", ") + ".")
	}
	if other := slices.IndexFunc(lines, func(line *report.Line) bool { return line.Path != lines[0].Path }); other >= 0 {
		say("The resource has more notes. To report another, add --path, as in --path " + plaintext.ShellLine([]string{lines[other].Path}) + ".")
	}
	return nil
}
