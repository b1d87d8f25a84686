package lsp

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestTheServerOutlivesABadFrame(t *testing.T) {
	frame := func(header, body string) string { return fmt.Sprintf("%s: %d\r\n\r\n%s", header, len(body), body) }
	session := frame("Content-Length", `{"id": 1, "method": "initialize"}`) +
		frame("Content-Length", `{"id": `) + frame("Content-Length", `[]`) + "Content-Length: many\r\n\r\n" + "Content-Length: 2\r\n\r\n{\"cut\": 1}" +
		frame("content-length", `{"id": 2, "method": "shutdown"}`) + frame("CONTENT-LENGTH", `{"method": "exit"}`)
	var out strings.Builder
	if err := Serve(strings.NewReader(session), &out, io.Discard, t.TempDir(), false); err != nil || !strings.Contains(out.String(), `"id":2`) {
		t.Errorf("%v: %s", err, out.String())
	}
}
