package main

import (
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
	all, values     bool
}

func (o *output) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.format, "format", "text", "text, json (report lines) or markdown")
	flags.StringVar(&o.file, "output", "", "write the notes to this `FILE` instead of standard output")
	flags.StringSliceVar((*[]string)(&o.gate), "fail-on", nil, "exit with 20 if a note has one of these `WORDS`: a cause, the effect replace or delete, or recurring")
	flags.StringVar(&o.acceptFile, "accept", "", "a JSON report `FILE`, whose notes are only counted and fail no gate")
	flags.BoolVar(&o.all, "all", false, "also show the notes that a healthy stack gets on every run")
	flags.BoolVar(&o.values, "values", false, "show the program's and state's values, and the keys that differ inside a document; never a secret")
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

func isTerminal(writer io.Writer) bool {
	file, ok := writer.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// documentOf gathers the notes, and what the closing lines need.
func (o *output) documentOf(r *record.Record, result *driver.Result) render.Document {
	document := render.Document{
		Lines: result.Lines, Failed: r.Failed, Unfinished: r.Unfinished,
		WithoutEvents: r.LacksSteps(), WithoutRefresh: r.LacksRefresh(), CutInDoubt: result.CutInDoubt, UnreadIgnores: result.UnreadIgnores,
	}
	if result.HiddenShared > 0 {
		document.Remarks = append(document.Remarks, "What a refresh found that other resources of the stack set is no drift. `--all` lists it.")
	}
	if o.values && r.CallEntries > 0 && r.Events == 0 && len(result.Lines) > 0 {
		document.Remarks = append(document.Remarks, "No values are shown: without Pulumi's event log it is not known which are secret.")
	}
	if result.UnreadSecrets {
		document.Remarks = append(document.Remarks, "No text is shown as a value: state has secrets that this run did not read, so copies of them cannot be recognised.")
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
	destination := command.OutOrStdout()
	if o.toStandardError {
		destination = command.ErrOrStderr()
	}
	var text bytes.Buffer
	switch o.format {
	case "json":
		render.JSON(&text, document)
	case "markdown":
		render.Markdown(&text, document)
	default:
		render.Text(&text, document, o.file == "" && isTerminal(destination) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
	}
	if o.file != "" {
		return os.WriteFile(o.file, text.Bytes(), 0o600)
	}
	_, err := text.WriteTo(destination)
	return err
}
