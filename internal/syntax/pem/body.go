package pem

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// integrity is what a PEM body turns out to be.
type integrity uint8

const (
	dummy integrity = iota
	damaged
	whole
)

// judgeBody tells a real body from one with parts lost, and both from a documentation dummy.
// It goes by declared lengths, since crypto/x509 rejects certificates that OpenSSL accepts.
func judgeBody(label string, lines []string, encrypted bool) (integrity, string) {
	body := strings.Join(lines, "")
	if len(body) < shortestBody || !text.AllBase64(body) {
		return dummy, ""
	}
	decoded, err := base64.StdEncoding.DecodeString(body)
	bytes := string(decoded)
	if err == nil && !encrypted && isWhole(label, bytes) {
		return whole, bytes
	}
	switch {
	case !isKnownLabel(label), hasFiller(body), hasProse(lines):
		return dummy, ""
	case encrypted && err == nil && len(bytes)%cipherBlock == 0 && len(body) >= openSSLWidth:
		return whole, bytes
	case isMostOfABody(label, body) && !isScrambled(lines):
		return damaged, ""
	}
	return dummy, ""
}

const (
	// shortestBody is that of a curve's name.
	shortestBody = 12
	// cipherBlock divides the size of all that OpenSSL encrypts, which declares no length.
	cipherBlock = 8
)

func isWhole(label, bytes string) bool {
	if label == openSSHLabel {
		return isOpenSSHKey(bytes)
	}
	return IsDER(bytes) || (label == "EC PARAMETERS" && isCurveName(bytes))
}

// isMostOfABody tells a body that lost a part by accident from the line or two that an example shows.
func isMostOfABody(label, body string) bool {
	// A line that lost a character still counts.
	lines := len(body) / (openSSLWidth - 1)
	start, _ := base64.StdEncoding.DecodeString(body[:min(len(body), openSSLWidth)&^3])
	if declared, ok := derLength(string(start)); ok {
		return lines >= 4 || (lines > 0 && len(body)*3/4 >= declared/3)
	}
	// With no length to go by, a body is only known by being random base64 of a likely size.
	return lines >= fewestLines(label) && len(body) > openSSLWidth &&
		!text.ReadsAsWords(strings.ReplaceAll(body, "A", "")) && !text.IsASCIIText(string(start))
}

// isStartOfABody reports whether lines are the start of real DER, with nothing to say that the rest was left out.
func isStartOfABody(lines []string) bool {
	body := strings.Join(lines, "")
	if len(body) < openSSLWidth || !text.AllBase64(body) || hasFiller(body) || hasProse(lines) {
		return false
	}
	start, _ := base64.StdEncoding.DecodeString(body[:shortestBody])
	_, declared := derLength(string(start))
	return declared
}

// isScrambled recognises a test key that was spoilt on purpose, by shuffling and repeating its lines.
// An accident repeats a line next to itself.
func isScrambled(lines []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(lines)))
	start, _ := base64.StdEncoding.DecodeString(lines[0][:len(lines[0])&^3])
	_, declared := derLength(string(start))
	return !declared && len(slices.Compact(slices.Clone(lines)))-len(distinct) >= 2
}

// fewestLines is what is left of the smallest block of a kind when it has lost a line.
func fewestLines(label string) int {
	switch label {
	case "PRIVATE KEY", "EC PRIVATE KEY", "PUBLIC KEY":
		return 1
	case openSSHLabel:
		return 3
	}
	return 4
}

// hasStrays reports whether a body would be whole without the characters that are no base64.
func hasStrays(label string, lines []string) bool {
	body := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !text.IsBase64(byte(r)) {
			return -1
		}
		return r
	}, strings.Join(lines, ""))
	state, _ := judgeBody(label, []string{body}, false)
	return state == whole
}

// hasProse finds words where a body has lines.
func hasProse(lines []string) bool {
	return slices.ContainsFunc(lines, isElision) || slices.ContainsFunc(lines[:len(lines)-1], func(word string) bool {
		return len(word) < text.NarrowestWrap && len(word) > 1 && text.ReadsAsWords(word)
	})
}

// isElision reports whether a word says that something was left out.
func isElision(word string) bool {
	if strings.Contains(word, "..") || strings.Contains(word, "…") || text.Is(word, 0, "<[(*") {
		return true
	}
	return strings.EqualFold(word, "snip") || slices.ContainsFunc([]string{"redacted", "truncated", "omitted", "removed"}, func(sign string) bool {
		return strings.Contains(word, sign) || strings.Contains(word, strings.ToUpper(sign))
	})
}

func isKnownLabel(label string) bool {
	for _, suffix := range []string{"CERTIFICATE", "CERTIFICATE REQUEST", "PUBLIC KEY", "CRL", " PARAMETERS"} {
		if strings.HasSuffix(label, suffix) {
			return !strings.Contains(label, "NEBULA")
		}
	}
	switch strings.TrimSuffix(label, "PRIVATE KEY") {
	case "", "RSA ", "EC ", "DSA ", "ENCRYPTED ", "OPENSSH ":
		return true
	}
	return false
}

// hasFiller finds a run such as XXXXXXXX. Runs of A and / are zero and 0xff bytes, which real bodies have.
func hasFiller(body string) bool {
	run := 1
	for i := 1; i < len(body); i++ {
		run++
		if body[i] != body[i-1] || body[i] == 'A' || body[i] == '/' {
			run = 1
		}
		if run >= 6 {
			return true
		}
	}
	return false
}
