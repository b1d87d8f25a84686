package engine

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func TestMain(m *testing.M) { testkit.Main(m, 1500) }

// anyValue draws a drawn that some rule cares about, and damages it.
func anyValue(t *rapid.T) string {
	drawn := rapid.SampledFrom([]string{
		password, password6, ca, ca + otherCA, "# a\n" + ca, leaf.Key, sshKey, encode(ca), `{"a": "one two", "b": ` + strconv.Quote(ca) + "}",
		`{"data":{"a":"one two"}}`, "fire \\\n  --heat 1200\n", "fire\n  --heat 1200", "#!/bin/sh\nfire \\\nnow\n", "kilnuser",
	}).Draw(t, "value")
	for range rapid.IntRange(0, 3).Draw(t, "damage") {
		at := rapid.IntRange(0, len(drawn)).Draw(t, "at")
		piece := rapid.SampledFrom([]string{"\n", "\r\n", " ", "\t", "=", "\u200b", "\u00a0", text.BOM, `\n`, "\n\n", ""}).Draw(t, "piece")
		switch rapid.IntRange(0, 6).Draw(t, "how") {
		case 0:
			drawn = strings.ToValidUTF8(drawn[:at]+piece+drawn[at:], "")
		case 1:
			drawn = strings.ReplaceAll(drawn, "\n", piece)
		case 2:
			drawn = strings.TrimSpace(drawn) + piece
		case 3:
			drawn = piece + drawn
		case 4:
			drawn = strings.Replace(drawn, " ", piece, 1)
		case 5:
			drawn = strings.Replace(drawn, "\n", piece+"\n", 2)
		default:
			drawn = encode(drawn)
		}
	}
	return drawn
}

// anyScalar spells a drawn in some style. Not every style can hold every drawn, which makes for more faults.
func anyScalar(t *rapid.T, drawn string) string {
	const indent = 10
	margin := "\n" + strings.Repeat(" ", indent)
	properties := rapid.SampledFrom([]string{"", "", "", "&a ", "!!str ", margin, "# why" + margin}).Draw(t, "properties")
	switch style := rapid.SampledFrom([]string{"", "'", "''", `"`, `"a`, `"\`, "|", "|-", "|+", ">", ">-", "| # why", ">+ "}).Draw(t, "style"); style {
	case "":
		return properties + strings.ReplaceAll(drawn, "\n", margin)
	case "'", "''":
		return properties + "'" + strings.ReplaceAll(drawn, "\n", strings.Repeat("\n", len(style)-1)+margin) + "'"
	case `"`:
		return properties + strconv.Quote(drawn)
	case `"a`:
		return properties + strconv.QuoteToASCII(drawn)
	case `"\`:
		return properties + strings.ReplaceAll(strings.ReplaceAll(strconv.Quote(drawn), " ", `\`+margin+`\ `), "EG", `E\`+margin+"G")
	default:
		return properties + block(style, drawn, indent)
	}
}

func TestInvariantsOnGeneratedManifests(t *testing.T) {
	places := []func(string) string{
		func(s string) string { return secret("a: " + s + "\n  b: YQ==") },
		func(s string) string { return stringData("tls.key: " + s) },
		func(s string) string { return tlsSecret(s, encode(leaf.Key)) },
		func(s string) string { return configMap("a.json: " + s) },
		func(s string) string { return configMap("run: " + s) },
		func(s string) string { return annotated("a: " + s) },
		func(s string) string { return annotated(lastApplied+": "+s) + "data: {a: one two}\n" },
		func(s string) string { return pod("env:\n    - value: " + s + "\n      name: A") },
		func(s string) string { return pod("command:\n    - sh\n    - -c\n    - " + s) },
		func(s string) string { return "{{- if .a }}\n" + annotated("a: "+s) + "          {{- end }}\n" },
		func(s string) string { return "a:\n- " + s },
	}
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.SampledFrom(places).Draw(t, "place")(anyScalar(t, anyValue(t)))
		if rapid.Bool().Draw(t, "CRLF") {
			source = strings.ReplaceAll(source, "\n", "\r\n")
		}
		checkInvariants(t, value.File{Name: "m.yaml", Text: source})
	})
}
