package pem

import (
	"encoding/pem"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkeys"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

var (
	rootA  = testkeys.Authority("a").Certificate
	rootB  = testkeys.Authority("b").Certificate
	sshKey = testkeys.OpenSSH("a")
	// encryptedKey has noise for a body, which is all that a reader without the password sees.
	encryptedKey = string(pem.EncodeToMemory(&pem.Block{
		Type: "EC PRIVATE KEY", Bytes: []byte(testkit.Noise("a") + testkit.Noise("b")),
		Headers: map[string]string{"Proc-Type": "4,ENCRYPTED", "DEK-Info": "DES-EDE3-CBC,0123456789ABCDEF"},
	}))
)

type pemCase struct {
	name, text string
	fault      Fault
	repaired   string
}

func pemCases() []pemCase {
	replace := strings.ReplaceAll
	bare := strings.TrimSpace(rootA)
	crlf := func(s string) string { return replace(s, "\n", "\r\n") }
	curve := "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"
	blankFirst := strings.Replace(rootA, "\n", "\n\n", 1)
	return []pemCase{
		{"clean", rootA + sshKey + encryptedKey, 0, ""},
		{"CRLF", crlf(rootA + encryptedKey), 0, ""},
		{"a blank line after BEGIN", blankFirst, 0, ""},
		{"the same with spaces after each line", replace(blankFirst, "\n", " \n"), 0, ""},
		{"CRLF in an OpenSSH body alone", replace(crlf(sshKey), "-\r", "-"), 0, ""},
		{"no final newline", bare + " ", NoFinalNewline, rootA},
		{"no final CRLF", crlf(bare), NoFinalNewline, crlf(rootA)},
		{"CRLF that lost its last LF", crlf(bare) + "\r", CarriageReturns, crlf(rootA)},
		{"the same before another block", crlf(bare) + "\r" + rootB, CarriageReturns, crlf(rootA) + rootB},
		{"CR after a comment", "# a\r" + rootA, CarriageReturns, "# a\n" + rootA},
		{"CR only", replace(rootA+rootB, "\n", "\r"), CarriageReturns, rootA + rootB},
		{"glued", bare + rootB, GluedBlocks, rootA + rootB},
		{"glued to a comment", bare + "# b\n" + rootB, GluedText, rootA + "# b\n" + rootB},
		{"folded", fold(rootA + rootB), FoldedLines, rootA + rootB},
		{"folded with comments", fold("# a\n" + rootA + "# b\n" + rootB), FoldedLines, "# a\n" + rootA + "# b\n" + rootB},
		{"folded with a curve and headers", fold(curve + encryptedKey), FoldedLines, curve + encryptedKey},
		{"a folded OpenSSH key", fold(sshKey), FoldedLines, sshKey},
		{"escaped", escape(rootA + rootB), EscapedBreaks, rootA + rootB},
		{"escaped twice", replace(rootA, "\n", `\\r\\n`), EscapedBreaks, rootA},
		{"escapes around the block", `\n` + bare + `\n\n`, EscapedBreaks, rootA},
		{"an escaped comment", escape("# a\n" + rootA), EscapedBreaks, "# a\n" + rootA},
		{"a BOM", text.BOM + rootA, ByteOrderMark, rootA},
		{"indented", indent(rootA), IndentedMarker, rootA},
		{"a no-break space", replace(rootA, "\nM", "\n\u00a0M"), ForeignSpace, rootA},
		{"a blank line before END", replace(rootA, "\n-----END", "\n\n-----END"), BlankLine, rootA},
		{"no blank line after the headers", replace(encryptedKey, "\n\n", "\n"), LooseHeaders, encryptedKey},
		{"an OpenSSH key in CRLF", crlf(sshKey), CarriageReturns, sshKey},
		{"a blank line before an OpenSSH key", "\n" + sshKey, KeyWhitespace, sshKey},
		{"a comment before an OpenSSH key", "# a\n" + sshKey, TextBeforeKey, ""},
		{"a prompt after END", bare + "%", TextAfterEnd, ""},
		{"a lost line", rootA[:28+65] + rootA[28+2*65:], LostLines, ""},
		{"no END", replace(rootA, "-----END CERTIFICATE-----", "Root two") + rootB, MissingEnd, ""},
		{"no BEGIN", rootB + replace(rootA, "-----BEGIN CERTIFICATE-----", "# a"), MissingBegin, ""},
		{"no first BEGIN", replace(rootA, "-----BEGIN CERTIFICATE-----\n", "") + rootB, MissingBegin, ""},
		{"stray characters", replace(rootA, "\nM", "\n>M"), StrayCharacters, ""},
		{"a comment before a folded OpenSSH key", "# a\n" + fold(sshKey), TextBeforeKey, ""},
		{"another END", replace(rootA, "END CERTIFICATE", "END X509 CRL"), DifferentEnd, ""},
		{"a word processor's dashes", replace(rootA, dashes, "—–"), WrongDashes, ""},
	}
}

func TestScanAndRepair(t *testing.T) {
	for _, c := range pemCases() {
		p := Scan(c.text, false)
		var faults []Fault
		for _, f := range p.Spots {
			faults = append(faults, f.Fault)
		}
		faults = slices.Compact(faults)
		if len(p.Blocks) == 0 || len(faults) > 1 || append(faults, 0)[0] != c.fault {
			t.Errorf("%s: %d blocks with faults %v, want %d", c.name, len(p.Blocks), faults, c.fault)
		} else if c.repaired != "" && p.Repair(c.fault) != c.repaired {
			t.Errorf("%s: repaired to\n%q, want\n%q", c.name, p.Repair(c.fault), c.repaired)
		}
	}
}

func TestMarkers(t *testing.T) {
	source := "-----END A----------BEGIN B----- ----BEGIN C----- --BEGINNER"
	var got []string
	for _, span := range Markers(source) {
		got = append(got, span.Of(source))
	}
	if want := []string{"-----END A-----", "-----BEGIN B-----"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShowsEncodedMarker(t *testing.T) {
	testkit.Sorts(t, ShowsEncodedMarker, []string{encode(rootA), encode("#" + rootA), encode("##" + rootA), encode(encode(rootA))}, []string{rootA, encode("BEGIN")})
}

func TestArmour(t *testing.T) {
	for _, block := range []string{rootA, testkeys.Authority("a").Key} {
		if got, ok := Armour(derOf(block)); !ok || got != block {
			t.Errorf("got %q, want %q", got, block)
		}
	}
	if _, ok := Armour("\x30\x03abc"); ok {
		t.Error("DER that is no certificate or key got markers")
	}
}

// repairAll makes each repair in turn, as the engine does, and checks that none touches a block's bytes.
func repairAll(t *testing.T, source string, declared bool) *PEM {
	t.Helper()
	p := Scan(source, declared)
	for range NoFinalNewline {
		for _, f := range p.Spots {
			if !testkit.InBounds(f.At, p.text) {
				t.Fatalf("fault %d is at %v", f.Fault, f.At)
			}
		}
		i := slices.IndexFunc(p.Spots, func(f Spot) bool { return f.Fault >= EscapedBreaks })
		if i < 0 {
			return p
		}
		fault := p.Spots[i].Fault
		next := Scan(p.Repair(fault), declared)
		if before, after := wholeBlocks(p.text), wholeBlocks(next.text); !slices.Equal(before, after) {
			t.Fatalf("repairing fault %d changes the blocks of\n%q to\n%q", fault, p.text, next.text)
		}
		p = next
	}
	t.Fatalf("the repairs of %q do not end: %q", source, p.text)
	return nil
}

func wholeBlocks(source string) []string {
	var found []string
	for _, b := range Scan(source, true).Blocks {
		if b.Bytes != "" && b.end.Len() > 0 {
			found = append(found, b.Label+b.Bytes)
		}
	}
	return found
}

func readByGo(source string) []string {
	var found []string
	for block, rest := pem.Decode([]byte(source)); block != nil; block, rest = pem.Decode(rest) {
		found = append(found, block.Type+string(block.Bytes))
	}
	return found
}

func TestEveryPairOfDamagesIsRepairedForGo(t *testing.T) {
	want := readByGo(rootA + rootB)
	for _, first := range slices.Concat(testkeys.Layouts(), testkeys.Coatings()) {
		for _, second := range testkeys.Coatings() {
			for _, source := range []string{second.Apply(first.Apply(rootA)) + rootB, second.Apply(first.Apply(rootA) + rootB)} {
				if p := repairAll(t, source, false); len(p.Spots) > 0 || !slices.Equal(readByGo(p.text), want) {
					t.Errorf("%s, then %s: %d faults are left in %q", first.Name, second.Name, len(p.Spots), p.text)
				}
			}
		}
	}
}

// FuzzPEM takes its blocks as the letters of a template, so that no key ends up in a saved input.
func FuzzPEM(f *testing.F) {
	var toBodies, toLetters []string
	for i, line := range strings.Fields(strings.Join([]string{rootA, rootB, sshKey, encryptedKey}, "")) {
		letter := string(rune('α' + i))
		if len(line) > text.NarrowestWrap && text.AllBase64(line) {
			toBodies = append(toBodies, letter, line)
			toLetters = append(toLetters, line, letter)
		}
	}
	expand, shorten := strings.NewReplacer(toBodies...), strings.NewReplacer(toLetters...)
	for _, c := range pemCases() {
		f.Add(shorten.Replace(c.text), true)
	}
	for _, source := range quotations() {
		f.Add(shorten.Replace(source), false)
	}
	f.Fuzz(func(t *testing.T, template string, declared bool) {
		p := repairAll(t, expand.Replace(template), declared)
		if len(p.Spots) > 0 {
			return
		}
		for _, b := range p.Blocks {
			ownLines := p.text[b.Span.Start-min(b.Span.Start, 1):]
			if !slices.Contains(readByGo(ownLines), b.Label+b.Bytes) {
				t.Fatalf("no fault is left, but Go does not read the %s in %q", b.Label, p.text)
			}
		}
	})
}
