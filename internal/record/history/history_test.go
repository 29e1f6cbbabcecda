package history

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// cloudCLI answers as Pulumi does for the one backend that numbers its operations, which no test can reach. Each
// operation is a kind and then a result or a flag, newest first. Both resources have the version
// as their input, and "new" was created by that very operation.
func cloudCLI(t *testing.T, operations string) CLI {
	var entries []entry
	for operation := range strings.SplitSeq(operations, ", ") {
		kind, more, _ := strings.Cut(operation, " ")
		e := entry{Kind: kind, Result: "succeeded", Version: strings.Count(operations, ",") + 1 - len(entries)}
		if flag, isFlag := strings.CutPrefix(more, "--"); isFlag {
			e.Environment = map[string]string{"pulumi.flag." + flag: "true"}
		} else if more != "" {
			e.Result = more
		}
		entries = append(entries, e)
	}
	listed, _ := json.Marshal(entries)
	program := filepath.Join(t.TempDir(), "pulumi")
	script := fmt.Sprintf(`#!/bin/sh
case "$*" in
"stack history --json "*--stack=dev*) echo '%s' ;;
"stack export --version "*--stack=dev*) echo '{"deployment":{"resources":[{"urn":"old","inputs":{"version":'$4'}},{"urn":"new","created":"200'$4'-01-01T00:00:00Z","inputs":{"version":'$4'}}]}}' ;;
*) exit 1 ;;
esac`, listed)
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return CLI{Program: program, Stack: "dev"}
}

func TestWhatWroteTheRecordedInputs(t *testing.T) {
	for operations, want := range map[string]string{
		"update":                                          "up, up",
		"update, refresh, update":                         "up, up",
		"update --refresh, update":                        "up, up",
		"update --target, update":                         "up, up",
		"refresh, update, update":                         "refresh after 2, refresh after 2",
		"refresh, update --target, update":                "refresh after 2, refresh after 2",
		"resource-import, update":                         "up, import",
		"refresh, resource-import, update":                "refresh after 1, import",
		"update --target, refresh, update":                "open, open",
		"update failed, refresh, update":                  "open, open",
		"update --exclude, resource-import":               "open, open",
		"resource-import, update failed, refresh, update": "open, import",
		"import, update":                                  "open, open",
	} {
		of, err := Read(t.Context(), cloudCLI(t, operations), Run{Start: time.Now()})
		var got []string
		for _, urn := range []string{"old", "new"} {
			switch {
			case err != nil || of(urn) == nil:
				got = append(got, "open")
			case of(urn).Imported:
				got = append(got, "import")
			case of(urn).Inputs == nil:
				got = append(got, "up")
			default:
				got = append(got, fmt.Sprint("refresh after ", of(urn).Inputs.AsMap()["version"]))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: %v (%v), want %s", operations, got, err, want)
		}
	}
}
