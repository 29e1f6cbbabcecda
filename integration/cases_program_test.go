package integration

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	bag "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// programThing has an ID of its own, an address that stays, and two files.
var programThing = labCase{name: "the thing that programs declare", thing: autoNamed(thing{
	fields: merged(noteAndZone.fields, fields{
		"name": with(text(), forceNew), "arn": with(text(), output), "labels": stringMap(), "script": text(), "code": text(),
	}),
	stores: values{"arn": "arn:thing"}, idFrom: "name",
})}

func init() {
	programThing.info.Fields["script"] = &tfbridge.SchemaInfo{Asset: &tfbridge.AssetTranslation{Kind: tfbridge.FileAsset}}
	programThing.info.Fields["code"] = &tfbridge.SchemaInfo{Asset: &tfbridge.AssetTranslation{Kind: tfbridge.FileArchive, Format: bag.ZIPArchive}}
}

// programCase is a Go program before and after an edit. The expected notes are model-labelled, and leave out "proved".
type programCase struct {
	name    string
	program func(builder)
	// target and exclude are the names of resources. other is a stack that is deployed with each edition first.
	target, exclude, other string
	// preview has the notes of a preview, twice those under --twice, and up those of an up with its preview. A case is
	// played in each way that it has notes for.
	preview, twice, up []string
	says, never        []string
}

func now() pulumi.String { return pulumi.String(time.Now().Format(time.RFC3339Nano)) }

func hashOf(text pulumi.StringOutput) pulumi.Output {
	return text.ApplyT(func(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) })
}

// zipped packs one file that never changes, with a time.
func zipped(modified time.Time) pulumi.Archive {
	file := must(os.Create("code.zip"))
	packed := zip.NewWriter(file)
	must(must(packed.CreateHeader(&zip.FileHeader{Name: "main.js", Modified: modified})).Write([]byte("exports.a = 1")))
	must(0, packed.Close())
	must(0, file.Close())
	return pulumi.NewFileArchive("code.zip")
}

