package shell

import (
	"fmt"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Quote makes a name safe to paste into a POSIX shell, in a form that a terminal and a workflow runner take as text.
func Quote(name string) string {
	if name != "" && !strings.ContainsFunc(name, needsQuotes) {
		return name
	}
	if text.Inert(text.Printable(name)) == name {
		return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if needsQuotes(rune(b)) {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return "$'" + escaped.String() + "'"
}

func needsQuotes(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-./_=", r)
}
