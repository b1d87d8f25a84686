package action

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

const (
	// maxSummary is the size above which GitHub discards a step's whole summary.
	maxSummary = 1 << 20
	// closingRoom is kept free for the line that counts what was left out.
	closingRoom = 256
)

// page is Markdown that leaves out the rows for which it has no room.
type page struct {
	strings.Builder
	limit, leftOut int
}

func (p *page) add(markdown string) bool {
	fits := p.Len()+len(markdown)+closingRoom <= p.limit
	if fits {
		p.WriteString(markdown)
	}
	return fits
}

func (p *page) table(title string, columns, rows []string) {
	const end = "</table>\n\n"
	p.limit -= len(end)
	opened := len(rows) > 0 && p.add("### "+title+"\n\n<table>\n"+row("th", columns...))
	for _, r := range rows {
		if !opened || !p.add(r) {
			p.leftOut++
		}
	}
	p.limit += len(end)
	if opened {
		p.WriteString(end)
	}
}

// summary is the job summary in at most limit bytes. What matters most comes first.
func (r *Run) summary(limit int) string {
	p := &page{limit: limit}
	p.add("## manifest-guard\n\n" + paragraph(r.counts()))
	if r.Scope.Notice != "" {
		p.add(paragraph(prose(r.Scope.Notice)))
	}
	p.add(r.advice(rules.Safe, "To apply the safe fixes"))
	p.add(r.advice(rules.Unsafe, "To apply the fixes that change what a consumer receives, along with any safe ones"))

	place := func(file string) string { return report.FromRoot(r.Result, file) }
	var failures, findings, repairs, skips []string
	for _, err := range r.Result.Errors {
		failures = append(failures, row("td", prose(err.Error())))
	}
	for _, f := range report.BySeverity(r.Result) {
		findings = append(findings, row("td", f.Severity.String(), r.place(&f), code(f.Key.Rule), prose(report.MessageWithCode(f))+excerpt(&f)))
	}
	for _, repair := range r.Result.Repairs {
		repairs = append(repairs, row("td", code(place(repair.File)), fmt.Sprint(repair.Fixed)))
	}
	for _, skip := range r.Result.Skipped {
		skips = append(skips, row("td", code(place(skip.Path)), prose(skip.Reason)))
	}
	p.table("The run is incomplete", []string{"Reason"}, failures)
	p.table("Findings", []string{"Severity", "Place", "Rule", "Message"}, findings)
	p.table("Repaired in the work tree", []string{"File", "Fixes"}, repairs)
	p.table("Skipped", []string{"File", "Reason"}, skips)
	if p.leftOut > 0 && limit >= closingRoom {
		p.WriteString(paragraph("A job summary is limited to 1 MiB, so this one leaves out " + text.Count(p.leftOut, "row") + ". The log has every error and warning."))
	}
	return p.String()
}

func (r *Run) place(f *engine.Diagnostic) string {
	name := code(fmt.Sprintf("%s:%d", report.FromRoot(r.Result, f.File), f.Start.Line))
	file := report.HostPath(r.Result, f.File)
	if r.blobs == "" || file == "" {
		return name
	}
	return link(fmt.Sprintf("%s%s#L%d", r.blobs, (&url.URL{Path: file}).EscapedPath(), f.Start.Line), name)
}

func excerpt(f *engine.Diagnostic) string {
	before, marked, after := report.Visible(f.Excerpt)
	return "<pre>" + escape(strings.TrimLeft(before, " ")) + "<ins>" + escape(marked) + "</ins>" + escape(after) + "</pre>"
}

func (r *Run) counts() string {
	s := report.Summarise(r.Result, report.Options{})
	line := "Checked " + text.Count(s.Files, "file")
	if r.Scope.Changes != nil {
		line += " changed since " + code(r.Scope.Base[:12])
	}
	counts := append([]string{text.Count(s.Errors, "error"), text.Count(s.Warnings, "warning")}, s.Asides(r.Result)...)
	return line + ": " + strings.Join(counts, ", ") + "."
}

func (r *Run) advice(grade rules.Fix, purpose string) string {
	command := r.repairCommand(grade)
	if command == "" {
		return ""
	}
	where := "the repository's root"
	if r.Result.Folder != "." {
		where = code(r.Result.Folder)
	}
	// Only a line of nothing but backticks ends a fence, and the command is one line that starts with a word.
	return paragraph(purpose+", run this in "+where+":") + "```sh\n" + command + "\n```\n\n"
}
