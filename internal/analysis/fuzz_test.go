package analysis_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/diffexplain/diffexplain/internal/analysis"
	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/render"
)

// FuzzReadLog takes any bytes through the reader, the rules and the renderers.
func FuzzReadLog(f *testing.F) {
	const urn, provider = `"urn":"urn:pulumi:s::p::a:b:C::n",`, `{"method":"/pulumirpc.ResourceProvider/`
	f.Add([]byte(provider + `Check","request":{` + urn + `"olds":{"a":[{"b":1}]},"news":{"a":[{"b":"2"},{}]}},"response":{"inputs":{"a":[{"b":2},{}]}}}` +
		provider + `Diff","request":{` + urn + `"olds":{"a":[{"b":1}],"c":{"d":"{}"}},"news":{"a":[{"b":2},{}]},"ignoreChanges":["a[*].b"]},` +
		`"response":{"changes":2,"replaces":["a"],"detailedDiff":{"a[1]":{},"c.d":{"kind":2}}}}` +
		`{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"object":{"a":[]},"ignoreChanges":["a"],"replaceOnChanges":["*"],` +
		`"propertyDependencies":{"a":{"urns":["x"]}}},"response":{` + urn + `"id":""}}`))
	f.Add([]byte(`[` + provider + `Read","request":{` + urn + `"properties":{}},"response":{"id":"i","properties":{"a":1},"inputs":{"a":1}}},` +
		provider + `Check","request":{` + urn + `"news":{"a":1}},"response":{"failures":[{"reason":"conflicts with. Examine values at 'n.a'."}]}}]`))
	f.Add([]byte(provider + `Update","request":{` + urn + `"news":{"a":{}}},"errors":["objectEncoder failed on property \"a\": Expected a string"]}`))
	f.Add([]byte("\xef\xbb\xbf" + `{"v":1,` + urn + `"cause":"drift","path":"a[\"\u001b\"]"}`))
	f.Fuzz(func(t *testing.T, log []byte) {
		a := analysis.New(true, nil)
		if err := a.ReadLog(t.Context(), bytes.NewReader(log)); err != nil {
			if located := new(grpclog.Error); !errors.As(err, &located) || located.Line < 1 {
				t.Errorf("the error names no line: %v", err)
			}
		}
		document := render.Document{Lines: a.Finish()}
		var shown bytes.Buffer
		render.Text(&shown, document, false)
		render.Markdown(&shown, document)
		render.JSON(io.Discard, document)
		if bytes.ContainsAny(shown.Bytes(), "\x1b\r\x00") {
			t.Errorf("a control character was written: %q", shown.String())
		}
	})
}
