package repo

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"
)

// maxAttribute is the kernel's limit on one value, and on the list of names.
const maxAttribute = 64 << 10

// copyAttributes gives a new file the owner, access list, extended attributes and mode of another.
// It reports whether the new one can then take the place of the old with nothing lost.
func copyAttributes(from string, info fs.FileInfo, to *os.File) bool {
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 || to.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		return false
	}
	wanted, err := attributesOf(from)
	if err != nil {
		return false
	}
	// The folder may have handed down an access list. The comparison below says whether these calls worked.
	_ = syscall.Removexattr(to.Name(), "system.posix_acl_access")
	for name, value := range wanted {
		_ = syscall.Setxattr(to.Name(), name, []byte(value), 0)
	}
	if to.Chmod(info.Mode()) != nil {
		return false
	}
	given, err := attributesOf(to.Name())
	return err == nil && maps.Equal(given, wanted)
}

func attributesOf(path string) (map[string]string, error) {
	buffer := make([]byte, maxAttribute)
	size, err := syscall.Listxattr(path, buffer)
	if errors.Is(err, syscall.ENOTSUP) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	attributes := map[string]string{}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		size, err := syscall.Getxattr(path, name, buffer)
		if err != nil {
			return nil, err
		}
		attributes[name] = string(buffer[:size])
	}
	return attributes, nil
}
