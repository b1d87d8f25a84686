package scan

import (
	"fmt"
	"strings"
	"testing"
)

func TestClaimFindsEachOfManySimilarFiles(t *testing.T) {
	const count = 5000
	content := func(i int) string {
		return fmt.Sprintf("%s# number %d\n", strings.Repeat("a line that all of them have\n", 5), i)
	}
	var gone removedFiles
	for i := range count {
		gone.add(fmt.Sprint(i), content(i))
	}
	for i := count - 1; i >= 0; i-- {
		if got := gone.claim(content(i) + "an added line\n"); got != fmt.Sprint(i) {
			t.Fatalf("file %d is taken for %q", i, got)
		}
	}
	if got := gone.claim(content(0)); got != "" {
		t.Errorf("%q is given twice", got)
	}
}

func TestClaimNeedsOverHalf(t *testing.T) {
	var gone removedFiles
	gone.add("old", "one\ntwo\nsix\nten\n")
	if got := gone.claim("one\ntwo\nelse\n"); got != "" {
		t.Errorf("half of the lines give %q", got)
	}
	if got := gone.claim("  one\r\n  two\r\n  six\r\n"); got != "old" {
		t.Errorf("three quarters of the lines give %q", got)
	}
}
