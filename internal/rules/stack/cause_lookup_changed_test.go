package stack_test

import (
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/finding"
)

func TestWhichNewValuesComeFromAFunction(t *testing.T) {
	const function = "cloud:index:getParameter"
	lookup := run{log: entry("/pulumirpc.ResourceMonitor/Invoke", "'tok':'"+function+"','args':{'name':'release'}", "'return':{'name':'release','value':'spring','version':7}")}
	renamed := func(name string) resource {
		return resource{name: "a", old: "'name':'/logs/winter'", program: "'name':" + name, changes: "'name'"}
	}
	after := func(r resource) run { return operation(true, lookup.then(r.run())) }
	cases{
		"its result":                {after(renamed("'/logs/spring'")), "a name lookup-changed update"},
		"only its own argument":     {after(renamed("'/logs/release'")), "a name input-changed update"},
		"something else":            {after(renamed("'/logs/autumn'")), "a name input-changed update"},
		"a function that runs late": {operation(true, renamed("'/logs/spring'").run().then(lookup)), "a name input-changed update"},
		"a result that it had":      {after(resource{name: "a", old: "'name':'spring-1'", program: "'name':'spring-2'", changes: "'name'"}), "a name input-changed update"},
	}.check(t)

	if line := after(renamed("'/logs/spring'")).explain(t)[0]; !strings.Contains(line.Message, function) || strings.Contains(line.Message, "spring") {
		t.Error(line.Message)
	}
	// State differs from the recorded input, which rules out a refresh.
	for size, isEdit := range map[string]bool{"7": false, "8": true} {
		line := after(resource{name: "a", old: "'size':1", state: "'size':2", program: "'size':" + size, changes: "'size'"}).explain(t)[0]
		if (line.Remark(finding.YourEdit) != "") != isEdit {
			t.Errorf("%s: %+v", size, line.Remarks)
		}
	}
}
