package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var base64Whitespace = &Rule{
	Name:    "base64-whitespace",
	Summary: "Line breaks or spaces in a base64 field",
	Why: "Kubernetes drops CR and LF from base64 and stores the rest, so the live object never equals the manifest " +
		"and a tool that compares text sees a change on every run. It drops nothing else: a space or a tab gets the " +
		"object rejected, and a `>` block turns each wrap point into a space.",
	Cases:   []*Case{droppedBreak, skippedBreak, rejectedSpace, kustomizeWrap},
	Silent:  base64Silence,
	Example: Example{Bad: sampleSecret(`password: "c3RvbmV3YXJl\n\n"`), Good: sampleSecret(`password: "c3RvbmV3YXJl"`)},
	Value:   checkBase64Whitespace,
}

var (
	droppedBreak = &Case{
		Severity: Warning, Fix: Safe, When: "CR or LF around or inside base64",
		Headline:    "{has white space}",
		Consequence: "Kubernetes drops it on write, so tools that compare text see a change on every run",
		Remedy:      unbreakIt,
	}
	skippedBreak = &Case{
		Severity: Warning, Fix: Safe, When: "the same in a kubeconfig or a Docker config",
		Headline:    "{has white space}",
		Consequence: "Go's decoder skips it, but stricter decoders fail, and so does Go if reformatting turns it into a space",
		Remedy:      unbreakIt,
	}
	rejectedSpace = &Case{
		Severity: Error, Fix: Safe, When: "a space or a tab at its ends or its wrap points; CR or LF in a custom resource, whose `format: byte` rejects them",
		Headline:    "{has white space}",
		Consequence: "{rejection}",
		Remedy:      unbreakIt,
	}
	kustomizeWrap = &Case{
		Severity: Note, Fix: Safe, When: "kustomize's own format: a `|` block wrapped at 70",
		Headline:    "is wrapped the way kustomize wraps it",
		Consequence: `kubectl says "configured" on each apply, though nothing is written`,
		Remedy:      unbreakIt,
	}
)

const (
	unbreakIt      = "write the base64 as one unbroken line; the decoded value stays the same"
	kustomizeWidth = 70
)

func checkBase64Whitespace(p *Pass, v *value.Value) {
	fault := base64Fault(v)
	if fault != b64.LineBreaks && fault != b64.Spaces {
		return
	}
	found := reencoded(droppedBreak, v)
	found.Words["has white space"] = describeSpace(v)
	found.ByStyle = fault == b64.LineBreaks || inFoldedBlock(v)
	switch {
	case fault == b64.Spaces || v.Decoder == schema.CustomResource:
		found.Case = rejectedSpace
	case v.Decoder != schema.APIServer:
		found.Case = skippedBreak
	case v.Node.Style == document.Literal && strings.Count(v.Text, "\n") > 1 && v.Text == text.Wrap(found.Repaired, kustomizeWidth, "\n")+"\n":
		found.Case = kustomizeWrap
	}
	p.Report(found)
}

func describeSpace(v *value.Value) string {
	what := "a line break"
	if v.Base64.Fault == b64.Spaces {
		what = "a space"
	}
	switch {
	case v.Base64.At.End == len(v.Text):
		return "ends in " + what
	case v.Base64.At.Start == 0:
		return "starts with " + what
	}
	return "has " + what + " inside its base64"
}
