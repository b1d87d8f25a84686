// Package version knows the release that this source is.
package version

import (
	_ "embed"
	"strings"
)

// The number is in a file because pre-commit builds without linker flags, and the Action reads it too.
//
//go:embed VERSION
var file string

// Number is the version, such as 1.2.3.
func Number() string { return strings.TrimSpace(file) }
