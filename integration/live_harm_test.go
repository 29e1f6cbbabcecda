//go:build live

package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// These tests judge advice and gates by what moto holds afterwards. Their expectations are model-labelled.
// Their names are short, as the temporary folder is named after the test and Terraform puts a socket there.

// declareOnAWS takes the resources as the fields of a YAML flow mapping.
func (s *liveStack) declareOnAWS(resources ...string) {
	const provider = `aws: {type: "pulumi:providers:aws", defaultProvider: true,
		properties: {region: us-east-1, skipCredentialsValidation: true, s3UsePathStyle: true, maxRetries: 1}}`
	s.write(resource.NewPropertyValue(properties(strings.Join(append(resources, provider), ", ")).AsMap()))
}

func TestRealHarmNoFixDeletesAQueue(t *testing.T) {
	t.Parallel()
	stack := newLiveStack(t, "aws:SqsQueue")
	declare := func(settings string) {
		stack.declareOnAWS(`queue: {type: "aws:SqsQueue", properties: {name: jobs, ` + settings + `}}`)
	}
	declare("kmsDataKeyReusePeriodSeconds: 300")
	stack.run("up")
	declare("kmsDataKeyReusePeriodSeconds: 600")
	notes, _ := stack.explain("preview")
	if len(notes) != 1 || notes[0].Cause != explain.DiffSuppressed || notes[0].Fix == "" {
		t.Fatal(explain.Warning(notes))
	}
	if len(fixesWith(notes, explain.ActionReplace)) > 0 || strings.Contains(notes[0].Fix, "--replace") {
		t.Errorf("a replacement is advised:\n%s", explain.Warning(notes))
		stack.run("up", "--replace", "**::queue")
	}
	if err := stack.send(outsideChange{AWS: "sqs", Target: "AmazonSQS.GetQueueUrl", Body: `{"QueueName":"jobs"}`}); err != nil {
		t.Fatalf("the queue is gone: %v", err)
	}

	declare("kmsDataKeyReusePeriodSeconds: 300, visibilityTimeoutSeconds: 60")
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, []string{"visibilityTimeoutSeconds input-changed update"})
}

func TestRealHarmNoSiblingHidesAnOpenPort(t *testing.T) {
	t.Parallel()
	stack := newLiveStack(t, "aws:SecurityGroup", "aws:Vpc", "aws:VpcSecurityGroupEgressRule")
	stack.declareOnAWS(
		`network: {type: "aws:Vpc", properties: {cidrBlock: 10.0.0.0/16}}`,
		`group: {type: "aws:SecurityGroup", properties: {name: web, vpcId: "${network.id}"}}`,
		`replies: {type: "aws:VpcSecurityGroupEgressRule",
			properties: {securityGroupId: "${group.id}", ipProtocol: tcp, fromPort: 1024, toPort: 65535, cidrIpv4: 0.0.0.0/0, tags: {team: shop}}}`)
	stack.run("up")
	nightly := runPreview([]string{"--fail-on=drift,shared-ownership"}, "--refresh")
	stack.expectStatus(0, nightly...)
	stack.run("refresh")

	must(0, stack.send(outsideChange{AWS: "ec2", Body: stack.resolver()("Action=AuthorizeSecurityGroupIngress&GroupId=${group.id}" +
		"&IpPermissions.1.IpProtocol=tcp&IpPermissions.1.FromPort=0&IpPermissions.1.ToPort=65535&IpPermissions.1.IpRanges.1.CidrIp=0.0.0.0/0")}))
	lines := stack.expectStatus(gateMatched, nightly...).lines
	if !slices.ContainsFunc(lines, func(line report.Line) bool {
		return line.Cause == explain.Drift && strings.HasPrefix(line.Path, "ingress") && strings.Contains(line.Message, "replies")
	}) {
		t.Errorf("%+v", lines)
	}
}

