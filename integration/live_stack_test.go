//go:build live

package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/internal/pulumi/planlog"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

var dynamicProvider = sync.OnceValue(func() string { return must(sandbox.Tool("dynamic", "pulumi-resource-terraform-provider")) })

// liveStack runs real Terraform providers under the bridge's dynamic provider.
type liveStack struct {
	labStack
	services
	// project is Pulumi.yaml without its resources.
	project string
}

var wordStart = regexp.MustCompile(`[A-Z]`)

// newLiveStack installs and starts what the given Pulumi types, such as "aws:S3Bucket", need.
func newLiveStack(t testing.TB, types ...string) *liveStack {
	s := &liveStack{labStack: labStack{must(sandbox.NewStack(t.TempDir(), nil)), t}, services: services{t: t, apis: map[string]api{}}}
	included := map[string][]string{}
	for _, token := range types {
		if name, resourceName, _ := strings.Cut(token, ":"); name != "pulumi" {
			included[name] = append(included[name], name+strings.ToLower(wordStart.ReplaceAllString(resourceName, "_$0")))
		}
	}
	s.installDynamicProvider()
	starters := map[string]func() []string{
		"aws": s.startAWS, "postgresql": s.startPostgreSQL, "kubernetes": s.startKubernetes, "vault": s.startVault, "consul": s.startConsul,
	}
	for _, name := range slices.Sorted(maps.Keys(included)) {
		if start := starters[name]; start != nil {
			s.Env = append(s.Env, start()...)
		}
		must(0, os.Symlink(terraformProviderAt(name, providerVersions[name]), s.providerProgram(name)))
		// All of a large provider would take minutes to bridge, on every run.
		wanted := strings.Join(slices.Compact(slices.Sorted(slices.Values(included[name]))), ",")
		arguments := []string{"package", "add", "terraform-provider@0.0.0-dev", "--", s.providerProgram(name), "--include", wanted}
		s.setUp(arguments...)
	}
	s.project = string(must(os.ReadFile(filepath.Join(s.Dir, "Pulumi.yaml"))))
	return s
}

// withoutPlanLog is a variable that makes the dynamic provider keep its plans to itself, as a statically bridged one does.
const withoutPlanLog = "TEST_WITHOUT_PLAN_LOG"

func (s *liveStack) installDynamicProvider() {
	wrapper := filepath.Join(s.Dir, "pulumi-resource-terraform-provider")
	script(wrapper, `[ -z "$`+withoutPlanLog+`" ] || unset `+planlog.Variable+"\nexec "+dynamicProvider()+` "$@"`)
	s.setUp("plugin", "install", "resource", "terraform-provider", "0.0.0-dev", "--file", wrapper)
}

func (s *liveStack) providerProgram(name string) string {
	return filepath.Join(s.Dir, "terraform-provider-"+name)
}

func (s *liveStack) setUp(arguments ...string) {
	if output, err := s.Command("pulumi", arguments...).CombinedOutput(); err != nil {
		s.labStack.t.Fatalf("pulumi %v: %v\n%s", arguments, err, output)
	}
}

// write declares the resources, which are an object as in Pulumi YAML.
func (s *liveStack) write(resources resource.PropertyValue) {
	program := s.project + "resources: " + string(must(json.MarshalIndent(resources.Mappable(), " ", " "))) + "\n"
	must(0, os.WriteFile(filepath.Join(s.Dir, "Pulumi.yaml"), []byte(program), 0o600))
}

// outputs reads each resource's state, by its name, with the command that the fixes name.
func (s *liveStack) outputs() resource.PropertyValue {
	var state struct{ Deployment apitype.DeploymentV3 }
	must(0, json.Unmarshal(must(s.Command("pulumi", "stack", "export").Output()), &state))
	byName := values{}
	for _, r := range state.Deployment.Resources {
		byName[r.URN.Name()] = merged(r.Outputs, values{"id": string(r.ID)})
	}
	return resource.NewPropertyValue(byName)
}

var reference = regexp.MustCompile(`\$\{([^}]+)}`)

// resolver returns a function that fills in references such as ${vpc.id}, from state as it is now.
func (s *liveStack) resolver() func(string) string {
	outputs := sync.OnceValue(s.outputs)
	return func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			value, found := must(resource.ParsePropertyPath(match[2 : len(match)-1])).Get(outputs())
			if !found {
				s.labStack.t.Fatalf("state has no %s", match)
			}
			return fmt.Sprint(value.V)
		})
	}
}
