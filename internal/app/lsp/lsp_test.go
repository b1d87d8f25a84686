package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const faulty = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {ab: <窯😀>, password: \"c3RvbmV3YXJl\\n\"}\n"

// editor is a client, with a folder of its own.
type editor struct {
	t         *testing.T
	conn      *jsonrpc2.Conn
	dir       string
	published chan publishParams
	shown     chan messageParams
	ended     chan error
	encoding  encoding
}

func connect(t *testing.T) *editor { return connectShowing(t, false) }

func connectShowing(t *testing.T, showSecrets bool) *editor {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	e := &editor{t: t, dir: dir, published: make(chan publishParams, 1000), shown: make(chan messageParams, 10), ended: make(chan error, 1)}
	near, far := net.Pipe()
	go func() { e.ended <- Serve(far, far, io.Discard, dir, showSecrets) }()
	e.conn = jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(near, jsonrpc2.VSCodeObjectCodec{}), e)
	t.Cleanup(func() { _ = e.conn.Close() })
	return e
}

func start(t *testing.T, capabilities string) *editor {
	e := connect(t)
	e.encoding = call[initializeResult](e, "initialize", `{"capabilities": `+capabilities+`}`).Capabilities.PositionEncoding
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if request.Method == publishMethod {
		params, _ := decode[publishParams](request)
		e.published <- params
		return
	}
	params, _ := decode[messageParams](request)
	e.shown <- params
}

func call[R any](e *editor, method, params string) (result R) {
	e.t.Helper()
	if err := e.conn.Call(e.t.Context(), method, json.RawMessage(params), &result); err != nil {
		e.t.Fatal(method, err)
	}
	return result
}

func (e *editor) send(method, params string) {
	e.t.Helper()
	if err := e.conn.Notify(e.t.Context(), method, json.RawMessage(params)); err != nil {
		e.t.Fatal(method, err)
	}
}

func (e *editor) uri(file string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(e.dir, file))}).String()
}

func quoted(s string) []byte {
	encoded, _ := json.Marshal(s)
	return encoded
}

// await gives the next diagnostics of a file.
func (e *editor) await(file string) []diagnostic {
	for params := range e.published {
		if params.URI == e.uri(file) {
			return params.Diagnostics
		}
	}
	return nil
}

func (e *editor) open(file, content string) []diagnostic {
	e.send("textDocument/didOpen", fmt.Sprintf(`{"textDocument": {"uri": %q, "text": %s}}`, e.uri(file), quoted(content)))
	return e.await(file)
}

func (e *editor) change(file, content string) []diagnostic {
	e.send("textDocument/didChange", fmt.Sprintf(`{"textDocument": {"uri": %q}, "contentChanges": [{"text": %s}]}`, e.uri(file), quoted(content)))
	return e.await(file)
}

func (e *editor) save(file, content string) {
	path := filepath.Join(e.dir, file)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		e.t.Fatal(err)
	}
}

// results are what each action on a line makes of a text, by its title.
func (e *editor) results(file, content string, line int, only string) map[string]string {
	at := fmt.Sprintf(`{"line": %d, "character": 0}`, line)
	results := map[string]string{}
	r := newRuler(content, e.encoding)
	params := fmt.Sprintf(`{"textDocument": {"uri": %q}, "range": {"start": %s, "end": %[2]s}, "context": {"only": [%s]}}`, e.uri(file), at, only)
	for _, action := range call[[]codeAction](e, "textDocument/codeAction", params) {
		edit := action.Edit.Changes[e.uri(file)][0]
		results[action.Title] = content[:r.offset(edit.Range.Start)] + edit.NewText + content[r.offset(edit.Range.End):]
	}
	return results
}

func codes(diagnostics []diagnostic) string {
	var all []string
	for _, d := range diagnostics {
		all = append(all, fmt.Sprint(d.Code, " ", d.Severity))
	}
	return strings.Join(all, ", ")
}

