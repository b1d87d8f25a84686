package layer

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// integrity is what a PEM body turns out to be.
type integrity uint8

const (
	dummy integrity = iota
	damaged
	whole
)

const openSSHMagic = "openssh-key-v1\x00"

// judgeBody tells a real body from one with parts lost, and both from a documentation dummy.
// It goes by declared lengths, since crypto/x509 rejects certificates that OpenSSL accepts.
func judgeBody(label string, lines []string, encrypted bool) (integrity, string) {
	body := strings.Join(lines, "")
	if len(body) < 12 || !allBase64(body) {
		return dummy, ""
	}
	decoded, err := base64.StdEncoding.DecodeString(body)
	bytes := string(decoded)
	switch {
	case err != nil:
	case encrypted && len(bytes)%8 == 0 && len(bytes) >= 48,
		label == openSSHLabel && isOpenSSHKey(bytes),
		label != openSSHLabel && isDER(bytes):
		return whole, bytes
	}
	if hasFiller(body) || !isKnownLabel(label) {
		return dummy, ""
	}
	fullLines := 0
	for _, line := range lines {
		if len(line) >= 63 {
			fullLines += len(line) / 63
		}
	}
	head, _ := base64.StdEncoding.DecodeString(body[:12])
	if declared, ok := derLength(string(head)); ok && !encrypted {
		// Examples show a line or two of a real certificate.
		if len(body)*3/4 >= declared/3 && fullLines > 0 || fullLines >= 4 {
			return damaged, ""
		}
		return dummy, ""
	}
	// With its first line lost, a body is only known by being wrapped random base64.
	start, _ := base64.StdEncoding.DecodeString(body[:min(len(body), 64)&^3])
	if len(lines) >= 2 && len(lines[0]) >= 63 && !readsAsWords(strings.ReplaceAll(body, "A", "")) && !isASCIIText(string(start)) {
		return damaged, ""
	}
	return dummy, ""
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
		if run++; body[i] != body[i-1] || body[i] == 'A' || body[i] == '/' {
			run = 1
		}
		if run >= 6 {
			return true
		}
	}
	return false
}

// derLength is the size, header included, that a DER sequence declares.
func derLength(s string) (int, bool) {
	if len(s) < 5 || s[0] != 0x30 {
		return 0, false
	}
	switch count := int(s[1]) - 0x80; {
	case count < 0:
		return 2 + int(s[1]), true
	case count >= 1 && count <= 3:
		length := 0
		for i := range count {
			length = length<<8 | int(s[2+i])
		}
		return 2 + count + length, true
	}
	return 0, false
}

// isDER reports whether s is whole sequences. A TRUSTED CERTIFICATE has two.
func isDER(s string) bool {
	for {
		length, ok := derLength(s)
		if !ok || length > len(s) {
			return false
		}
		if s = s[length:]; s == "" || s == "\x30\x00" {
			return true
		}
	}
}

// isOpenSSHKey follows the lengths of the fields in OpenSSH's PROTOCOL.key.
func isOpenSSHKey(s string) bool {
	rest, ok := strings.CutPrefix(s, openSSHMagic)
	const keyCountField, fields, tagSize = 3, 6, 16
	for field := 0; ok && field < fields; field++ {
		if len(rest) < 4 {
			return false
		}
		length := uint64(binary.BigEndian.Uint32([]byte(rest[:4])))
		if field == keyCountField {
			length = 0
		}
		if length > uint64(len(rest)-4) {
			return false
		}
		rest = rest[4+length:]
	}
	return ok && (rest == "" || len(rest) == tagSize && strings.Contains(s, "@openssh.com"))
}
