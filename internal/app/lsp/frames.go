package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// frames is the protocol's framing. The library's own ends the session at the first frame that it cannot read.
type frames struct{ jsonrpc2.VSCodeObjectCodec }

// malformedMethod stands in for a frame that was passed over.
const malformedMethod = "$/malformed"

// lengthHeader need not start its line, which may have the rest of a frame whose length was too short.
var lengthHeader = text.Pattern(`(?i)content-length: *(\d{1,9})\s*$`)

// ReadObject fails only at the end of the stream. The library demands its any.
func (frames) ReadObject(stream *bufio.Reader, message any) error {
	length := int64(-1)
	for {
		line, err := stream.ReadString('\n')
		if err != nil {
			return err
		}
		if match := lengthHeader().FindStringSubmatch(line); match != nil {
			length, _ = strconv.ParseInt(match[1], 10, 64)
		} else if length >= 0 && strings.TrimSpace(line) == "" {
			break
		}
	}
	body, err := io.ReadAll(io.LimitReader(stream, length))
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) || json.Unmarshal(body, message) != nil {
		return json.Unmarshal([]byte(`{"method": "`+malformedMethod+`"}`), message)
	}
	return nil
}
