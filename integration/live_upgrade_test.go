//go:build live

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	nextAWS = "6.46.0"
	// cachedAWS is an address that no registry has. The dynamic provider finds it in its cache.
	cachedAWS = "registry.invalid/hashicorp/aws"
)

// Version 6 gives every regional resource the property region, which older state lacks. OpenTofu plans the same without a refresh.
func TestRealUpgrade(t *testing.T) {
	t.Parallel()
	stack, present := newLiveStack(t), providerVersions["aws"]
	stack.Env = append(stack.Env, stack.startAWS()...)
	for _, version := range []string{present, nextAWS} {
		folder := filepath.Join(stack.Dir, "home", "dynamic_tf_plugins", cachedAWS, version, runtime.GOOS+"_"+runtime.GOARCH)
		must(0, os.MkdirAll(folder, 0o700))
		must(0, os.Symlink(terraformProviderAt("aws", version), filepath.Join(folder, "terraform-provider-aws")))
	}
	use := func(version string) {
		must(0, stack.SetProgram(""))
		stack.setUp("package", "add", "terraform-provider@0.0.0-dev", "--", cachedAWS, version, "--include", "aws_cloudwatch_log_group,aws_iam_user,aws_sns_topic,aws_vpc")
		stack.project = string(must(os.ReadFile(filepath.Join(stack.Dir, "Pulumi.yaml"))))
		stack.write(resource.NewPropertyValue(properties(`
			aws: {type: "pulumi:providers:aws", defaultProvider: true, properties: {region: us-east-1, skipCredentialsValidation: true, maxRetries: 1}},
			network: {type: "aws:Vpc", properties: {cidrBlock: 10.20.0.0/16}}, topic: {type: "aws:SnsTopic", properties: {name: sales}},
			logs: {type: "aws:CloudwatchLogGroup", properties: {name: web}}, user: {type: "aws:IamUser", properties: {name: global}}`).AsMap()))
	}
	expectRegions := func(notes []explain.Note, certainty string, says string) {
		t.Helper()
		t.Log(explain.Warning(notes))
		var want []string
		for _, name := range []string{"network", "topic", "logs"} {
			want = append(want, strings.TrimSpace(name+": region provider-upgraded update "+certainty))
		}
		expectNamed(t, notesOf(notes, "Diff"), want, says)
	}
	use(present)
	stack.run("up")
	foreseen := stack.explainWith([]string{"--format=json", "--against", nextAWS}, "preview")
	expectRegions(notesIn(foreseen.notes), "", "Version "+nextAWS+" would do this")

	use(nextAWS)
	notes, _ := stack.explain("preview")
	expectRegions(notes, "inferred", fmt.Sprintf("from version %s to version %s", present, nextAWS))
	fix := stack.Command("sh", "-c", sandbox.Fixes(notesOf(notes, "Diff")[0])[0].Command)
	fix.Env = append(fix.Env, "PULUMI_SKIP_CONFIRMATIONS=true")
	must(fix.Output())
	notes, _ = stack.explain("preview")
	expectNotes(t, notesOf(notes, "Diff"), nil)
}
