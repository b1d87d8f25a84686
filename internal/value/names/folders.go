package names

import "github.com/manifest-guard/manifest-guard/internal/syntax/text"

var testFolder = text.Pattern(`(?i)(^|[/_-])((unit)?tests?|testdata|e2e|golden|baselines?|snapshots?|fixtures?)([_-][^/]*)?/`)

// IsInTestFolder reports whether some folder above a file is named for tests or their data.
func IsInTestFolder(file string) bool { return testFolder().MatchString(file) }
