package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// MissingToolError says that no file of a language can be edited.
type MissingToolError struct{ Tool string }

func (e MissingToolError) Error() string { return e.Tool + " was not found" }

// parseInChild runs a script that reads the text on standard input, and prints a [program] or what stopped it.
func parseInChild(ctx context.Context, file, text, tool string, arguments ...string) (*program, error) {
	child := process.Unattended(ctx, tool, arguments...)
	child.Dir, child.Stdin = filepath.Dir(file), strings.NewReader(text)
	output, err := child.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, MissingToolError{tool}
	}
	var result struct {
		program
		// ErrorLine is that of a syntax error, and Missing names a parser that was not found.
		ErrorLine int
		Missing   string
	}
	switch {
	case err != nil || json.Unmarshal(output, &result) != nil:
		return nil, fmt.Errorf("%s could not read it", filepath.Base(tool))
	case result.Missing != "":
		return nil, MissingToolError{result.Missing}
	case result.ErrorLine > 0:
		return nil, fmt.Errorf("it does not parse, near line %d", result.ErrorLine)
	default:
		return &result.program, nil
	}
}
