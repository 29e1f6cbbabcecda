package stack_test

import "testing"

func TestAComponentsArguments(t *testing.T) {
	const secret = "{'4dabf18193072939515e22adb298388d':'1b47061264138c4ac30d75fd1eb44270','ciphertext':'[secret]'}"
	component := func(old, program string) run {
		return preview(resource{name: "a", old: old, program: program, op: "update", isComponent: true})
	}
	cases{
		"an edit":                  {component("'size':1", "'size':2"), "a size input-changed update"},
		"an unknown":               {component("'size':1", "'size':"+unknown), "a size input-unknown update"},
		"only a secret can differ": {component("'size':1,'key':"+secret, "'size':1,'key':'x'"), "a key input-changed update"},
	}.check(t)
}
