package explaintest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explaintest"
)

// failures stands in for *testing.T where an assertion is meant to fail.
type failures struct{ strings.Builder }

func (*failures) Helper() {}

func (f *failures) Errorf(format string, args ...any) { fmt.Fprintf(f, format, args...) }

// logged is a preview of a rule whose state has TCP.
func logged(stack, protocol, changes string) string {
	return fmt.Sprintf(`{"method":"/pulumirpc.ResourceProvider/Check","request":{"urn":%[1]q,"news":{"protocol":%[2]q}},"response":{}}
{"method":"/pulumirpc.ResourceProvider/Diff","request":{"id":"rule","urn":%[1]q,"olds":{"protocol":"TCP"},"oldInputs":{"protocol":%[2]q}},"response":{"changes":%[3]q}}
`, "urn:pulumi:"+stack+"::app::net:index:Rule::web", protocol, changes)
}

func TestReplay(t *testing.T) {
	clean, faulty := logged("dev", "TCP", "DIFF_NONE"), logged("dev", "tcp", "DIFF_SOME")
	secret := strings.ReplaceAll(clean, `"TCP"`, `{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","value":"TCP"}`)
	_, diffAlone, _ := strings.Cut(faulty, "\n")
	for name, c := range map[string]struct{ log, resource, failure string }{
		"a clean preview":           {clean, "web", ""},
		"a clean secret":            {secret, "web", ""},
		"a diff":                    {faulty, "web", "protocol  [state-normalized/case"},
		"a diff before a clean run": {faulty + clean, "web", "is not clean"},
		"a refresh's Diff":          {clean + diffAlone, "web", ""},
		"a log that is cut off":     {faulty + clean[:40], "web", "is not clean"},
		"a log saved on Windows":    {"\ufeff" + strings.ReplaceAll(faulty, "\n", "\r\n"), "web", "is not clean"},
		"two stacks":                {faulty + logged("prod", "TCP", "DIFF_NONE"), "web", "give one of the URNs"},
		"one of two stacks":         {faulty + logged("prod", "TCP", "DIFF_NONE"), "urn:pulumi:prod::app::net:index:Rule::web", ""},
		"another name":              {faulty, "db", "no Check and Diff"},
		"no log":                    {"CANARY", "web", "line 1: "},
		"a request of another kind": {strings.Replace(faulty, `"id":"rule"`, `"olds":"CANARY"`, 1), "web", "not ones that Pulumi writes"},
	} {
		var got failures
		passed := explaintest.AssertReplayClean(t.Context(), &got, firewall{}, strings.NewReader(c.log), c.resource)
		if passed != (c.failure == "") || !strings.Contains(got.String(), c.failure) || strings.Contains(got.String(), "CANARY") {
			t.Errorf("%s: passed = %v: %s", name, passed, &got)
		}
	}
}

func TestReplayOfAnEdit(t *testing.T) {
	edit := func(news string) string {
		return strings.ReplaceAll(`{"method":"/pulumirpc.ResourceProvider/Check","request":{URN,"olds":OLD,"news":`+news+`},"response":{}}
{"method":"/pulumirpc.ResourceProvider/Diff","request":{"id":"rule",URN,"olds":OLD,"oldInputs":OLD,"news":`+news+`},"response":{"changes":"DIFF_NONE"}}
`, "URN", `"urn":"urn:pulumi:dev::app::net:index:Rule::web"`)
	}
	const old = `{"protocol":"TCP","port":80}`
	for log, isSeen := range map[string]bool{
		edit(`{"protocol":"UDP","port":80}`):             true,
		edit(`{"protocol":"UDP","port":80}`) + edit(old): true,
		edit(`{"protocol":"TCP","port":443}`):            false,
		edit(`{"protocol":"UDP","port":443}`):            false,
	} {
		var got failures
		passed := explaintest.AssertReplayEditSeen(t.Context(), &got, firewall{}, strings.NewReader(strings.ReplaceAll(log, "OLD", old)), "web")
		if passed != isSeen || strings.Contains(got.String(), "port  [diff-suppressed]") == isSeen {
			t.Errorf("passed = %v: %s\n%s", passed, &got, log)
		}
	}
}