func TestPositionsAreInTheClientsUnits(t *testing.T) {
	for capabilities, want := range map[string]int{`{}`: 40, `{"general": {"positionEncodings": ["utf-8", "utf-16"]}}`: 44} {
		for _, lineBreak := range []string{"\n", "\r\n", "\r"} {
			found := start(t, capabilities).open("a b.yaml", strings.ReplaceAll(faulty, "\n", lineBreak))
			if len(found) != 1 || found[0].Range != (textRange{position{3, want + 1}, position{3, want + 3}}) || strings.Contains(found[0].Message, "--fix") {
				t.Errorf("%s, %q: %+v", capabilities, lineBreak, found)
			}
		}
	}
}

func TestActions(t *testing.T) {
	e := start(t, `{}`)
	content := faulty + "stringData: {token: \"glaze\\n\"}\n"
	e.open("m.yaml", content)
	repaired := strings.Replace(content, `\n`, "", 1)
	want := map[string]string{
		"Write the base64 as one unbroken line; the decoded value stays the same": repaired,
		"Ignore base64-whitespace here":                                           strings.Replace(content, "\ndata:", "\n# manifest-guard: ignore base64-whitespace\ndata:", 1),
		"Apply all safe fixes from manifest-guard":                                repaired,
	}
	if got := e.results("m.yaml", content, 3, ""); !maps.Equal(got, want) {
		t.Errorf("%q", got)
	}
	if got := e.results("m.yaml", content, 4, `"quickfix"`); len(got) != 2 || got["Remove the newline (changes the value)"] != faulty+"stringData: {token: \"glaze\"}\n" {
		t.Errorf("%q", got)
	}
	if got := e.results("m.yaml", content, 0, `"source.fixAll"`); len(got) != 1 {
		t.Errorf("%q", got)
	}
}

func TestHoverIsMasked(t *testing.T) {
	e := start(t, `{"textDocument": {"hover": {"contentFormat": ["markdown"]}}}`)
	e.open("m.yaml", faulty)
	at := func(line, character int) *hover {
		return call[*hover](e, "textDocument/hover", fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": {"line": %d, "character": %d}}`, e.uri("m.yaml"), line, character))
	}
	shown := at(3, 20).Contents.Value
	if !strings.HasPrefix(shown, "```text\nSecret/db data.password\n") || !strings.Contains(shown, "9 bytes") || text.ContainsAny(shown, "stoneware", "c3Rv") {
		t.Error(shown)
	}
	if at(0, 3) != nil || at(99, 99) != nil {
		t.Error("there is a hover where no value is")
	}
}

func TestEveryPrefixOfABufferIsAnswered(t *testing.T) {
	e := start(t, `{}`)
	e.open("m.yaml", "")
	content := faulty + "---\nkind: Pod\nmetadata: &a\n  x: {{ .y }}\nspec: [*a, '"
	for end := range content {
		e.change("m.yaml", content[:end])
		e.results("m.yaml", content[:end], 3, "")
	}
	if got := codes(e.change("m.yaml", faulty)); got != "base64-whitespace 2" {
		t.Error(got)
	}
	e.send("textDocument/didClose", fmt.Sprintf(`{"textDocument": {"uri": %q}}`, e.uri("m.yaml")))
	if got := e.await("m.yaml"); got == nil || len(got) > 0 {
		t.Errorf("a closed file keeps %v", got)
	}
}

func TestSettingsAndKustomizationsAreReadAgain(t *testing.T) {
	e := start(t, `{}`)
	expect := func(got []diagnostic, want string) {
		t.Helper()
		if codes(got) != want {
			t.Errorf("[%s], want [%s]", codes(got), want)
		}
	}
	expect(e.open("app/password", "stoneware\n"), "")
	e.save("app/kustomization.yaml", "secretGenerator: [{name: db, files: [password]}]\n")
	expect(e.change("app/password", "celadon\n"), "value-newline 2")
	e.save(".manifest-guard.yaml", "rules: {value-newline: error}\n")
	expect(e.change("app/password", "tenmoku\n"), "value-newline 1")
	e.save(".manifest-guard.yaml", "exclude: [app]\n")
	expect(e.change("app/password", "shino\n"), "")
	e.save(".manifest-guard.yaml", "excludes: [app]\n")
	expect(e.change("app/password", "oribe\n"), "")
	if message := (<-e.shown).Message; !strings.Contains(message, `unknown key "excludes"`) {
		t.Error(message)
	}
	expect(e.open(".manifest-guard.yaml", "rules: {pem: off}\n"), " 1")
}

func TestAnUnsavedSecretCountsForItsReader(t *testing.T) {
	e := start(t, `{}`)
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: a}\n"
	e.save("kustomization.yaml", "resources: [secret.yaml, pod.yaml]\n")
	e.save("secret.yaml", secret)
	e.open("secret.yaml", secret)
	pod := "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: a, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}]}]}\n"
	before := e.open("pod.yaml", pod)
	e.change("secret.yaml", strings.Replace(secret, "password", "pass", 1))
	if after := codes(e.await("pod.yaml")); len(before) > 0 || after != "key-missing 1" {
		t.Errorf("[%s], and then [%s]", codes(before), after)
	}
}

