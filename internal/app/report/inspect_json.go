package report

import (
	"io"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

type jsonBlock struct {
	Type        string    `json:"type"`
	Subject     string    `json:"subject,omitempty"`
	Issuer      string    `json:"issuer,omitempty"`
	Expires     time.Time `json:"expires,omitzero"`
	Starts      time.Time `json:"starts,omitzero"`
	Expired     *bool     `json:"expired,omitempty"`
	Names       []string  `json:"names,omitempty"`
	Fingerprint string    `json:"sha256,omitempty"`
}

type jsonChain struct {
	Complete     bool   `json:"complete"`
	HasAuthority bool   `json:"hasAuthority"`
	Last         string `json:"last"`
	Missing      string `json:"missingIssuer,omitempty"`
	Expired      string `json:"expiredIssuer,omitempty"`
}

type jsonBundle struct {
	Certificates int         `json:"certificates"`
	Readable     int         `json:"readableByGo"`
	Blocks       []jsonBlock `json:"blocks"`
	Chain        *jsonChain  `json:"chain,omitempty"`
	KeyMatches   *bool       `json:"keyMatches,omitempty"`
}

type jsonValue struct {
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Column    int           `json:"column"`
	Object    string        `json:"object"`
	Namespace string        `json:"namespace"`
	Path      string        `json:"path"`
	Template  string        `json:"template,omitempty"`
	Layers    []value.Layer `json:"layers"`
	jsonReceipt
	Bundles  []jsonBundle  `json:"pem,omitempty"`
	Findings []jsonFinding `json:"findings"`
	Builds   []jsonOutcome `json:"builds,omitempty"`
	Replaced bool          `json:"replaced,omitempty"`
}

type jsonReceipt struct {
	Secret       bool   `json:"secret"`
	Label        int    `json:"secretLabel,omitempty"`
	Unknown      string `json:"unknown,omitempty"`
	Decodes      bool   `json:"decodes"`
	Size         int    `json:"size"`
	Binary       bool   `json:"binary"`
	FinalNewline bool   `json:"finalNewline"`
	Preview      string `json:"preview,omitempty"`
}

type jsonOutcome struct {
	Units []jsonUnit `json:"units"`
	jsonTrace
}

type jsonTrace struct {
	Name string `json:"name"`
	jsonReceipt
	Chain []jsonStep `json:"chain"`
}

type jsonLine struct {
	File   string `json:"file"`
	Number int    `json:"line"`
}

type jsonStep struct {
	jsonLine
	Role     inspect.Role `json:"role"`
	Detail   string       `json:"detail,omitempty"`
	Depth    int          `json:"depth"`
	Replaced bool         `json:"replaced"`
	Preview  string       `json:"preview,omitempty"`
}

type jsonUnit struct {
	Name string `json:"name"`
	jsonLine
	Top string `json:"from,omitempty"`
}

type jsonContainer struct {
	jsonLine
	Object    string      `json:"object"`
	Namespace string      `json:"namespace"`
	Name      string      `json:"container"`
	IsRelease bool        `json:"unrendered,omitempty"`
	Units     []jsonUnit  `json:"units"`
	Env       []jsonTrace `json:"env"`
	Files     []jsonTrace `json:"files"`
	Gaps      []string    `json:"gaps,omitempty"`
}

// InspectionJSON writes the same for programs.
func InspectionJSON(w io.Writer, result *scan.Result, _ Options) error {
	return writeJSON(w, struct {
		Version    int             `json:"version"`
		Values     []jsonValue     `json:"values"`
		Containers []jsonContainer `json:"containers"`
		Skipped    []jsonSkip      `json:"skipped"`
	}{jsonVersion, each(result.Inspected.Rows, describeRow), each(result.Inspected.Containers, describeContainer), jsonSkips(result)})
}

// each is never nil, so that JSON has an array.
func each[T, J any](items []T, describe func(T) J) []J {
	described := make([]J, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}

func describeRow(v inspect.Row) jsonValue {
	return jsonValue{
		File: v.File, Line: v.Start.Line, Column: v.Start.Column, Object: v.Object, Namespace: v.Namespace, Path: v.Path, Template: v.Template,
		Replaced: v.Replaced, Layers: v.Layers, jsonReceipt: describeReceipt(v.Receipt), Bundles: each(v.Bundles, describeBundle), Findings: jsonFindings(v.Findings),
		Builds: each(v.Builds, func(o inspect.Outcome) jsonOutcome {
			return jsonOutcome{each(o.Units, describeUnit), describeValue(o.Value)}
		}),
	}
}

func describeReceipt(r engine.Receipt) jsonReceipt {
	return jsonReceipt{r.Secret, r.Label, r.Unknown, r.Decodes, r.Size, r.Binary, r.FinalNewline, r.Preview}
}

func describeContainer(c inspect.Container) jsonContainer {
	return jsonContainer{
		jsonLine: jsonLine(c.Line), Object: c.Object, Namespace: c.Namespace, Name: c.Name, IsRelease: c.IsRelease,
		Units: each(c.Units, describeUnit), Env: each(c.Env, describeValue), Files: each(c.Files, describeValue), Gaps: c.Gaps,
	}
}

func describeUnit(u inspect.Unit) jsonUnit { return jsonUnit{u.Name, jsonLine(u.Line), u.Top} }

func describeValue(v inspect.Value) jsonTrace {
	return jsonTrace{v.Name, describeReceipt(v.Receipt), each(v.Chain, func(s inspect.Step) jsonStep {
		return jsonStep{jsonLine(s.Line), s.Role, s.Detail, s.Depth, s.Replaced, s.Preview}
	})}
}

func describeBundle(bundle engine.Bundle) jsonBundle {
	described := jsonBundle{Certificates: bundle.Certificates, Readable: bundle.Readable, Chain: (*jsonChain)(bundle.Chain), KeyMatches: bundle.KeyMatches}
	for _, b := range bundle.Blocks {
		block := jsonBlock{Type: b.Label, Subject: b.Subject, Issuer: b.Issuer, Expires: b.Expires.UTC(), Starts: b.Starts.UTC(), Names: b.Names, Fingerprint: b.Fingerprint}
		if !b.Expires.IsZero() {
			block.Expired = &b.Expired
		}
		described.Blocks = append(described.Blocks, block)
	}
	return described
}
