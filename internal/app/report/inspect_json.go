package report

import (
	"io"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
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
	File         string        `json:"file"`
	Line         int           `json:"line"`
	Column       int           `json:"column"`
	Object       string        `json:"object"`
	Namespace    string        `json:"namespace"`
	Path         string        `json:"path"`
	Template     string        `json:"template,omitempty"`
	Layers       []value.Layer `json:"layers"`
	Secret       bool          `json:"secret"`
	Decodes      bool          `json:"decodes"`
	Size         int           `json:"size"`
	Binary       bool          `json:"binary"`
	FinalNewline bool          `json:"finalNewline"`
	Preview      string        `json:"preview,omitempty"`
	Bundles      []jsonBundle  `json:"pem,omitempty"`
	Findings     []jsonFinding `json:"findings"`
}

// InspectionJSON writes the same for programs.
func InspectionJSON(w io.Writer, result *scan.Result, _ Options) error {
	values := make([]jsonValue, len(result.Values))
	for i := range result.Values {
		v := &result.Values[i]
		values[i] = jsonValue{
			File: v.File, Line: v.Start.Line, Column: v.Start.Column, Object: v.Object, Namespace: v.Namespace, Path: v.Path, Template: v.Template,
			Layers: v.Layers, Secret: v.Secret, Decodes: v.Decodes, Size: v.Size, Binary: v.Binary, FinalNewline: v.FinalNewline, Preview: v.Preview,
			Findings: jsonFindings(v.Findings),
		}
		for _, bundle := range v.Bundles {
			values[i].Bundles = append(values[i].Bundles, describeBundle(bundle))
		}
	}
	return writeJSON(w, struct {
		Version int         `json:"version"`
		Values  []jsonValue `json:"values"`
		Skipped []jsonSkip  `json:"skipped"`
	}{jsonVersion, values, jsonSkips(result)})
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
