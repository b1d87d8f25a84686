package lsp

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
)

func (s *server) hover(params documentParams) *hover {
	b := s.buffers[params.TextDocument.URI]
	if b == nil {
		return nil
	}
	defer s.survive(b)
	ruler := newRuler(b.text, s.encoding)
	found := s.checker.Inspect(b.path, ruler.offset(params.Position), s.showSecrets)
	if found.Count() == 0 {
		return nil
	}
	h := &hover{}
	if len(found.Rows) > 0 && found.Rows[0].Reach.Len() > 0 {
		h.Range = ruler.span(found.Rows[0].Reach)
	}
	h.Contents.Kind = "plaintext"
	h.Contents.Value = report.Hover(found)
	if s.markdown {
		// A longer fence than any run of backticks in it keeps all of it text.
		fence := strings.Repeat("`", len("```")+strings.Count(h.Contents.Value, "`"))
		h.Contents.Kind, h.Contents.Value = "markdown", fence+"text\n"+h.Contents.Value+fence
	}
	return h
}

func (s *server) definition(params documentParams) (locations []location) {
	b := s.buffers[params.TextDocument.URI]
	if b == nil {
		return nil
	}
	defer s.survive(b)
	for _, d := range s.checker.Definitions(b.path, newRuler(b.text, s.encoding).offset(params.Position)) {
		uri := uriOf(d.File)
		// The editor may know an open file by the name of a link.
		for _, open := range s.buffers {
			if open.path == d.File {
				uri = open.uri
			}
		}
		locations = append(locations, location{uri, newRuler(d.Text, s.encoding).span(d.Span)})
	}
	return locations
}
