// Package lsp is the language server.
package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/manifest-guard/manifest-guard/internal/version"
)

const name = "manifest-guard"

// settling is the pause in typing after which the other buffers are checked, and other files are read again.
const settling = time.Second

// ErrNoShutdown says that the client left without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor exited without a shutdown request")

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
)

// server handles one message at a time. Its worker checks what has changed, and drops a check that the next change outdates.
type server struct {
	sync.Mutex
	conn  *jsonrpc2.Conn
	phase phase
	workspace
	encoding encoding
	markdown bool
	// showSecrets lifts the masks of a hover.
	showSecrets bool

	changed chan struct{}
	// outdate ends the check that the worker is at, if any. It needs no lock.
	outdate atomic.Pointer[context.CancelFunc]
}

// stream joins the standard streams, which it leaves open.
type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

// Serve talks to one editor until that leaves. dir is the folder for an editor that names none.
func Serve(in io.Reader, out, logs io.Writer, dir string, showSecrets bool) error {
	s := &server{workspace: workspace{root: dir, buffers: map[string]*buffer{}}, showSecrets: showSecrets, changed: make(chan struct{}, 1)}
	s.start()
	messages := jsonrpc2.NewBufferedStream(stream{in, out}, frames{})
	s.Lock()
	s.conn = jsonrpc2.NewConn(context.Background(), messages, s, jsonrpc2.SetLogger(log.New(logs, "", 0)))
	s.Unlock()
	s.work()
	s.Lock()
	defer s.Unlock()
	if s.phase != shutDown {
		return ErrNoShutdown
	}
	return nil
}

func (s *server) work() {
	var settled <-chan time.Time
	for {
		isTyping := false
		select {
		case <-s.conn.DisconnectNotify():
			return
		case <-s.changed:
			s.Lock()
			isTyping = true
		case <-settled:
			s.Lock()
			s.forget()
		}
		ctx, cancel := context.WithCancel(context.Background())
		s.outdate.Store(&cancel)
		s.publish(ctx)
		cancel()
		s.Unlock()
		if isTyping {
			settled = time.After(settling)
		}
	}
}

// changes are the notifications that outdate a check.
var changes = []string{"textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "textDocument/didSave", "workspace/didChangeWatchedFiles"}

func (s *server) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Handle is jsonrpc2's entry.
func (s *server) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if slices.Contains(changes, request.Method) {
		if outdate := s.outdate.Load(); outdate != nil {
			(*outdate)()
		}
		defer s.wake()
	}
	s.Lock()
	defer s.Unlock()
	switch {
	case request.Method == "exit":
		_ = s.conn.Close() // it cannot fail
	case request.Method == malformedMethod:
		notify(s, "window/logMessage", messageParams{severityError, "ignored a message that is not valid JSON-RPC"})
	case s.phase == starting && request.Method == "initialize":
		answer(s, request, s.initialize)
	case s.phase == starting:
		s.refuse(request, codeNotInitialized, "the server is not initialized")
	case s.phase == shutDown || request.Method == "initialize":
		s.refuse(request, jsonrpc2.CodeInvalidRequest, "the server is already initialized or shut down")
	case request.Notif:
		s.notice(request)
	default:
		s.serve(request)
	}
}

func (s *server) serve(request *jsonrpc2.Request) {
	s.publish(context.Background())
	switch request.Method {
	case "shutdown":
		s.phase = shutDown
		answer(s, request, func(struct{}) *struct{} { return nil })
	case "textDocument/codeAction":
		answer(s, request, s.actions)
	case "textDocument/hover":
		answer(s, request, s.hover)
	case "textDocument/definition":
		answer(s, request, s.definition)
	default:
		s.refuse(request, jsonrpc2.CodeMethodNotFound, "no such method")
	}
}

func (s *server) notice(request *jsonrpc2.Request) {
	params, err := decode[documentParams](request)
	document := params.TextDocument
	switch b := s.buffers[document.URI]; {
	case err != nil:
	case request.Method == "textDocument/didOpen":
		s.open(document.URI, document.Text, document.Version)
	case request.Method == "textDocument/didChange" && b != nil && len(params.ContentChanges) > 0:
		s.change(b, params.ContentChanges[len(params.ContentChanges)-1].Text, document.Version)
	case request.Method == "textDocument/didClose" && b != nil:
		s.close(b)
		notify(s, publishMethod, publishParams{b.uri, b.version, []diagnostic{}})
	case request.Method == "textDocument/didSave", request.Method == "workspace/didChangeWatchedFiles":
		s.forget()
	}
}

func (s *server) initialize(params initializeParams) (result initializeResult) {
	client := params.Capabilities
	s.phase, s.encoding = serving, inUTF16
	if slices.Contains(client.General.PositionEncodings, inUTF8) {
		s.encoding = inUTF8
	}
	s.markdown = slices.Contains(client.TextDocument.Hover.ContentFormat, "markdown")
	s.root = cmp.Or(pathOf(params.RootURI), s.root)
	s.start()

	c := &result.Capabilities
	c.PositionEncoding, c.Hover, c.Actions.Kinds = s.encoding, true, []string{quickFix, fixAll}
	c.Definition = true
	c.Sync.OpenClose, c.Sync.Save, c.Sync.Change = true, true, syncWholeText
	result.ServerInfo.Name = name
	result.ServerInfo.Version = version.Number()
	return result
}

func decode[P any](request *jsonrpc2.Request) (params P, err error) {
	if request.Params != nil {
		err = json.Unmarshal(*request.Params, &params)
	}
	return params, err
}

// A message that cannot be sent ends the connection, and with it Serve. So the three below return no error.

func answer[P, R any](s *server, request *jsonrpc2.Request, handle func(P) R) {
	params, err := decode[P](request)
	if err != nil {
		s.refuse(request, jsonrpc2.CodeInvalidParams, "the parameters have the wrong types")
		return
	}
	_ = s.conn.Reply(context.Background(), request.ID, handle(params))
}

func (s *server) refuse(request *jsonrpc2.Request, code int64, message string) {
	if !request.Notif {
		_ = s.conn.ReplyWithError(context.Background(), request.ID, &jsonrpc2.Error{Code: code, Message: message})
	}
}

func notify[P any](s *server, method string, params P) {
	_ = s.conn.Notify(context.Background(), method, params)
}
