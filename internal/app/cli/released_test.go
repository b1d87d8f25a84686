package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestReleasedReportsStay holds the program to what commit 5f5eeb6 printed. Keys may be added and messages reworded,
// while rules, places, severities and fingerprints stay.
func TestReleasedReportsStay(t *testing.T) {
	t.Chdir("../../../testdata")
	for report, command := range map[string]string{
		"report.json":   "--format json examples released/faults",
		"sarif.json":    "--format sarif examples released/faults",
		"gitlab.json":   "--format gitlab examples released/faults",
		"settings.json": "--format json --config released/settings.yaml examples released/faults",
		"inspect.json":  "inspect --show-secrets --format json examples",
	} {
		t.Run(report, func(t *testing.T) {
			released, err := os.ReadFile("released/" + report)
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			Main(strings.Fields(command), nil, &out, &out)
			keeps(t, "", decodeJSON(t, string(released)), decodeJSON(t, out.String()))
		})
	}
}

func decodeJSON(t *testing.T, report string) any {
	var decoded any
	if err := json.Unmarshal([]byte(report), &decoded); err != nil {
		t.Fatalf("%v in %s", err, report)
	}
	return decoded
}

func keeps(t *testing.T, path string, released, current any) {
	switch released := released.(type) {
	case map[string]any:
		entries, _ := current.(map[string]any)
		for key, value := range released {
			keeps(t, path+"."+key, value, entries[key])
		}
	case []any:
		items, _ := current.([]any)
		if len(items) != len(released) {
			t.Fatalf("%s has %d items, and had %d", path, len(items), len(released))
		}
		for i := range released {
			keeps(t, fmt.Sprintf("%s[%d]", path, i), released[i], items[i])
		}
	default:
		was, is := fmt.Sprintf("%#v", released), fmt.Sprintf("%#v", current)
		// --show-secrets no longer cuts a preview short.
		start, wasCut := strings.CutSuffix(was, `…"`)
		isLonger := wasCut && strings.HasPrefix(is, start)
		message, _ := current.(string)
		isReworded := message != "" && wording.MatchString(path)
		if is != was && !isLonger && !isReworded {
			t.Errorf("%s is %v, and was %v", path, current, released)
		}
	}
}

var wording = regexp.MustCompile(`\.(message|message\.text|description)$`)
