package value

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Reasons for which a file is checked and not fixed.
var (
	errUTF16     = errors.New("UTF-16 files are not rewritten")
	errDoubledCR = errors.New("its lines end in CR CR LF; convert them first")
)

// Decode gives the file the text that kubectl would read. If that differs from its bytes, lock says so.
// err says why there is no text to check.
func (file *File) Decode() (lock, err error) {
	generated := file.IsGenerated()
	if IsUTF16(file.Text) {
		if generated {
			return nil, errors.New("UTF-16, which kustomize treats as binary data")
		}
		lock = errUTF16
		file.Text, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(file.Text)
		if err != nil {
			return nil, fmt.Errorf("broken UTF-16: %w", err)
		}
	}
	// kubectl and kustomize read CR CR LF, which a second conversion to CRLF leaves, as one line break. YAML reads two.
	firstLine, _, hasLF := strings.Cut(file.Text, "\n")
	if hasLF && strings.HasSuffix(firstLine, "\r\r") && !generated && !file.IsPEM() {
		file.Text = strings.ReplaceAll(file.Text, "\r\r\n", "\r\n")
		lock = errDoubledCR
	}
	const sample = 8000 // as git judges it
	switch {
	case strings.HasPrefix(file.Text, "version https://git-lfs.github.com/spec/"):
		return nil, errors.New("a Git LFS pointer")
	case strings.HasPrefix(file.Text, "\x00GITCRYPT"):
		return nil, errors.New("encrypted with git-crypt")
	case !generated && strings.Contains(file.Text[:min(len(file.Text), sample)], "\x00"):
		return nil, errors.New("binary, or UTF-16 without a byte order mark")
	}
	return lock, nil
}

// IsUTF16 goes by the byte order mark.
func IsUTF16(content string) bool {
	return strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff")
}
