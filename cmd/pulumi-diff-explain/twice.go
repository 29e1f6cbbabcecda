package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
	"github.com/diffexplain/diffexplain/internal/pulumi/recording"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

var errTwiceNeedsPreview = errors.New("--twice runs the command again, so it works only with `pulumi preview`")

// silentCopy is the preview without a terminal, and without anything that would write over what the first one wrote.
func (v *invocation) silentCopy(ctx context.Context, log string) *exec.Cmd {
	arguments := append(slices.Clone(v.arguments[1:]), "--non-interactive")
	environment := append(os.Environ(), recording.LogVariable+"="+log, setup.ModeVariable+"=0")
	for _, name := range outputFlags {
		if v.flags.set.Changed(name) {
			arguments = append(arguments, "--"+name+"=")
		}
		environment = append(environment, optionVariable(name)+"=")
	}
	child := process.Unattended(ctx, v.arguments[0], arguments...)
	child.Env = environment
	return child
}

// previewAgain runs the program a second time, and gives its log to read.
func (v *invocation) previewAgain(ctx context.Context, stderr io.Writer, read func(io.Reader) (isWhole bool, err error)) error {
	r, err := v.newRecording()
	if err != nil {
		return err
	}
	defer r.Close()
	defer showWaiting(stderr, func() string { return "the second preview" })()
	go func() {
		defer r.End()
		// The log tells whether the program ran to its end.
		if child := v.silentCopy(ctx, r.Log.Path); child.Start() == nil {
			r.Started(child.Process.Pid)
			_ = child.Wait()
		}
	}()
	isWhole, err := read(r.Follow())
	r.Discard()
	if !isWhole {
		return cmp.Or(err, errors.New("the second preview did not finish, perhaps because it needs to prompt"))
	}
	return nil
}
