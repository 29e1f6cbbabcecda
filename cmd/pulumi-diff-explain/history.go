package main

import (
	"os"
	"os/exec"
	"path"
	"strings"

	"github.com/diffexplain/diffexplain/internal/pulumi/project"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// backend returns where a stack's history is, or nil. Around a script that is only where our own environment points.
func (v *invocation) backend(site record.Site) history.Backend {
	dir := v.project
	// An inline program's folder may be gone.
	if _, err := os.Stat(site.Root); err == nil && !v.isOneOperation() {
		dir = site.Root
	}
	url := project.Above(dir).BackendURL()
	if folder := history.Folder(url, dir, site.Project, site.Name); folder != nil {
		return folder
	}
	if v.isOneOperation() {
		return history.CLI{Program: v.arguments[0], Dir: dir, Stack: v.flags.value("stack")}
	}
	// Pulumi would log in, or set up a folder, for a backend that the script has never used.
	program, err := exec.LookPath("pulumi")
	if err != nil || url == "" || strings.HasPrefix(url, "file://") {
		return nil
	}
	return history.CLI{Program: program, Dir: dir, Stack: path.Join(site.Organization, site.Project, site.Name)}
}
