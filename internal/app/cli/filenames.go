package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// protectFileNames keeps a file such as "-d.yml" or "explain" from being read as a flag or a
// command. pre-commit appends file names with no "--" before them, and its hooks pass --as-walk.
func protectFileNames(cmd *cobra.Command, args []string) []string {
	protected := append([]string{}, args...) // never nil, for which cobra would read os.Args
	marker := slices.Index(args, "--"+asWalkFlag)
	if marker < 0 {
		return protected
	}
	// The names come last, and all of them exist.
	first := len(args)
	for first > marker+1 && exists(args[first-1]) {
		first--
	}
	// A flag's value stays one even if a file has that name, as with --format json.
	if name, isFlag := strings.CutPrefix(args[first-1], "--"); isFlag {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.NoOptDefVal == "" {
			first++
		}
	}
	for i := first; i < len(args); i++ {
		if !filepath.IsAbs(args[i]) {
			protected[i] = "./" + args[i]
		}
	}
	return protected
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
