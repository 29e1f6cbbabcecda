package stack_test

import "testing"

func dependsOn(input string, other resource) string {
	return "'propertyDependencies':{'" + input + "':{'urns':['" + other.urn() + "']}}"
}

func TestWhichInputsFollowAnotherResource(t *testing.T) {
	network := resource{name: "network", old: "'cidr':'10.0.0.0/16'", program: "'cidr':'10.1.0.0/16'", replaces: "'cidr'"}
	subnet := resource{name: "subnet", old: "'parent':'network-id'", program: "'parent':" + unknown, replaces: "'parent'", options: dependsOn("parent", network)}
	server := resource{name: "server", old: "'in':'subnet-id'", program: "'in':" + unknown, changes: "'in'", options: dependsOn("in", subnet)}
	route := resource{name: "route", old: "'to':'10.0.0.0/16'", program: "'to':'10.1.0.0/16'", changes: "'to'", options: dependsOn("to", network)}
	steady := resource{name: "network", program: "'cidr':'10.0.0.0/16'"}
	const root = "network cidr input-changed replace; "
	cases{
		"a chain of unknowns": {
			preview(network, subnet, server),
			root + "subnet parent dependency-changed replace <network.cidr; server in dependency-changed update <network.cidr",
		},
		"a copy of an output":                    {preview(network, route), root + "route to dependency-changed update <network.cidr"},
		"an edit beside a dependency that stays": {preview(steady, route), "route to input-changed update"},
	}.check(t)
}
