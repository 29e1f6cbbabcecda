package stack_test

import (
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

func TestWhichDriftAnotherResourceSets(t *testing.T) {
	const ownRule, theirs, stranger = "{'port':80,'from':'a'}", "{'port':22,'from':'vpn'}", "{'port':3389,'from':'vpn'}"
	group := func(rules ...string) run {
		return refreshed("Group", "group", "'rules':["+ownRule+"]", "'rules':["+strings.Join(append([]string{ownRule}, rules...), ",")+"]", "rules")
	}
	rule := refreshed("Rule", "rule", "'group':'group-id','toPort':22,'source':'vpn'", "", "")
	cases{
		"a rule that refers to the group": {group(theirs).then(rule), "group rules[1] shared-ownership update"},
		"one that is read first":          {rule.then(group(theirs)), "group rules[1] shared-ownership update"},
		"a stranger beside it":            {group(theirs, stranger).then(rule), "group rules[1] shared-ownership update; group rules[2] drift update"},
		"a rule of another group":         {group(theirs).then(rule.replacing("group-id", "other-id")), "group rules[1] drift update"},
		"a resource of the same type":     {group(theirs).then(rule.replacing(":Rule:", ":Group:")), "group rules[1] drift update"},
		"a tag that the other has too": {
			refreshed("Group", "group", "'tags':{'a':'b'}", "'tags':{'a':'b','env':'prod'}", "tags").then(
				refreshed("Rule", "rule", "'group':'group-id','tags':{'env':'prod'}", "", "")),
			"group tags drift update",
		},
		"a tag that the other sets": {
			refreshed("Group", "group", "'tags':{'a':'b'}", "'tags':{'a':'b','env':'prod'}", "tags").then(
				refreshed("Tag", "tag", "'on':'group-id','key':'env','value':'prod'", "", "")),
			"group tags shared-ownership update",
		},
		"an inbound rule like the other's outbound one": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':["+theirs+"],'outs':["+theirs+"]", "").then(rule), "group ins drift update; group outs drift update",
		},
		"a tag of its own is gone too": {
			refreshed("Group", "group", "'tags':{'a':'b'}", "'tags':{'env':'prod'}", "tags").then(
				refreshed("Tag", "tag", "'on':'group-id','key':'env','value':'prod'", "", "")),
			"group tags drift update; group tags shared-ownership update",
		},
		"a rule with fewer values than the other's": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':[{'low':0,'high':65535,'from':'all'}]", "").then(
				refreshed("Rule", "rule", "'group':'group-id','first':1024,'last':65535,'source':'all'", "", "")),
			"group ins drift update",
		},
		"the other's rule from port 0": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':[{'low':0,'high':443,'from':'all'}]", "").then(
				refreshed("Rule", "rule", "'group':'group-id','low':443,'high':443,'from':'all'", "", "")),
			"group ins drift update",
		},
		"the other's rule with a switch on": {group("{'port':22,'from':'vpn','public':true}").then(rule), "group rules[1] drift update"},
		"a switch that is only named like an input": {
			refreshed("Group", "group", "'a':1", "'a':1,'public':true", "").then(
				refreshed("Link", "link", "'on':'group-id','publicEndpoint':'off'", "", "")),
			"group public drift update",
		},
		"a value that a child has for itself": {
			refreshed("Group", "group", "'a':1", "'a':1,'acl':'public-read'", "").then(
				refreshed("File", "file", "'in':'group-id','key':'logo','acl':'public-read'", "", "")),
			"group acl drift update",
		},
		"an inbound rule like one of two outbound ones that the cloud merged": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':["+theirs+"],'outs':[{'port':22,'from':['vpn','lan']}]", "").then(rule),
			"group ins drift update; group outs drift update",
		},
		"a member who is also made an owner": {
			refreshed("Group", "group", "'a':1", "'a':1,'members':['alice@example.com'],'owner':'alice@example.com'", "").then(
				refreshed("Member", "member", "'of':'group-id','user':'alice@example.com'", "", "")),
			"group owner drift update",
		},
		"a number that agrees by chance": {refreshed("Group", "group", "'days':1", "'days':22", "days").then(rule), "group days drift update"},
		"a document, with no fight": {
			refreshed("Group", "group", "'a':1", `'a':1,'policy':'{\'allow\':\'read\',\'who\':\'all\'}'`, "").then(
				refreshed("Policy", "policy", `'on':'group-id','text':'{\'who\':[\'all\'],\'allow\':\'read\'}'`, "", "")),
			"",
		},
	}.check(t)
}

func TestNoUpIsAdvisedAgainstAnotherResource(t *testing.T) {
	group := refreshed("Group", "group", "'note':'a','rules':[{'port':80}]", "'note':'b','rules':[{'port':80},{'port':22,'from':'vpn'}]", "rules','note")
	for _, line := range group.then(refreshed("Rule", "rule", "'group':'group-id','toPort':22,'source':'vpn'", "", "")).explain(t) {
		if strings.Contains(sandbox.Actions(line.Note), "apply") {
			t.Errorf("%s: %s", line.Path, line.Fix)
		}
	}
	if alone := group.explain(t); !strings.Contains(sandbox.Actions(alone[0].Note), "apply") {
		t.Errorf("without the other resource: %s", alone[0].Fix)
	}
}

func TestWhatIsSharedWithoutAConflictIsAStandingNote(t *testing.T) {
	shared := refreshed("Group", "group", "'a':1", "'a':1,'from':[{'net':'vpn','via':'gate'}]", "").then(
		refreshed("Rule", "rule", "'on':'group-id','net':'vpn','via':'gate'", "", ""))
	got := shared.explainWith(t, driver.Options{Standing: true})
	if len(got) == 0 || got[0].Cause != stack.SharedOwnership || !got[0].Standing || got[0].CausedByURN != urnOf("Rule", "rule") {
		t.Errorf("%s", got)
	}
}

func TestOtherWaysOfReferringToAResource(t *testing.T) {
	role := refreshed("Role", "role", "'name':'deployer'", "'name':'deployer','policies':['read']", "policies")
	web := func(count string) run {
		return refreshed("App", "web", "'replicas':2", "'replicas':"+count, "replicas")
	}
	scaler := refreshed("Scaler", "scaler", "'spec':{'target':'web-id','minReplicas':3,'maxReplicas':8}", "", "")
	byName := resource{name: "grant", program: "'role':'deployer','policy':'read'", options: "'propertyDependencies':{'role':{'urns':['" + urnOf("Role", "role") + "']}}"}
	cases{
		"by name":             {role.then(preview(byName)), "role policies shared-ownership update"},
		"by a longer address": {role.then(preview(byName)).replacing("'role':'deployer'", "'role':'role-id/policies'"), "role policies shared-ownership update"},
		"with another policy": {role.then(preview(byName)).replacing("'policy':'read'", "'policy':'write'"), "role policies drift update"},
		"a scaler's minimum":  {web("3").then(scaler), "web replicas shared-ownership update"},
		"within its limits":   {web("5").then(scaler), "web replicas drift update"},
	}.check(t)
	for count, isNamed := range map[string]bool{"5": true, "9": false} {
		if message := web(count).then(scaler).explain(t)[0].Message; strings.Contains(message, "scaler") != isNamed {
			t.Errorf("%s: %s", count, message)
		}
	}
}
