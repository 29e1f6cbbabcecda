package example_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/explaintest"
)

// TestAudit fails for a finding that is new, and for a known one that is gone.
func TestAudit(t *testing.T) {
	server := configuredServer(t)
	t.Setenv(cloud.FolderVariable, "")
	result, err := explaintest.Audit(t.Context(), server)
	if err != nil || len(result.Skipped) > 0 {
		t.Fatal(err, result.Skipped)
	}
	list, err := os.ReadFile("testdata/known-findings.txt")
	if err != nil {
		t.Fatal(err)
	}
	known := strings.FieldsFunc(string(list), func(r rune) bool { return r == '\r' || r == '\n' })
	for _, note := range result.Notes {
		line := fmt.Sprint(resource.URN(note.URN).Type(), " ", note.Path, " ", note.Cause)
		if i := slices.Index(known, line); i >= 0 {
			known = slices.Delete(known, i, i+1)
		} else {
			t.Errorf("%s\n%s", line, explain.Warning([]explain.Note{note}))
		}
	}
	if len(known) > 0 {
		t.Errorf("no longer found: %q", known)
	}
}
