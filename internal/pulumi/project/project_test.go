package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/diffexplain/diffexplain/internal/pulumi/project"
)

func TestWhichStackMayGetVariablesFromESC(t *testing.T) {
	const cloud, local = "https://127.0.0.1:1", "file://."
	for name, c := range map[string]struct {
		backend, settings string
		want              bool
	}{
		"it imports an environment":            {cloud, "environment: [team/dev]", true},
		"it has plain settings":                {cloud, "config: {a: b}", false},
		"Pulumi Cloud may keep its settings":   {cloud, "", true},
		"a local backend keeps none elsewhere": {local, "", false},
	} {
		folder := t.TempDir()
		t.Setenv("PULUMI_BACKEND_URL", c.backend)
		if c.settings != "" {
			if err := os.WriteFile(filepath.Join(folder, "Pulumi.dev.yaml"), []byte(c.settings), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := project.Above(folder).MayUseEnvironment("dev", ""); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
