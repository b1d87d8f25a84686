package sieve

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// reach bounds how far a test looks, to keep the sieve linear. Past it, a test passes the document.
const reach = 4096

func sign(test func(source string, at int) bool, texts ...string) *Sign {
	s := &Sign{}
	for _, t := range texts {
		s.probes = append(s.probes, newProbe(t, test))
	}
	return s
}

func either(signs ...*Sign) *Sign {
	s := &Sign{}
	for _, other := range signs {
		s.probes = append(s.probes, other.probes...)
	}
	return s
}

// Text is the sign of any of the texts, anywhere.
func Text(texts ...string) *Sign { return sign(nil, texts...) }

// Kind is the sign of an object of a kind, or of a list of them.
func Kind(kind string) *Sign {
	return sign(func(s string, at int) bool {
		end := at + len(kind)
		if strings.HasPrefix(s[end:], "List") {
			end += len("List")
		}
		if !endsScalar(s, end) {
			return false
		}
		lead, ok := leadIn(s, at)
		if key, isValue := strings.CutSuffix(lead, ":"); ok && isValue {
			return strings.HasSuffix(strings.TrimRight(key, `"' `+"\t"), "kind") || !text.Is(key, len(key)-1, letters+`"'`) || aliasKey(key)
		}
		return ok && hasProperties(lead)
	}, kind)
}

// Key is the sign of a mapping key whose value is not a mapping, as it is in a schema.
func Key(name string) *Sign {
	return sign(func(s string, at int) bool {
		end := text.Skip(s, at+len(name), `"'`+text.Spaces)
		if !text.Is(s, end, ":") || at > 0 && text.Is(s, at-1, letters) {
			return false
		}
		value := text.Skip(s, end+1, text.Spaces)
		return !strings.HasPrefix(s[value:], "description:") && !strings.HasPrefix(s[value:], "type:")
	}, name)
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// PEM is the sign of a BEGIN marker, plain or in base64.
var PEM = either(sign(layer.MarkerAt, "BEGIN"), Text(layer.EncodedMarkers[:]...))

// Invisible is the sign of a one-word scalar with a BOM, a zero-width space or a no-break space.
var Invisible = sign(func(s string, at int) bool {
	start, end := at, at
	for start > 0 && at-start < reach && !text.Is(s, start-1, text.Spaces) {
		start--
	}
	for end < len(s) && end-at < reach && !text.Is(s, end, text.Spaces) {
		end++
	}
	_, leads := leadIn(s, start)
	return strings.ContainsAny(s[start:end], `"',}`) || end-start >= reach || leads && endsScalar(s, end)
}, "\ufeff", "\u00a0", "\u200b", "\u200c", "\u200d", "\u2060")

// WordAndNewline is the sign of a scalar that is one word and a line break.
var WordAndNewline = either(
	sign(func(s string, at int) bool {
		first, ok := blockStart(s, at)
		if !ok || strings.Contains(s[at:min(at+3, len(s))], "-") {
			return false
		}
		end := text.LineEnd(s[:min(first+reach, len(s))], first)
		next := text.Skip(s, end, text.Spaces)
		return !strings.ContainsAny(s[first:end], text.Blanks) && (next == len(s) || column(s, next) < column(s, first))
	}, "|", ">"),
	sign(func(s string, at int) bool {
		start := at
		for start > 0 && at-start < reach && !text.Is(s, start-1, text.Spaces) {
			start--
		}
		return at-start == reach || strings.Contains(s[start:at], `"`) || text.Is(s, start, `\`)
	}, `\n"`),
	// A blank line before the closing quote is a line break too.
	sign(func(s string, at int) bool {
		gap := s[text.SkipBack(s, at, text.Spaces):at]
		return len(gap) > 1 && endsScalar(s, at+1) && strings.Count(gap, "\n")+strings.Count(gap, "\r")-strings.Count(gap, "\r\n") > 1
	}, `"`, `'`),
)

// Continuation is the sign of a script line that a backslash or a > block may have broken.
var Continuation = either(
	sign(func(s string, at int) bool {
		next := text.Skip(s, at+1, text.Blanks)
		if text.EndsLine(s, next) {
			return next > at+1 || !inLiteralBlock(s, at)
		}
		escaped := at > 0 && s[at-1] == '\\'
		return escaped && (next > at+1 && text.Is(s, next, `\"`) || strings.HasPrefix(s[next:], `\t`) || strings.HasPrefix(s[next:], `\ `)) ||
			next > at+1 && text.Is(s, next, `'`)
	}, `\`),
	sign(func(s string, at int) bool {
		first, ok := blockStart(s, at)
		for line := first; ok && line < len(s) && column(s, line) >= min(column(s, first), column(s, at)); {
			if s[line] == '-' && !text.Is(s, line+1, text.Spaces) || line-first > reach {
				return true
			}
			line = text.Skip(s, text.LineEnd(s, line), text.Spaces)
		}
		return false
	}, ">"),
)

// disguise is the sign of YAML that can spell any other sign without showing it.
var disguise = either(
	Text("!!binary", "2002:binary", "\u0085"),
	sign(func(s string, at int) bool {
		if digits := strings.IndexByte("xuU", at1(s, at)); digits >= 0 {
			code, err := strconv.ParseUint(s[at+2:min(at+2+2<<digits, len(s))], 16, 32)
			r := rune(code)
			return err == nil && (r < unicode.MaxASCII && !strings.ContainsRune(`<>&'"`, r) || strings.ContainsRune("\ufeff\u00a0\u200b\u200c\u200d\u2060–—", r))
		}
		// An escaped line break may cut a word in two.
		return at1(s, at) == '_' || text.Is(s, at+1, text.Breaks) && !text.Is(s, at-1, text.Blanks) && !inLiteralBlock(s, at)
	}, `\`),
)

func at1(s string, at int) byte {
	if at+1 < len(s) {
		return s[at+1]
	}
	return 0
}

// WrappedJSON is the sign of a scalar that opens as JSON and may have a line break in it.
var WrappedJSON = either(
	sign(func(s string, at int) bool {
		first, ok := blockStart(s, at)
		return ok && text.Is(s, first, "{[") && !text.Is(s, first+1, "{") || ok && strings.HasPrefix(s[first:], `[{`)
	}, "|", ">"),
	sign(func(s string, at int) bool {
		if !text.Is(s, text.Skip(s, at+2, text.Spaces+"{["), `"\`) {
			return false
		}
		line := s[at:text.LineEnd(s[:min(at+reach, len(s))], at)]
		return line[len(line)-1] != s[at] || strings.Contains(line, `\n`) || strings.Contains(line, `\r`) || strings.HasSuffix(line, `\"`) || strings.HasSuffix(line, "''")
	}, `"{`, `'{`, `"[`, `'[`),
)
