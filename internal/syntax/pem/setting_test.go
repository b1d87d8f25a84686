package pem

import (
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func indent(s string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n  ") + "\n"
}

func fold(s string) string { return strings.ReplaceAll(strings.TrimSpace(s), "\n", " ") }

func escape(s string) string { return strings.ReplaceAll(s, "\n", `\n`) }

// quotations are texts with real PEM that some other program takes out before any reader of PEM sees it.
func quotations() map[string]string {
	bare := strings.TrimSpace(rootA)
	heredoc := "cat >ca.crt <<EOF\n" + rootB + "EOF\n"
	return map[string]string{
		"a here-document":                  heredoc,
		"an OpenSSH key in one":            "#!/bin/sh\ncat >id <<EOF\n" + sshKey + "EOF\n",
		"an indented one beside another":   heredoc + "cat >b.crt <<-EOF\n" + indent(rootA) + "EOF\n",
		"YAML in one beside another":       heredoc + "cat >c.yaml <<EOF\nca: |- # roots\n" + indent(rootA+rootB) + "EOF\n",
		"an escaped one beside another":    heredoc + "xargs -0 printf <<EOF\n" + escape(rootA) + "\nEOF\n",
		"a shell string":                   "echo \"" + bare + "\" >ca.crt\n",
		"two strings on a line":            "printf '" + escape(rootA) + "' '" + escape(rootB) + "'\n",
		"an env file":                      "CA=" + escape(rootA) + "\n",
		"nested YAML":                      "tls:\n" + indent("ca: |\n"+indent(rootA)),
		"nested YAML under a marker":       "# starts with -----BEGIN CERTIFICATE-----\nca: |\n" + indent(rootA),
		"a nested YAML list":               "- |\n" + indent(rootA) + "- |\n" + indent(rootB),
		"TOML":                             "ca = \"\"\"\n" + bare + "\"\"\"\n",
		"TOML that opens on the same line": "ca = '''" + rootA + "'''\n",
		"JSON with a comment":              "{ // roots\n\"ca\": " + strconv.Quote(rootA) + "}",
		"XML":                              "<ca>" + bare + "</ca>",
		"a properties file":                "ca=\\\n" + strings.ReplaceAll(rootA, "\n", " \\\n"),
		"a quoted mail":                    "> " + strings.ReplaceAll(bare, "\n", "\n> "),
		"a list with commas":               bare + "," + bare,
		"continued lines beside a block":   heredoc + "ca=\\\n" + strings.ReplaceAll(bare, "\n", "\\\n"),
		"Markdown":                         "Paste this:\n\n" + indent(indent(rootA)),
		"prose":                            "It looks like " + fold(rootA) + " when it is folded.",
		"prose that ends in a key":         "The demo uses this key.\n\n" + sshKey,
		"a commented-out block":            "# " + strings.ReplaceAll(bare, "\n", "\n# ") + "\n" + rootB,
		"a commented-out BEGIN":            rootB + "# " + rootA,
		"a commented-out line":             "## " + fold(rootA+rootB) + "\n",
		"an example cut short":             rootA[:28+4*65] + "(and so on)\n",
		"an example with dots":             rootA[:28+4*65] + "...\n-----END CERTIFICATE-----",
		"markers alone":                    "-----BEGIN CERTIFICATE----------END CERTIFICATE-----",
		"PGP armour":                       strings.ReplaceAll(bare, "CERTIFICATE", "PGP MESSAGE"),
		"age armour":                       strings.ReplaceAll(bare, "CERTIFICATE", "AGE ENCRYPTED FILE"),
	}
}

func TestQuotedPEMHasNoFault(t *testing.T) {
	for name, source := range quotations() {
		if faults := Scan(source, false).Spots; len(faults) > 0 {
			t.Errorf("%s: fault %d", name, faults[0].Fault)
		}
	}
}

func TestStandsAlone(t *testing.T) {
	const heading = "Root two\n========\n"
	testkit.Sorts(t, func(second string) bool {
		p := Scan("Root one\n========\n"+rootA+second, false)
		return len(p.Blocks) == 2 && !p.Embedded
	},
		[]string{heading + rootB, heading + indent(rootB), indent(rootB), heading + fold(rootB), heading + escape(rootB), heading + text.BOM + rootB},
		[]string{"ca: " + fold(rootB), "ca: |\n" + indent(rootB), "'\n" + strings.TrimSpace(rootB) + "'", "ca = \\\n" + escape(rootB)})
}

func TestOpensValue(t *testing.T) {
	testkit.Sorts(t, opensValue, []string{"ca:", "ca: |+", "- >2-", "ca: | # roots", "ca =", `ca = """`, "f(", "cat <<-EOF >x", `echo \`},
		[]string{"Root CA 2", "=======", "-------", "# note:", "    0a:1b:2c", "subject=CN = root"})
}

func TestOnlyComments(t *testing.T) {
	testkit.Sorts(t, func(s string) bool {
		at := strings.Index(s, "BLOCK")
		return onlyComments(s, []text.Span{{Start: at, End: at + len("BLOCK")}})
	},
		[]string{"BLOCK", "\n# root\nBLOCK\n\n", "Bag Attributes\n    friendlyName: a\nsubject=CN = a\nBLOCK\n", `BLOCK\n\n`, "BLOCK% # a\n", text.BOM + "BLOCK"},
		[]string{"#!/bin/sh\nBLOCK", "ca: |\nBLOCK", "BLOCK\nEOF\n", "BLOCK is a sample", "'BLOCK'"})
}

func TestNothingIsQuotedInAFieldThatHoldsPEM(t *testing.T) {
	source := "Root one:\n" + indent(rootA)
	for declared, faults := range map[bool]int{false: 0, true: 1} {
		if p := Scan(source, declared); len(p.Spots) != faults || p.Embedded == declared {
			t.Errorf("declared is %v: %d faults, want %d", declared, len(p.Spots), faults)
		}
	}
}
