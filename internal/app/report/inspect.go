package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// InspectionText shows people what each value's consumer receives, and which lines make it.
func InspectionText(w io.Writer, result *scan.Result, options Options) error {
	p := newPrinter(w, options.Color)
	found := &result.Inspected
	for i := range found.Rows {
		v := &found.Rows[i]
		p.line(piece{bold, strings.TrimSpace(fmt.Sprintf("%s:%d: %s", v.File, v.Start.Line, v.Subject()))})
		p.inspection(v)
		p.line()
	}
	for i := range found.Containers {
		c := &found.Containers[i]
		p.line(piece{bold, lineName(c.Line) + ": " + containerName(c)})
		p.container(c)
		p.line()
	}
	p.skips(result, true)
	hint := ""
	if isMasked(found) {
		hint = " Use --show-secrets to show masked values."
	}
	p.line(piece{bold, fmt.Sprintf("Inspected %s in %s.", text.Count(found.Count(), "value"), text.Count(result.Files, "file"))}, piece{faint, hint})
	return p.Flush()
}

func isMasked(found *inspect.Report) bool {
	return slices.ContainsFunc(found.Receipts(), func(r *engine.Receipt) bool { return strings.Contains(r.Preview, redact.Dot) })
}

// maxHovered is the most containers that a hover lists.
const maxHovered = 8

// Hover is the same for the values at a cursor, in an editor.
func Hover(found *inspect.Report) string {
	var out strings.Builder
	p := newPrinter(&out, false)
	for i := range found.Rows {
		p.line(piece{bold, cmp.Or(found.Rows[i].Subject(), found.Rows[i].File)})
		p.inspection(&found.Rows[i])
	}
	shown := found.Containers[:min(len(found.Containers), maxHovered)]
	for i := range shown {
		p.line(piece{bold, containerName(&shown[i])})
		p.container(&shown[i])
	}
	if found.MoreUnits > 0 || len(shown) < len(found.Containers) {
		p.line(piece{plain, "There may be more: run manifest-guard inspect to see every build."})
	}
	_ = p.Flush() // a Builder never fails
	return out.String()
}

func (p printer) row(label string, s style, content string) {
	if content != "" {
		p.line(piece{faint, fmt.Sprintf("  %-10s", label)}, piece{s, content})
	}
}

func (p printer) inspection(v *inspect.Row) {
	p.row("namespace", plain, v.Namespace)
	p.row("template", plain, v.Template)
	p.row("layers", plain, cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(v.Layers), "[]"), " ", " → "), "none"))
	if v.Replaced {
		p.row("replaced", plain, receives(&v.Receipt))
	} else {
		p.row("receives", plain, receives(&v.Receipt))
	}
	if v.Preview != "" {
		p.row("value", plain, `"`+v.Preview+`"`)
	}
	for _, bundle := range v.Bundles {
		p.bundle(bundle)
	}
	p.row("secret", plain, label(&v.Receipt))
	for i := range v.Builds {
		p.units(v.Builds[i].Units)
		if v.Replaced || v.Differs {
			p.value("built", &v.Builds[i].Value)
		} else {
			p.steps(v.Builds[i].Chain)
		}
	}
	for _, f := range v.Findings {
		p.row("finding", severityStyle(f.Severity), fmt.Sprintf("%s[%s]: %s", f.Severity, f.Key.Rule, f.Message()))
	}
}

func receives(v *engine.Receipt) string {
	switch size := text.Count(v.Size, "byte"); {
	case v.Unknown != "":
		return "not known: " + v.Unknown
	case v.Typed:
		return "a number or a boolean, not text"
	case !v.Decodes:
		return "nothing: the value does not decode"
	case v.Binary:
		return size + " of binary data"
	case v.FinalNewline:
		return size + " of text, with a final newline"
	default:
		return size + " of text, with no final newline"
	}
}

func (p printer) bundle(b engine.Bundle) {
	if b.Certificates > 0 {
		p.row("bundle", plain, fmt.Sprintf("Go reads %d of %s", b.Readable, text.Count(b.Certificates, "certificate")))
	}
	for _, block := range b.Blocks {
		p.block(block)
	}
	if b.Chain != nil {
		p.chain(b.Chain)
	}
	switch {
	case b.KeyMatches == nil:
	case *b.KeyMatches:
		p.row("key", green, "matches the first certificate")
	default:
		p.row("key", red, "does not match the first certificate")
	}
}

func (p printer) block(b engine.BlockSummary) {
	if b.Expires.IsZero() {
		p.row("block", plain, b.Label)
		return
	}
	p.row("block", plain, fmt.Sprintf("%s: subject %s; issuer %s; expires %s", b.Label, b.Subject, b.Issuer, b.Expires.UTC().Format(time.DateOnly)))
	p.row("  names", plain, cmp.Or(strings.Join(b.Names, ", "), "none"))
	p.row("  sha256", plain, b.Fingerprint)
	switch {
	case b.Expired:
		p.row("  dates", red, "expired at "+b.Expires.UTC().Format(time.RFC3339))
	case b.Early:
		p.row("  dates", red, "not valid before "+b.Starts.UTC().Format(time.RFC3339))
	default:
		p.row("  dates", green, "valid until "+b.Expires.UTC().Format(time.RFC3339))
	}
}

func (p printer) chain(c *pem.Chain) {
	switch {
	case c.Complete:
		p.row("chain", green, "complete: it leads to "+c.Last+" in ca.crt")
	case c.HasAuthority && c.Missing != "":
		p.row("chain", red, "incomplete: neither it nor ca.crt has the issuer "+c.Missing)
	case c.HasAuthority:
		p.row("chain", red, "incomplete: it leads to "+c.Last+", which is not in ca.crt")
	default:
		p.row("chain", plain, "there is no ca.crt to check it against; clients have to trust "+cmp.Or(c.Missing, c.Last))
	}
	if c.Expired != "" {
		p.row("chain", red, "the issuer "+c.Expired+" has expired")
	}
}
