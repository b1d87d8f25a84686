package value

import (
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkeys"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// TestLargeValues reads no clock: at these sizes, work that is quadratic outlasts the test's own time limit.
func TestLargeValues(t *testing.T) {
	const size, blocks = 10 << 20, 20_000
	repeat, key := strings.Repeat, testkeys.Authority("a").Key
	for _, c := range []struct {
		name, text string
		decoder    schema.Decoder
		faults     int
	}{
		{"wrapped base64", repeat(repeat("QUJD", 19)+"\n", size/77), schema.APIServer, 0},
		{"base64 with one wide gap", "Q" + repeat("\n", size/2) + "UJD" + repeat("QUJD", size/8), schema.APIServer, 0},
		{"dashes", "--BEGIN" + repeat("-", size), schema.NoDecoder, 0},
		{"BEGIN lines", repeat("-----BEGIN CERTIFICATE-----", 5*blocks), schema.NoDecoder, 0},
		{"END lines", rootA + repeat("QUJD -----END CERTIFICATE-----", 5*blocks), schema.NoDecoder, 0},
		{"folded blocks on one line", repeat(fold(key)+" ", blocks), schema.NoDecoder, blocks},
		{"glued blocks", repeat(strings.TrimSpace(key), blocks), schema.NoDecoder, blocks - 1},
		{"escaped blocks on one line", repeat(escape(key), blocks), schema.NoDecoder, blocks},
		{"quoted blocks on one line", repeat(strconv.Quote(key), blocks), schema.NoDecoder, 0},
		{"keys after a wide gap", repeat("\n", size/2) + repeat(" "+sshKey, blocks), schema.NoDecoder, blocks},
		{"escapes after a block", strings.TrimSpace(key) + repeat(`\n `, size/30), schema.NoDecoder, 1},
		{"open brackets", repeat("[", 100_000), schema.NoDecoder, 0},
		{"nested brackets", repeat("[", 100_000) + repeat("]", 100_000), schema.NoDecoder, 0},
		{"a JSON list of blocks", "[" + repeat(strconv.Quote(fold(key))+",", blocks) + "0]", schema.NoDecoder, blocks},
	} {
		v := scalar(c.text, schema.Traits{Decoder: c.decoder})
		faults := 0
		var changes []*Change
		for _, leaf := range leavesOf(v) {
			if leaf.PEM != nil && len(leaf.PEM.Spots) > 0 {
				changes = append(changes, &Change{Value: leaf, Text: leaf.PEM.Repair(leaf.PEM.Spots[0].Fault)})
				faults += len(leaf.PEM.Spots)
			}
		}
		if changed := rewritten(v, changes...); faults != c.faults || len(changed) > 2*len(c.text) {
			t.Errorf("%s: %d faults, want %d; %d bytes became %d", c.name, faults, c.faults, len(c.text), len(changed))
		}
	}
}

var (
	rootA  = testkeys.Authority("a").Certificate
	rootB  = testkeys.Authority("b").Certificate
	sshKey = testkeys.OpenSSH("a")
)

func fold(s string) string { return strings.ReplaceAll(strings.TrimSpace(s), "\n", " ") }

func escape(s string) string { return strings.ReplaceAll(s, "\n", `\n`) }
