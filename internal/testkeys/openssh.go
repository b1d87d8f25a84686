package testkeys

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// OpenSSH is an unencrypted Ed25519 key with the given comment, as ssh-keygen writes it.
// OpenSSH's PROTOCOL.key describes the fields.
func OpenSSH(comment string) string {
	const label, width, cipherBlock = "OPENSSH PRIVATE KEY", 70, 8
	key := keyFor(comment)
	public := fields([]byte("ssh-ed25519"), key[ed25519.SeedSize:])
	check := key[ed25519.SeedSize:][:4]
	private := slices.Concat(check, check, public, fields(key, []byte(comment)))
	for pad := byte(1); len(private)%cipherBlock != 0; pad++ {
		private = append(private, pad)
	}
	none, oneKey := []byte("none"), []byte{0, 0, 0, 1}
	body := slices.Concat([]byte("openssh-key-v1\x00"), fields(none, none, nil), oneKey, fields(public, private))
	return "-----BEGIN " + label + "-----\n" + text.Wrap(base64.StdEncoding.EncodeToString(body), width, "\n") +
		"\n-----END " + label + "-----\n"
}

func fields(values ...[]byte) []byte {
	var out []byte
	for _, value := range values {
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(value))), value...)
	}
	return out
}
