package shell

import (
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func TestQuote(t *testing.T) {
	for name, want := range map[string]string{
		"base/db_1.yaml": "base/db_1.yaml",
		"$(id) `x`.yaml": "'$(id) `x`.yaml'",
		"it's":           `'it'\''s'`,
		"two\nlines":     `$'two\012lines'`,
		"\x1b[2J'":       `$'\033\1332J\047'`,
		"\xff1":          `$'\3771'`,
		"##[error]":      `$'\043\043\133error\135'`,
	} {
		got := Quote(name)
		if got != want {
			t.Errorf("Quote(%q) = %s, want %s", name, got, want)
		}
		if printed := text.Inert(text.Printable(got)); printed != got {
			t.Errorf("%s is printed as %s", got, printed)
		}
	}
}
