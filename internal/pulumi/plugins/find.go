// Package plugins starts an installed provider again. It starts only a program that Pulumi started, or a version of it
// that the user names, where `pulumi package get-mapping` would look a name up in the registry and install it.
package plugins

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/diffexplain/diffexplain/internal/pulumi/project"
	"github.com/diffexplain/diffexplain/internal/record"
)

// ErrNoProgram is the error for a plugin that a language host runs. No bridged provider is one.
var ErrNoProgram = errors.New("it runs from source, and is never started again")

// Program is a plugin's executable, and the folder of the project.
type Program struct{ Path, Root string }

// Find looks a plugin up with Pulumi's SDK, for the project at or above dir. The folder that the log names comes
// first, since a script may have given Pulumi another PATH, home or project than ours.
func Find(ctx context.Context, dir string, wanted record.Plugin) (Program, error) {
	// Those that come with Pulumi run the program's own dynamic providers.
	if workspace.IsPluginBundled(apitype.ResourcePlugin, wanted.Name) {
		return Program{}, ErrNoProgram
	}
	port, _ := plugin.GetProviderAttachPort(tokens.Package(wanted.Name))
	if port != nil || wanted.Attached {
		return Program{}, errors.New("Pulumi attached to it and started no program") //nolint:staticcheck // Pulumi is a name.
	}
	spec := workspace.PluginDescriptor{Kind: apitype.ResourcePlugin, Name: wanted.Name}
	if version, err := semver.ParseTolerant(wanted.Version); err == nil {
		spec.Version = &version
	}
	silent := diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never})
	p := project.Above(dir)
	known := []workspace.ProjectPlugin{{Kind: spec.Kind, Name: spec.Name, Path: wanted.Folder}}
	var err error
	if wanted.Folder == "" {
		if known, err = projectPlugins(ctx, silent, p, wanted.Name); err != nil {
			return Program{}, errors.New("the project's plugins could not be read")
		}
	}
	path, err := workspace.GetPluginPath(ctx, silent, spec, known)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Program{}, errors.New("its program was not found")
	}
	// A language host runs such a plugin from its source.
	if _, err := os.Stat(path); err != nil {
		return Program{}, ErrNoProgram
	}
	return Program{path, p.Root}, nil
}

// projectPlugins resolves the project's `plugins` and `packages`. The SDK does that only in making a host.
func projectPlugins(ctx context.Context, sink diag.Sink, p project.Project, name string) ([]workspace.ProjectPlugin, error) {
	// For a package that is a repository, the SDK would go to the network to tell it from a folder.
	local := map[string]workspace.PackageSpec{}
	for packageName, spec := range p.GetPackageSpecs() {
		if packageName == name && !workspace.IsExternalURL(spec.Source) {
			local[name] = spec
		}
	}
	pluginContext, err := plugin.NewContextWithRoot(ctx, sink, sink, nil, p.Root, p.Root, nil, false, nil, p.Plugins, local, nil, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	defer pluginContext.Close()
	return pluginContext.Host.GetProjectPlugins(), nil
}
