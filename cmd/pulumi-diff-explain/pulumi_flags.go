package main

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// pulumiFlags is the flags that the user gave Pulumi, read as Pulumi reads them.
type pulumiFlags struct{ set *pflag.FlagSet }

// Every flag with a letter has to be listed, so that a group such as -ys dev is split in the right place. So has every
// switch that may stand before the operation, which would be taken for its value.
var (
	lettersOfSwitches = map[string]string{
		"debug": "d", "emoji": "e", "fully-qualify-stack-names": "Q", "help": "h", "json": "j", "refresh": "r", "yes": "y", "non-interactive": "",
		"disable-integrity-checking": "", "logflow": "", "logtostderr": "",
	}
	lettersOfValueFlags = map[string]string{
		"config": "c", "cwd": "C", "exclude": "x", "message": "m", "out": "o", "parallel": "p", "stack": "s", "target": "t", "verbose": "v",
		"config-file": "", "output": "",
	}
)

// outputFlags name a file for a preview to write.
var outputFlags = []string{"event-log", "save-plan", "import-file", "tracing", "otel-traces", "profiling"}

func parsePulumiFlags(arguments []string) pulumiFlags {
	set := pflag.NewFlagSet("pulumi", pflag.ContinueOnError)
	set.ParseErrorsAllowlist.UnknownFlags = true
	set.SetOutput(io.Discard)
	addSwitch := func(name, letter string) {
		set.StringP(name, letter, "", "")
		set.Lookup(name).NoOptDefVal = "true"
	}
	for name, letter := range lettersOfSwitches {
		addSwitch(name, letter)
	}
	for name, letter := range lettersOfValueFlags {
		set.StringP(name, letter, "", "")
	}
	for _, name := range outputFlags {
		set.String(name, "", "")
	}
	if slices.Contains(arguments, "import") {
		set.StringP("file", "f", "", "")
	} else {
		addSwitch("skip-preview", "f")
	}
	_ = set.Parse(arguments) // Pulumi reports what is wrong with its flags.
	return pulumiFlags{set}
}

// operation is the first word that is no flag, such as "preview".
func (f pulumiFlags) operation() string { return f.set.Arg(0) }

// optionVariable names the variable that gives a flag its default.
func optionVariable(flag string) string {
	return "PULUMI_OPTION_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// value returns a flag's value, or else its variable's.
func (f pulumiFlags) value(name string) string {
	return cmp.Or(f.set.Lookup(name).Value.String(), os.Getenv(optionVariable(name)))
}

func (f pulumiFlags) isOn(name string) bool {
	isOn, _ := strconv.ParseBool(f.value(name)) // Pulumi refuses anything else.
	return isOn
}