func TestAnUnsavedTemplateIsProbed(t *testing.T) {
	e := start(t, `{}`)
	const file = "kiln/templates/secret.yaml"
	sound := "apiVersion: v1\nkind: Secret\nstringData:\n  password: {{ .Values.password | quote }}\n"
	unquoted := strings.Replace(sound, " | quote", "", 1)
	e.save("kiln/Chart.yaml", "apiVersion: v2\nname: kiln\nversion: 0.1.0\n")
	e.save(file, sound)
	if before, after := codes(e.open(file, sound)), codes(e.change(file, unquoted)); before != "" || after != "template-escaping 2" {
		t.Fatalf("[%s], and then [%s]", before, after)
	}
	results := e.results(file, unquoted, 3, `"quickfix"`)
	if len(results) != 2 || results["Pipe the whole value through quote (changes the value)"] != sound {
		t.Errorf("%q", results)
	}
	if got := codes(e.change(file, results["Ignore template-escaping here"])); got != "" {
		t.Errorf("the comment leaves [%s]", got)
	}
	for end := range unquoted {
		e.change(file, unquoted[:end])
	}
}

func TestTheLastOfManyKeystrokesIsAnswered(t *testing.T) {
	const last = 200
	e := start(t, `{}`)
	e.open("m.yaml", "")
	change := func(file string, version int, content string) {
		e.send("textDocument/didChange", fmt.Sprintf(`{"textDocument": {"uri": %q, "version": %d}, "contentChanges": [{"text": %s}]}`, e.uri(file), version, quoted(content)))
	}
	for version := 1; version <= last; version++ {
		change("m.yaml", version, faulty)
	}
	change("closed.yaml", 1, "")
	for params := range e.published {
		if got := codes(params.Diagnostics); got != "base64-whitespace 2" {
			t.Fatalf("version %d has [%s]", params.Version, got)
		}
		if params.Version == last {
			return
		}
	}
}

func TestLifecycle(t *testing.T) {
	e := connect(t)
	refusal := func(method, params string) int64 {
		failure, _ := errors.AsType[*jsonrpc2.Error](e.conn.Call(t.Context(), method, json.RawMessage(params), nil))
		return cmp.Or(failure, &jsonrpc2.Error{}).Code
	}
	got := []int64{
		refusal("shutdown", "{}"), refusal("initialize", "{}"), refusal("textDocument/rename", "{}"),
		refusal("textDocument/hover", `{"position": "x"}`), refusal("shutdown", "null"), refusal("textDocument/hover", "{}"),
	}
	e.send("exit", "null")
	want := []int64{codeNotInitialized, 0, jsonrpc2.CodeMethodNotFound, jsonrpc2.CodeInvalidParams, 0, jsonrpc2.CodeInvalidRequest}
	if err := <-e.ended; err != nil || !slices.Equal(got, want) {
		t.Errorf("%v; %v", err, got)
	}
	e = start(t, `{}`)
	e.send("exit", "null")
	if err := <-e.ended; !errors.Is(err, ErrNoShutdown) {
		t.Error(err)
	}
}
