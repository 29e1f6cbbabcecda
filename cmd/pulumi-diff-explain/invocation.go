package main

import (
	"debug/buildinfo"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffexplain/diffexplain/internal/pulumi/recording"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// invocation is the command that run was given.
type invocation struct {
	arguments []string
	flags     pulumiFlags
	start     time.Time
	// project is the folder in which Pulumi looks for its project.
	project string
	// isDirect is set when the command is Pulumi's own program, and starts no other command.
	isDirect bool
	// isStackImplied is set when we have named the selected stack, in a longer form than the user would.
	isStackImplied bool
	// ownLog and ownEvents are the logs that the user asked for. They are read where they are, and left there.
	ownLog, ownEvents ownFile
}

// ownFile is a file that Pulumi writes at the user's wish, and what it was like before.
type ownFile struct {
	name   string
	before fs.FileInfo
}

func newInvocation(arguments []string) *invocation {
	v := &invocation{arguments: arguments, flags: parsePulumiFlags(arguments[1:]), start: time.Now()}
	v.project, _ = filepath.Abs(v.flags.value("cwd")) // Without it a provider's mapping is missed, no more.
	v.isDirect = isPulumisProgram(arguments[0]) && !v.opensEnvironment()
	own := func(name string) ownFile {
		if name != "" && !filepath.IsAbs(name) {
			name = filepath.Join(v.project, name)
		}
		before, _ := os.Stat(name) // It need not exist yet.
		return ownFile{name, before}
	}
	v.ownLog = own(os.Getenv(recording.LogVariable))
	v.ownEvents = own(v.flags.value("event-log"))
	return v
}

func (v *invocation) isPulumi() bool {
	return strings.TrimSuffix(filepath.Base(v.arguments[0]), ".exe") == "pulumi"
}

// isOneOperation reports whether the command's own flags name the stack. `pulumi env run` starts another command, with its own.
func (v *invocation) isOneOperation() bool { return v.isPulumi() && !v.opensEnvironment() }

// is reports whether the command is Pulumi with one of these operations.
func (v *invocation) is(operations ...string) bool {
	return v.isPulumi() && slices.Contains(operations, v.flags.operation())
}

func (v *invocation) isPreview() bool { return v.is("preview", "pre") }

// isPulumisProgram tells Pulumi itself from a script or a shim of the same name. The replays put their own in its place.
var isPulumisProgram = func(name string) bool {
	path, err := exec.LookPath(name)
	if err != nil {
		return false
	}
	info, err := buildinfo.ReadFile(path)
	return err == nil && strings.HasPrefix(info.Path, "github.com/pulumi/pulumi/") && strings.HasSuffix(info.Path, "/cmd/pulumi")
}

// opensEnvironment reports whether the command may be `pulumi env run`, which starts another with more variables.
// Flags may stand anywhere between those words.
func (v *invocation) opensEnvironment() bool {
	return slices.Contains(v.arguments, "env") && slices.Contains(v.arguments, "run")
}

func (v *invocation) newRecording() (*recording.Recording, error) {
	if v.isDirect {
		return recording.New()
	}
	return recording.NewForScript()
}

func (v *invocation) printsJSON() bool {
	return v.isPulumi() && (v.flags.isOn("json") || v.flags.value("output") == "json")
}

func (v *invocation) asksToConfirm() bool {
	return v.is("up", "update") && !v.flags.isOn("yes") && !v.flags.isOn("non-interactive")
}

// command prepares the command, to log in r. Without a recording it is the user's command as it stands. modes are words
// of PULUMI_DIFF_EXPLAIN for the wrapped providers.
func (v *invocation) command(r *recording.Recording, modes []string) *exec.Cmd {
	child := exec.Command(v.arguments[0], v.arguments[1:]...)
	if r == nil {
		return child
	}
	// A wrapped provider's notes go into the log, which so has them ahead of the answers that they explain.
	child.Env = append(os.Environ(), setup.HandoffVariable+"="+r.Log.Path)
	if len(modes) > 0 {
		child.Env = append(child.Env, setup.ModeVariable+"="+os.Getenv(setup.ModeVariable)+","+strings.Join(modes, ","))
	}
	if v.ownEvents.name == "" {
		v.askForEvents(child, r.Events.Path)
	}
	if v.ownLog.name == "" {
		child.Env = append(child.Env, recording.LogVariable+"="+r.Log.Path)
		if v.isDirect {
			r.Shield(child)
		}
	}
	return child
}

// askForEvents adds the flag, which every CLI knows, where the operation is beyond doubt. Any other command would
// refuse it. The variable reaches each Pulumi that a script starts, and gives way to a flag that the script has.
func (v *invocation) askForEvents(child *exec.Cmd, file string) {
	child.Env = append(child.Env, "PULUMI_DEBUG_COMMANDS=true")
	if v.is("preview", "pre", "up", "update", "refresh", "import", "destroy") {
		operation := 1 + slices.Index(child.Args[1:], v.flags.operation())
		child.Args = slices.Insert(child.Args, operation+1, "--event-log="+file)
	} else {
		child.Env = append(child.Env, optionVariable("event-log")+"="+file)
	}
}

var errNotRegular = errors.New("it is not a regular file, so it cannot be read again")

// readNew reads what this run wrote, if anything: all of the file, or with appended only its new end.
func (f ownFile) readNew(appended bool, read func(io.Reader) error) error {
	now, err := os.Stat(f.name)
	switch {
	case err != nil:
		return nil
	case !now.Mode().IsRegular():
		return &fs.PathError{Op: "read", Path: f.name, Err: errNotRegular}
	case f.before != nil && now.Size() == f.before.Size() && now.ModTime().Equal(f.before.ModTime()):
		return nil
	}
	hasGrown := f.before != nil && os.SameFile(f.before, now) && now.Size() >= f.before.Size()
	return readFile(f.name, func(input io.Reader) error {
		if appended && hasGrown {
			if _, err := io.CopyN(io.Discard, input, f.before.Size()); err != nil {
				return err
			}
		}
		return read(input)
	})
}
