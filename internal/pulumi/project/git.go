package project

import (
	"context"
	"strings"
	"time"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// CleanCommit returns the commit that a folder is at. It is "" if any file differs from that commit, or if git cannot say.
// Pulumi records the same two facts with each update.
func CleanCommit(ctx context.Context, folder string) string {
	const timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	git := func(arguments ...string) (string, error) {
		output, err := process.Unattended(ctx, "git", append([]string{"--no-optional-locks", "-C", folder}, arguments...)...).Output()
		return strings.TrimSpace(string(output)), err
	}
	if changes, err := git("status", "--porcelain"); err != nil || changes != "" {
		return ""
	}
	commit, err := git("rev-parse", "HEAD")
	if err != nil {
		return ""
	}
	return commit
}
