// Command demo builds the example provider and shows its faults being explained, under the real Pulumi CLI.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

var (
	ownJaeger  = flag.Bool("jaeger", false, "trace to a Jaeger that the demo starts on loopback, and keep it running until Ctrl-C")
	jaegerPage = flag.String("jaeger-url", "", "trace to your own Jaeger, whose page is at this `URL`")
	otlp       = flag.String("otlp-url", "http://127.0.0.1:4318", "the OTLP/HTTP `URL` of your own Jaeger")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./examples/demo [flags] [scenario]\n\nScenarios:")
		for _, s := range sandbox.Scenarios() {
			fmt.Fprintf(os.Stderr, "  %-18s %s\n", s.Name, s.Title)
		}
		fmt.Fprintln(os.Stderr, "\nFlags:")
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := slices.DeleteFunc(sandbox.Scenarios(), func(s sandbox.Scenario) bool { return flag.NArg() > 0 && s.Name != flag.Arg(0) })
	if len(chosen) == 0 || flag.NArg() > 1 {
		fmt.Fprintf(os.Stderr, "There is no scenario %q.\n\n", strings.Join(flag.Args(), " "))
		flag.Usage()
		os.Exit(2)
	}
	if err := demonstrate(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demonstrate(scenarios []sandbox.Scenario) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if installed := sandbox.PreferInstalledPulumi(); installed != "" {
		fmt.Fprintf(os.Stderr, "Using %s, with a temporary backend.\n", installed)
	}
	fmt.Fprintln(os.Stderr, "Building the example provider.")
	provider, err := sandbox.Example()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "diffexplain-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *ownJaeger {
		jaeger, err := sandbox.StartJaeger(dir)
		if err != nil {
			return err
		}
		defer jaeger.Stop()
		if err := jaeger.ServePage(); err != nil {
			return errors.Join(err, errors.New("or start a Jaeger release and pass -jaeger-url, as docs/tracing.md shows"))
		}
		*jaegerPage = "http://" + jaeger.Query
		*otlp = "http://" + jaeger.HTTP
	}
	for _, s := range scenarios {
		if err := cmp.Or(interrupted.Err(), play(s, provider, dir+"/"+s.Name)); err != nil {
			return err
		}
	}
	if *ownJaeger {
		fmt.Printf("\nJaeger is at %s. Press Ctrl-C to stop it.\n", *jaegerPage)
		<-interrupted.Done()
	}
	return nil
}

func play(s sandbox.Scenario, provider, dir string) error {
	stack, err := sandbox.NewStack(dir, map[string]string{"example": provider})
	if err != nil {
		return err
	}
	fmt.Printf("\n━━ %s: %s\n", s.Name, s.Title)
	return s.Play(stack, func(step sandbox.Step, arguments []string) error {
		stack.Env = []string{step.Setting()}
		if *jaegerPage != "" {
			stack.Env = append(stack.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+*otlp)
		}
		result, err := stack.Run(arguments...)
		switch {
		case err != nil:
			return err
		case step.Story == "" && result.ExitCode != 0:
			return fmt.Errorf("pulumi %s failed:\n%s", step.Command, result.Output)
		case step.Story == "":
			fmt.Printf("\n$ pulumi %s    (output not shown)\n", step.Command)
			return nil
		}
		fmt.Printf("\n%s\n\n$ %s pulumi %s\n%s", step.Story, step.Setting(), step.Command, diagnostics(result.Output))
		if len(result.Notes) > 0 && *jaegerPage != "" {
			note := result.Notes[0]
			fmt.Printf("In Jaeger: %s/trace/%s?uiFind=%s\n", strings.TrimSuffix(*jaegerPage, "/"), note.TraceID, note.Cause)
		}
		return nil
	})
}

// diagnostics drops the progress lines, which repeat each warning's first line.
func diagnostics(output string) string {
	if start := strings.Index(output, "Diagnostics:"); start >= 0 {
		return output[start:]
	}
	return output
}