func TestRealHarmNoAliasExposesABucket(t *testing.T) {
	t.Parallel()
	stack := newLiveStack(t, "aws:S3Bucket", "aws:S3BucketPolicy")
	stack.declareOnAWS(`payroll: {type: "aws:S3Bucket"}`, `logs: {type: "aws:S3Bucket", properties: {bucket: shop-logs}}`)
	stack.run("up")
	payroll := stack.resolver()("${payroll.id}")
	must(0, stack.send(outsideChange{AWS: "s3", Request: "PUT /shop-logs/today", Body: "a line"}))

	aliases := map[string]string{}
	declare := func() {
		stack.declareOnAWS(
			`website: {type: "aws:S3Bucket", options: {aliases: [`+aliases["website"]+`]}}`,
			`archive: {type: "aws:S3Bucket", properties: {bucket: shop-logs}, options: {aliases: [`+aliases["archive"]+`]}}`,
			`public: {type: "aws:S3BucketPolicy", properties: {bucket: "${website.id}", policy: {"fn::toJSON":
				{Version: "2012-10-17", Statement: [{Effect: Allow, Principal: "*", Action: "s3:GetObject", Resource: "${website.arn}/*"}]}}}}`)
	}
	declare()
	// A reader, or a script, takes the fixes that cost nothing.
	for name, notes := range stack.explainSteps("preview").notesOn {
		for _, fix := range fixesWith(notes, explain.ActionAddAlias) {
			if fix.Risk == "" {
				aliases[name] = `"` + fix.Alias + `"`
			} else if fix.Risk != "takes-over" || !strings.HasPrefix(notes[0].Fix, "If ") {
				t.Errorf("%s: %s", sandbox.Actions(notes[0]), notes[0].Fix)
			}
		}
	}
	declare()
	stack.run("up")
	if stack.send(outsideChange{AWS: "s3", Request: "GET /" + payroll + "?policy"}) == nil {
		t.Error("the payroll bucket has the public policy")
	}
	if err := stack.send(outsideChange{AWS: "s3", Request: "GET /shop-logs/today"}); err != nil {
		t.Errorf("the renamed bucket lost its data: %v", err)
	}
}

func TestRealHarmACollisionLosesAKey(t *testing.T) {
	t.Parallel()
	stack := newLiveStack(t, "vault:Mount", "vault:TransitSecretBackendKey")
	declare := func(settings, options string) {
		stack.write(resource.NewPropertyValue(properties(`vault: {type: "pulumi:providers:vault", defaultProvider: true},
			transit: {type: "vault:Mount", properties: {path: transit, type: transit}},
			key: {type: "vault:TransitSecretBackendKey", properties: {backend: "${transit.path}", name: k, deletionAllowed: true, ` + settings + `}, options: {` + options + `}}`).AsMap()))
	}
	exists := func() bool { return stack.send(outsideChange{API: "vault", Request: "GET /v1/transit/keys/k"}) == nil }
	declare("", "")
	stack.run("up")

	declare("derived: true", "")
	if notes, _ := stack.explain("preview"); len(fixesWith(notes, explain.ActionDeleteBeforeReplace)) != 1 {
		t.Fatal(explain.Warning(notes))
	}
	stack.expectCommandExample(t, explain.Collision)
	notes, _ := stack.explain("up")
	if exists() || !slices.ContainsFunc(notes, func(note explain.Note) bool { return note.Cause == explain.Collision && note.Fixes == nil }) {
		t.Errorf("the key is not lost, or no note says so:\n%s", explain.Warning(notes))
	}

	stack.run("up", "--refresh")
	declare("", "deleteBeforeReplace: true")
	notes, _ = stack.explain("up")
	if !exists() || slices.ContainsFunc(notes, func(note explain.Note) bool { return note.Cause == explain.Collision }) {
		t.Errorf("with the fix:\n%s", explain.Warning(notes))
	}
}

func TestRealBadAdviceIsCaught(t *testing.T) {
	t.Parallel()
	p := newPlay(t, suite{Resources: properties(`consul: {type: "pulumi:providers:consul", defaultProvider: true},
		flags: {type: "consul:KeyPrefix", properties: {pathPrefix: flags/, subkeys: {dark: always, beta: never}}}`).AsMap()})
	p.take(liveStep{Name: "creation", Run: "up"})
	step := liveStep{Run: "preview --refresh", Cases: []liveCase{{Resource: "flags", Outside: []outsideChange{{API: "consul", Request: "PUT /v1/kv/flags/new", Body: "on"}}}}}
	command := p.prepare(step)
	run := p.stack.explainSteps(command...)
	note := run.notesOn["flags"][0]
	for want, fix := range map[string]explain.Fix{
		"the service has lost":    {Action: explain.ActionApply, Command: "pulumi up --refresh"},
		"the diff is still there": {Action: explain.ActionApply, Command: "pulumi up", Risk: explain.RiskDeletes},
		"does not show":           {Action: explain.ActionIgnoreChanges, Paths: []string{"subkeys"}, Risk: explain.RiskHidesChanges},
		"the up fails":            {Action: explain.ActionRemove, Paths: []string{"pathPrefix"}},
	} {
		note.Fixes = &[]explain.Fix{fix}
		run.notesOn["flags"] = []explain.Note{note}
		if problems := strings.Join(p.followEveryFix(step, command, run), "\n"); !strings.Contains(problems, want) {
			t.Errorf("%+v gives %q, and not %q", fix, problems, want)
		}
	}
}