// runCount gives a number that grows with each run of the program.
func runCount() int {
	file := must(os.OpenFile("runs", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	must(file.WriteString("."))
	return int(must(file.Stat()).Size())
}

const (
	replacedNet = "net: zone input-changed replace"
	editedNet   = "net: note input-changed update"
	suggestion  = "run --twice"
)

var programCases = []programCase{
	{
		name: "an output comes out the same", program: func(b builder) {
			b.thing("vm", pulumi.Map{"zone": b.thing("net", pulumi.Map{"zone": b.edit()}).Arn})
		},
		preview: []string{replacedNet, "vm: zone dependency-changed replace <zone@net"}, up: []string{replacedNet},
	},
	{
		name: "an ID changes in the update too", program: func(b builder) {
			b.thing("vm", pulumi.Map{"zone": b.thing("net", pulumi.Map{"zone": b.edit()}).ID()})
		},
		up: []string{replacedNet, "vm: zone dependency-changed replace <zone@net"}, never: []string{suggestion},
	},
	{
		name: "a timestamp", program: func(b builder) {
			b.thing("web", pulumi.Map{"labels": pulumi.Map{"deployed": now(), "team": b.edit()}})
		},
		twice: []string{"web: labels.deployed input-volatile update", "web: labels.team input-changed update"},
		up:    []string{"web: labels.deployed input-volatile update", "web: labels.team input-changed update"},
		says:  []string{"recurs:yes", "fixes:match-state labels.deployed, ignore-changes labels.deployed."},
	},
	{
		name: "a random name, seen once", program: func(b builder) { b.thing("db", pulumi.Map{"zone": now()}) },
		preview: []string{"db: zone input-changed replace"}, says: []string{suggestion},
	},
	{
		name: "a random name", program: func(b builder) {
			b.thing("user", pulumi.Map{"note": b.thing("db", pulumi.Map{"zone": now()}).ID()})
		},
		twice: []string{"db: zone input-volatile replace", "user: note dependency-changed update <zone@db"},
		up:    []string{"db: zone input-volatile replace", "user: note dependency-changed update <zone@db"}, never: []string{"recurs:no", suggestion},
	},
	{
		name: "JSON with shuffled keys", program: func(b builder) {
			orders := []pulumi.String{`{"a":1,"b":2,"c":3}`, `{"b":2,"c":3,"a":1}`, `{"c":3,"a":1,"b":2}`, `{"c":3,"b":2,"a":1}`, `{"b":2,"a":1,"c":3}`, `{"a":1,"c":3,"b":2}`}
			b.thing("role", pulumi.Map{"note": orders[runCount()%len(orders)]})
		},
		twice: []string{"role: note input-volatile update"}, up: []string{"role: note input-volatile update"}, says: []string{"Sort its keys"},
	},
	{
		name: "a timestamp beside an edited output", program: func(b builder) {
			b.thing("web", pulumi.Map{"note": pulumi.Sprintf("%s at %s", b.thing("net", pulumi.Map{"note": b.edit() + "-network"}).Note, now())})
			b.thing("user", pulumi.Map{"note": b.thing("db", pulumi.Map{"note": now()}).Note})
		},
		twice: []string{editedNet, "web: note input-volatile update", "db: note input-volatile update", "user: note dependency-changed update <note@db"},
	},
	{
		name: "an edit is the same twice", program: func(b builder) { b.thing("db", pulumi.Map{"zone": b.edit()}) },
		twice: []string{"db: zone input-changed replace"}, never: []string{suggestion},
	},
	{
		name: "a known output beside an unknown one", program: func(b builder) {
			other := pulumi.String("none").ToStringOutput()
			if b.edited {
				other = b.thing("fresh", nil).Arn
			}
			b.thing("vm", pulumi.Map{"zone": pulumi.Sprintf("%s,%s", b.thing("net", pulumi.Map{"note": b.edit()}).Arn, other)})
		},
		preview: []string{editedNet, "vm: zone input-unknown replace@fresh"}, never: []string{"because net"},
	},
	{
		name: "an edit around an output that stays", program: func(b builder) {
			b.thing("vm", pulumi.Map{"zone": pulumi.Sprintf("%s/%s", b.thing("net", pulumi.Map{"zone": b.edit(), "note": pulumi.String("same")}).Note, b.edit())})
			b.thing("disk", pulumi.Map{"zone": pulumi.Sprintf("%s/%s", b.thing("hub", pulumi.Map{"note": b.edit()}).Arn, b.edit())})
		},
		up: []string{replacedNet, "vm: zone input-changed replace", "hub: note input-changed update", "disk: zone input-changed replace"},
	},
	{
		name: "an edited output", program: func(b builder) {
			net := b.thing("net", pulumi.Map{"note": b.edit(), "labels": pulumi.Map{"team": b.edit() + "-team"}})
			b.thing("vm", pulumi.Map{"zone": net.Note, "labels": pulumi.Map{"net": net.Note, "own": pick[pulumi.String](b, "p", "q")}})
			b.thing("disk", pulumi.Map{"note": hashOf(net.Note)})
		},
		preview: []string{
			editedNet, "net: labels.team input-changed update", "vm: zone dependency-changed replace <note@net", "vm: labels.net dependency-changed update <note@net",
			"vm: labels.own input-changed update", "disk: note dependency-changed update inferred <labels.team@net",
		},
	},
	{
		name: "a chain through components", program: func(b builder) {
			net := b.thing("net", pulumi.Map{"note": b.edit()}, b.component("base", nil))
			b.thing("vm", pulumi.Map{"zone": net.Note}, b.component("app", pulumi.Map{"zone": net.Note}))
		},
		preview: []string{editedNet, "app: zone dependency-changed update <note@net", "vm: zone dependency-changed replace <note@net"},
	},
	{
		name: "another stack's output", other: "network", program: func(b builder) {
			if b.Stack() == "network" {
				b.Export("zone", "zone-"+b.edit())
				b.Export("region", pulumi.String("north"))
				return
			}
			network := must(pulumi.NewStackReference(b.Context, "organization/demo/network", nil))
			b.thing("db", pulumi.Map{"zone": network.GetOutput(pulumi.String("zone")), "note": pulumi.Sprintf("%s-%s", network.GetOutput(pulumi.String("region")), b.edit())})
		},
		preview: []string{"db: zone dependency-changed replace <outputs.zone@organization/demo/network", "db: note input-changed update"},
		says:    []string{"the output zone of the stack organization/demo/network changed"},
	},
	{
		name: "a provider is configured from an unknown output", program: func(b builder) {
			b.thing("pod", nil, b.provider("inside", pulumi.Map{"token": b.thing("net", pulumi.Map{"zone": b.edit()}).Arn}))
		},
		preview: []string{replacedNet, "inside: token dependency-changed update <zone@net", "pod: dependency-changed update <zone@net"},
		up:      []string{replacedNet},
	},
	{
		name: "a provider is replaced for an output", program: func(b builder) {
			b.thing("pod", nil, b.provider("inside", pulumi.Map{"region": b.thing("net", pulumi.Map{"note": b.edit()}).Note}))
		},
		preview: []string{editedNet, "inside: region dependency-changed replace <note@net", "pod: dependency-changed replace <note@net"},
	},
	{
		name: "a transform adds options", program: func(b builder) {
			b.transform(func(r *pulumi.ResourceTransformArgs) {
				r.Opts.IgnoreChanges, r.Opts.ReplaceOnChanges = []string{"note"}, []string{"labels"}
			})
			b.thing("web", pulumi.Map{"note": b.edit()})
			b.thing("db", pulumi.Map{"labels": pulumi.Map{"team": b.edit()}})
		},
		preview: []string{"web: note ignored none", "db: labels.team replace-on-changes/input-changed replace"},
		says:    []string{"ignoreChanges option comes from a resource transform", "replaceOnChanges option comes from a resource transform"},
	},
	{
		name: "a transform overwrites an edit", program: func(b builder) {
			b.transform(func(r *pulumi.ResourceTransformArgs) { r.Props["note"] = pulumi.String("fixed") })
			b.thing("web", pulumi.Map{"note": b.edit()})
		},
		preview: []string{"web: note transformed none"},
	},
	{
		name: "a transform tags every resource", program: func(b builder) {
			b.transform(func(r *pulumi.ResourceTransformArgs) { r.Props["labels"] = pulumi.Map{"owner": b.edit()} })
			b.thing("db", pulumi.Map{"zone": b.thing("web", pulumi.Map{"note": b.edit()}).Note})
		},
		preview: []string{
			"web: labels.owner transformed update", "db: labels.owner transformed update", "web: note input-changed update", "db: zone dependency-changed replace <note@web",
		},
	},
	{
		name: "a transform passes an edit on", program: func(b builder) {
			b.transform(func(r *pulumi.ResourceTransformArgs) { r.Props["note"] = pulumi.Sprintf("team-%s", r.Props["note"]) })
			b.thing("web", pulumi.Map{"note": b.edit()})
			b.thing("db", pulumi.Map{"note": pulumi.String("same")})
		},
		preview: []string{"web: note input-changed update"}, says: []string{"transform also changes"},
	},
	{
		name: "an edit outside the targets", target: "web", program: twoEditsAndANewcomer,
		preview: []string{"web: note input-changed update", "db: note not-targeted none", "fresh: not-targeted none"},
	},
	{
		name: "an excluded edit", exclude: "db", program: twoEditsAndANewcomer, preview: []string{"web: note input-changed update", "db: note not-targeted none"},
	},
	{
		name: "a component's arguments", program: func(b builder) {
			b.component("app", pulumi.Map{"size": b.edit(), "tier": pulumi.String("web"), "key": pulumi.ToSecret("same")})
		},
		preview: []string{"app: size input-changed update"},
	},
	{
		name: "a replacement trigger", program: func(b builder) { b.thing("vm", nil, pulumi.ReplacementTrigger(b.edit())) },
		preview: []string{"vm: option-changed/replace replace"}, says: []string{"replacementTrigger option changed"},
	},
	{
		name: triggerDeletesFirst, program: func(b builder) {
			b.thing("vm", nil, pulumi.ReplacementTrigger(b.edit()), pulumi.DeleteBeforeReplace(true))
		},
		preview: []string{"vm: option-changed/replace replace"}, up: []string{"vm: option-changed/replace replace"},
	},
	{
		name: "a resource inside an apply", program: func(b builder) {
			b.Export("db", b.thing("net", pulumi.Map{"zone": b.edit()}).Arn.ApplyT(func(arn string) string {
				b.thing("db", nil)
				return arn
			}))
		},
		preview: []string{replacedNet, "db: removed delete inferred"}, up: []string{replacedNet},
	},
	{
		name: "what comes and goes", program: func(b builder) {
			if !b.edited {
				b.thing("cache", pulumi.Map{"note": pulumi.String("cache")}, b.component("old", pulumi.Map{"size": pulumi.Int(1)}))
			}
			b.thing(pick(b, "table", "orders"), pulumi.Map{"note": pulumi.String("orders")})
			b.thing(pick(b, "queue", "jobs"), pulumi.Map{"note": pulumi.String("jobs")}, pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("queue")}}))
			b.thing("vault", nil, pulumi.RetainOnDelete(b.edited))
		},
		preview: []string{"cache: removed delete", "old: removed delete", "orders: renamed delete inferred@table", "vault: option-changed/retainOnDelete none"},
	},
	{
		name: "like components under aliases", program: func(b builder) {
			for i, name := range []string{"first", "second", "third"} {
				parent := b.component(pick(b, name, "new-"+name), pulumi.Map{"size": pulumi.Int(i)}, pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(name)}}))
				b.thing(name+"-web", pulumi.Map{"note": pick[pulumi.String](b, "a", []pulumi.String{"a", "a", "b"}[i])}, parent)
			}
		},
		preview: []string{"third-web: note input-changed update"},
	},
	{
		name: "a key leaves a secret map", program: func(b builder) {
			b.thing("db", pulumi.Map{"labels": pulumi.ToSecret(pick(b, pulumi.StringMap{"kept": pulumi.String("x"), "hush": pulumi.String("y")}, pulumi.StringMap{"kept": pulumi.String("x")}))})
		},
		preview: []string{"db: labels input-changed update"}, says: []string{"is added, changed or removed"}, never: []string{"does not set this", "hush"},
	},
	{
		name: "a file's content", program: func(b builder) {
			must(0, os.WriteFile("start.sh", []byte(b.edit()), 0o600))
			b.thing("vm", pulumi.Map{"script": pulumi.NewFileAsset("start.sh"), "code": zipped(time.Date(pick(b, 2001, 2002), 1, 1, 0, 0, 0, 0, time.UTC))})
		},
		preview: []string{"vm: script input-changed/file update", "vm: code input-changed/file update"},
		says:    []string{"its content changed while its path did not.", "stores the files' times"},
	},
	{
		name: "an archive is zipped on every run", program: func(b builder) {
			b.thing("vm", pulumi.Map{"code": zipped(time.Date(2000+runCount(), 1, 1, 0, 0, 0, 0, time.UTC))})
		},
		twice: []string{"vm: code input-volatile update"}, says: []string{"file was different"},
	},
}

func twoEditsAndANewcomer(b builder) {
	b.thing("web", pulumi.Map{"note": b.edit()})
	b.thing("db", pulumi.Map{"note": b.edit()})
	b.thing("cache", pulumi.Map{"note": pulumi.String("same"), "labels": pulumi.Map{"size": pulumi.Int(1)}})
	if b.edited {
		b.thing("fresh", nil)
	}
}
