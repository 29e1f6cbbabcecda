package stack_test

import (
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// replacedWithID edits the image of a resource with the given ID and other inputs, which replaces it.
func replacedWithID(id, inputs string) run {
	edited := resource{name: "a", old: fields(inputs, "'image':'one'"), program: fields(inputs, "'image':'two'"), state: fields(inputs, "'image':'read'"), replaces: "'image'"}
	return preview(edited).replacing("a-id", id)
}

func withID(r run, id string) run { return r.replacing("'custom':true", "'custom':true,'id':'"+id+"'") }

func TestWhichReplacementCollides(t *testing.T) {
	const replaced, collides = "a image input-changed replace", "a image input-changed replace; a collision replace"
	const named = "'name':'jobs'"
	moved := resource{name: "a", old: "'meta':{'name':'jobs'}", program: "'meta':{'name':'jobs','space':'shop'}", state: "'meta':{'name':'jobs','space':'main'}", replaces: "'meta'"}
	cases{
		"the ID is the name":         {replacedWithID("jobs", named), collides},
		"an address ends in it":      {replacedWithID("https://queues.test/1234/jobs", named), collides},
		"nested inputs make it up":   {replacedWithID("shop/jobs", "'meta':{'name':'jobs','space':'shop'}"), collides},
		"a word stands between them": {replacedWithID("transit/keys/k", "'backend':'transit','name':'k'"), collides},

		"the service assigned the ID": {replacedWithID("q-81723", named), replaced},
		"or a part of it":             {replacedWithID("q-81723/jobs", named), replaced},
		"the edited value is in it":   {replacedWithID("one/jobs", named), replaced},
		"only a copy of it is edited": {
			preview(resource{name: "a", old: "'name':'web','by':{'app':'web'}", program: "'name':'web','by':{'app':'api'}", replaces: "'by'"}).replacing("a-id", "web"),
			"a by.app input-changed replace; a collision replace",
		},
		"the ID is a time":           {replacedWithID("2020-01-02T03:04:05Z", "'at':'2020-01-02T03:04:05Z'"), replaced},
		"each create is a revision":  {replacedWithID("jobs", named+",'arn':'arn:cloud:1234:task/jobs:3'"), replaced},
		"a default in it is now set": {preview(moved).replacing("a-id", "main/jobs"), "a meta.space input-changed replace"},
		"the old one is deleted first": {
			replacedWithID("jobs", named).replacing("'custom':true,'object'", "'custom':true,'deleteBeforeReplace':true,'object'"), replaced,
		},
		"the name is automatic": {
			replacedWithID("a-0c1d2e3", "'name':'a-0c1d2e3'").replacing("'new':{'custom':true,'inputs':{'name':'a-0c1d2e3'", "'new':{'custom':true,'inputs':{'name':'a-99ffee1'"), replaced,
		},
		"it moves to another provider": {
			replacedWithID("jobs", named).replacing("'new':{", "'new':{'provider':'urn:pulumi:dev::app::pulumi:providers:cloud::west::1',"), replaced,
		},
	}.check(t)
}

func TestAnInputThatOverridesASettingSaysWhereTheObjectIs(t *testing.T) {
	configured := func(setting string) run {
		return run{log: call("Configure", "'urn':'"+defaultProvider+"','args':{'"+setting+"':'x'}", "")}.then(replacedWithID("jobs", "'name':'jobs'"))
	}
	cases{
		"the edited one": {configured("image"), "a image input-changed replace"},
		"another":        {configured("region"), "a image input-changed replace; a collision replace"},
	}.check(t)
}

func TestDeletingFirstIsOfferedOnlyForTheUsersOwnEdit(t *testing.T) {
	permanent := preview(resource{name: "a", program: "'name':'shop','encoding':'utf8'", state: "'name':'shop','encoding':'UTF8'", replaces: "'encoding'"})
	for want, r := range map[string]run{"delete-before-replace !replaces": replacedWithID("jobs", "'name':'jobs'"), "": permanent.replacing("a-id", "shop")} {
		got := r.explain(t)
		if last := got[len(got)-1]; last.Cause != "collision" || sandbox.Actions(last.Note) != want || last.Fix == "" {
			t.Errorf("%s: %s", got, last.Fix)
		}
	}
}

func TestAResourceMayTakeTheObjectOfOneThatIsDeleted(t *testing.T) {
	shifted := func(key string) notes {
		first := resource{name: "tag0", old: "'on':'vpc-1','key':'cost'", program: "'on':'vpc-1','key':'" + key + "'", replaces: "'key'"}
		second := withID(deleting("tag1", "'on':'vpc-1','key':'team'"), "vpc-1,team")
		return operation(true, first.run().replacing("tag0-id", "vpc-1,cost").then(second)).explain(t)
	}
	if got := shifted("owner").String(); got != "tag1 removed delete; tag0 key input-changed replace" {
		t.Error(got)
	}
	got := shifted("team")
	last := got[len(got)-1]
	if got.String() != "tag1 removed delete; tag0 key input-changed replace; tag0 collision replace" || last.CausedByURN != urnOf("Thing", "tag1") {
		t.Fatal(got)
	}
	if !strings.Contains(last.Fix, `aliases: [{name: "tag1"}]`) {
		t.Error(last.Fix)
	}
}

func TestAnIDFindsARenameWithAnEditOrANewType(t *testing.T) {
	old := withID(deleting("a", "'name':'flags','level':'info'"), "shop/flags")
	for reason, c := range map[string]struct {
		fresh run
		want  string
		parts note.AliasParts
	}{
		"an edit":            {creating("b", "'name':'flags','level':'debug'"), "add-alias !replaces", note.AliasParts{Name: "a"}},
		"a later version":    {creatingA("ThingV1", "a", "'name':'flags','level':'info'"), "add-alias", note.AliasParts{Type: "cloud:index:Thing"}},
		"another type":       {creatingA("Other", "a", "'name':'flags','level':'info'"), "add-alias !takes-over", note.AliasParts{Type: "cloud:index:Thing"}},
		"a first parent":     {creatingA("Group$cloud:index:Thing", "a", "'name':'flags','level':'info'"), "add-alias", note.AliasParts{NoParent: true}},
		"another name in it": {fresh: creating("b", "'name':'other','level':'info'")},
		"only a namesake":    {fresh: creatingA("Other", "b", "'name':'flags','port':80")},
	} {
		got := old.then(c.fresh).explain(t)
		if len(got) != 1 || sandbox.Actions(got[0].Note) != c.want {
			t.Errorf("%s: %s: %s", reason, got, got[0].Fix)
		} else if c.want != "" && *(*got[0].Fixes)[0].AliasParts != c.parts {
			t.Errorf("%s: %s", reason, got[0].Fix)
		}
	}
}
