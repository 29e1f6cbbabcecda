package main

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/ciutil"

	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

var formats = []string{"text", "json", "markdown"}

// output is the flags that run and log share.
type output struct {
	gate         gate
	acceptFile   string
	accepted     []acceptedNote
	format, file string
	// toStandardError keeps the notes out of what Pulumi prints for a program to read.
	toStandardError bool
	// appends is set once the output file has notes that must stay.
	appends     bool
	all, values bool
	// showsShortValues is set when values were not asked for, and the notes go to a person.
	showsShortValues bool
}

func (o *output) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.format, "format", "text", "text, json or markdown")
	flags.StringVar(&o.file, "output", "", "write the notes to this `FILE` instead of standard output")
	flags.StringSliceVar((*[]string)(&o.gate), "fail-on", nil, "exit with 20 if a note matches one of these `WORDS`: replace, delete, recurring or a cause")
	flags.StringVar(&o.acceptFile, "accept", "", "a `FILE` of notes from --format json that --fail-on lets through")
	flags.BoolVar(&o.all, "all", false, "also show harmless notes that appear on every run")
	flags.BoolVar(&o.values, "values", false, "show values that are not secret (at a terminal, short ones are shown anyway)")
	for name, words := range map[string][]string{"format": formats, "fail-on": gateWords()} {
		cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
	}
}

// validate finds mistakes before Pulumi runs, when they cost nothing. inputs are the files that must not be overwritten.
func (o *output) validate(command *cobra.Command, inputs ...string) error {
	o.all = o.all || setup.ParseMode(os.Getenv(setup.ModeVariable)).All
	if !slices.Contains(formats, o.format) {
		return fmt.Errorf("--format is %q; it must be text, json or markdown", o.format)
	}
	if err := o.gate.validate(command.Flags().Changed("fail-on")); err != nil {
		return err
	}
	if o.acceptFile != "" {
		err := readFile(o.acceptFile, func(input io.Reader) (err error) {
			o.accepted, err = readAccepted(input)
			return err
		})
		if err != nil {
			return fmt.Errorf("--accept: %w", err)
		}
	}
	if o.file == "" {
		return nil
	}
	target, missing := os.Stat(o.file)
	for _, input := range append(inputs, o.acceptFile) {
		if source, err := os.Stat(input); missing == nil && err == nil && os.SameFile(source, target) {
			return fmt.Errorf("--output would overwrite %s, which is being read", input)
		}
	}
	if missing == nil && target.Mode()&os.ModeNamedPipe != 0 {
		return nil
	}
	if err := tryWriting(o.file, target); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

// tryWriting finds out whether a file can be written, and leaves it as it was. existing is nil if there is none.
func tryWriting(name string, existing fs.FileInfo) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	// A full disk takes a new file and refuses its first byte. A device may refuse even none.
	var probe []byte
	isEmptyFile := existing != nil && existing.Mode().IsRegular() && existing.Size() == 0
	if existing == nil || isEmptyFile {
		probe = []byte("\n")
		defer func() { _ = file.Truncate(0) }()
	}
	if created, err := filepath.EvalSymlinks(name); existing == nil && err == nil {
		defer func() {
			_ = file.Close() // Windows removes no open file.
			_ = os.Remove(created)
		}()
	}
	_, err = file.Write(probe)
	return err
}

// chooseValues shows short values to a person at a terminal, unless --values says otherwise. A CI system may run its
// jobs on a terminal, and keep what they print.
func (o *output) chooseValues(command *cobra.Command) {
	isCI := os.Getenv("CI") != "" || ciutil.IsCI()
	o.showsShortValues = !command.Flags().Changed("values") && o.format == "text" && o.goesToTerminal(command) && !isCI
}

// driverOptions has those that the flags of every command set.
func (o *output) driverOptions() driver.Options {
	return driver.Options{Standing: o.all, Values: o.values || o.showsShortValues, OnlyShortValues: o.showsShortValues, Folder: workingFolder()}
}

func (o *output) destination(command *cobra.Command) io.Writer {
	if o.toStandardError {
		return command.ErrOrStderr()
	}
	return command.OutOrStdout()
}

func (o *output) goesToTerminal(command *cobra.Command) bool {
	return o.file == "" && isTerminal(o.destination(command))
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// documentOf gathers the notes, and what the closing lines need.
func (o *output) documentOf(r *record.Record, result *driver.Result) render.Document {
	document := render.Document{
		Lines: result.Lines, Failed: r.Failed, Unfinished: r.Unfinished,
		WithoutEvents: r.LacksSteps(), WithoutRefresh: r.LacksRefresh(), CutInDoubt: result.CutInDoubt, UnreadIgnores: result.UnreadIgnores,
	}
	if result.HiddenShared > 0 {
		document.Remarks = append(document.Remarks, "The refresh also found values that other resources in the stack set. To list them, add --all.")
	}
	if o.values && r.CallEntries > 0 && r.Events == 0 && len(result.Lines) > 0 {
		document.Remarks = append(document.Remarks, "No values are shown, because only Pulumi's event log says which ones are secret.")
	}
	hidesAValue := slices.ContainsFunc(result.Lines, func(line *report.Line) bool { return line.IsSecret })
	if result.UnreadSecrets && hidesAValue {
		document.Remarks = append(document.Remarks, "All text values are hidden, because state has a secret that this run did not read, and any of them could be a copy.")
	}
	if result.HasLongValues {
		document.Remarks = append(document.Remarks, "To see lists, maps and longer text too, add --values.")
	}
	return document
}

// show writes the notes. What is wrong with the run goes to standard error too, where the output would not tell.
func (o *output) show(command *cobra.Command, document render.Document) error {
	defer func() {
		if document.Incomplete != "" {
			complain(command, document.Incomplete)
		}
		if o.format != "json" {
			return
		}
		if failure := document.UntoldFailure(); failure != "" {
			complain(command, failure)
		}
		for _, remark := range document.Remarks {
			fmt.Fprintln(command.ErrOrStderr(), plaintext.Line(remark))
		}
	}()
	var text bytes.Buffer
	switch o.format {
	case "json":
		render.JSON(&text, document)
	case "markdown":
		render.Markdown(&text, document)
	default:
		render.Text(&text, document, o.goesToTerminal(command) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
	}
	if o.file != "" {
		return o.writeFile(text.Bytes())
	}
	_, err := text.WriteTo(o.destination(command))
	return err
}

func (o *output) writeFile(text []byte) error {
	mode := os.O_TRUNC
	if o.appends {
		mode = os.O_APPEND
	}
	file, err := os.OpenFile(o.file, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
