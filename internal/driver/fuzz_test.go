package driver_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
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
		d := driver.New(driver.Options{Standing: true})
		if err := d.ReadLog(t.Context(), bytes.NewReader(log)); err != nil {
			if located := new(grpclog.Error); !errors.As(err, &located) || located.Line < 1 || errors.Is(err, grpclog.ErrInternal) {
				t.Errorf("a panic, or an error that names no line: %v", err)
			}
		}
		result := d.Explain(t.Context())
		if result.Err != nil {
			t.Error(result.Err)
		}
		document := render.Document{Lines: result.Lines}
		var shown bytes.Buffer
		render.Text(&shown, document, false)
		render.Markdown(&shown, document)
		render.JSON(io.Discard, document)
		if bytes.ContainsAny(shown.Bytes(), "\x1b\r\x00") {
			t.Errorf("a control character was written: %q", shown.String())
		}
	})
}

// FuzzReadEvents takes any bytes as the events of a resource that has a note.
func FuzzReadEvents(f *testing.F) {
	const urn = `"urn":"urn:pulumi:s::p::a:b:C::n"`
	const log = `{"method":"/pulumirpc.ResourceProvider/Diff","request":{` + urn + `,"oldInputs":{"a":{"b":1}},"news":{"a":{"b":2}}},"response":{}}`
	f.Add([]byte(`{"sequence":0,"resourcePreEvent":{"metadata":{"op":"replace",` + urn + `,"old":{"custom":true,"provider":"a::b","inputs":` +
		`{"a":{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270"}}},"new":{"custom":true,"protect":true}}}}` +
		`{"sequence":1,"diagnosticEvent":{"severity":"error"}}{"sequence":2,"resourcePreEvent":{"metadata":{"op":"delete","old":{"custom":true}}}}`))
	f.Fuzz(func(t *testing.T, events []byte) {
		d := driver.New(driver.Options{})
		err := errors.Join(d.ReadLog(t.Context(), strings.NewReader(log)), d.Record.ReadEvents(bytes.NewReader(events)))
		if located := new(grpclog.Error); err != nil && !errors.As(err, &located) && !errors.Is(err, record.ErrNoEvents) {
			t.Errorf("the error names no line: %v", err)
		}
		if len(d.Explain(t.Context()).Lines) == 0 {
			t.Error("the note is gone")
		}
	})
}
