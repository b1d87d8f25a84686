package pem

import (
	"encoding/binary"
	"strings"
)

const openSSHMagic = "openssh-key-v1\x00"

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

// IsDER reports whether s is whole sequences. A TRUSTED CERTIFICATE has two.
func IsDER(s string) bool {
	for {
		length, ok := derLength(s)
		if !ok || length > len(s) {
			return false
		}
		s = s[length:]
		if s == "" || s == "\x30\x00" {
			return true
		}
	}
}

// OpensPrivateKey reports whether bytes start as an unencrypted private key does: with a version number, where
// a certificate has another sequence.
func OpensPrivateKey(s string) bool {
	if _, ok := derLength(s); !ok {
		return strings.HasPrefix(s, openSSHMagic)
	}
	version := s[2+max(int(s[1])-0x80, 0):]
	return strings.HasPrefix(version, "\x02\x01\x00") || strings.HasPrefix(version, "\x02\x01\x01")
}

// isCurveName reports whether s is one object identifier, as in the EC PARAMETERS before a key.
func isCurveName(s string) bool { return len(s) > 2 && s[0] == 0x06 && int(s[1]) == len(s)-2 }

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
	return ok && (rest == "" || (len(rest) == tagSize && strings.Contains(s, "@openssh.com")))
}
