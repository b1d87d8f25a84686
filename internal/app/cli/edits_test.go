package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
)

// runOn gives what the program prints for a stream.
func runOn(stream string, args ...string) string {
	var out, messages strings.Builder
	Main(append(args, "--stdin-filename", "m.yaml", "-"), strings.NewReader(stream), &out, &messages)
	return out.String()
}

func reportOn[T any](t *testing.T, stream, format string) (report T) {
	t.Helper()
	printed := runOn(stream, "--format", format)
	if err := json.Unmarshal([]byte(printed), &report); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(printed, "stoneware") || strings.Contains(printed, "c3RvbmV3") {
		t.Errorf("the %s report has the password:\n%s", format, printed)
	}
	return report
}

// region counts columns in characters.
type region struct{ StartLine, StartColumn, EndLine, EndColumn int }

func (r region) replace(source, with string) string {
	lines := strings.SplitAfter(source, "\n")
	before := strings.Join(lines[:r.StartLine-1], "") + string([]rune(lines[r.StartLine-1])[:r.StartColumn-1])
	return before + with + string([]rune(lines[r.EndLine-1])[r.EndColumn-1:]) + strings.Join(lines[r.EndLine:], "")
}

func fixedByJSON(t *testing.T, source string) string {
	type edit struct {
		Line, Column, EndLine, EndColumn, Offset, Length int
		Text                                             string
	}
	edits := reportOn[struct{ Findings []struct{ Edits []edit } }](t, source, "json").Findings[0].Edits
	for i := len(edits) - 1; i >= 0; i-- {
		e := edits[i]
		byPosition := region{e.Line, e.Column, e.EndLine, e.EndColumn}.replace(source, e.Text)
		source = source[:e.Offset] + e.Text + source[e.Offset+e.Length:]
		if byPosition != source {
			t.Errorf("the position and the offset differ: %+v", e)
		}
	}
	return source
}

func fixedBySARIF(t *testing.T, source string) string {
	type replacement struct {
		DeletedRegion   region
		InsertedContent struct{ Text string }
	}
	type fix struct {
		ArtifactChanges []struct{ Replacements []replacement }
	}
	type run struct{ Results []struct{ Fixes []fix } }
	for _, f := range reportOn[struct{ Runs []run }](t, source, "sarif").Runs[0].Results[0].Fixes {
		replacements := f.ArtifactChanges[0].Replacements
		for i := len(replacements) - 1; i >= 0; i-- {
			source = replacements[i].DeletedRegion.replace(source, replacements[i].InsertedContent.Text)
		}
	}
	return source
}

func fixedByRDJSON(t *testing.T, source string) string {
	type suggestion struct {
		Range struct{ Start, End struct{ Line int } }
		Text  string
	}
	for _, s := range reportOn[struct {
		Diagnostics []struct{ Suggestions []suggestion }
	}](t, source, "rdjson").Diagnostics[0].Suggestions {
		lines := strings.SplitAfter(source, "\n")
		source = strings.Join(lines[:s.Range.Start.Line-1], "") + s.Text + "\n" + strings.Join(lines[s.Range.End.Line:], "")
	}
	return source
}

func TestTheEditsOfReportsDoWhatFixDoes(t *testing.T) {
	const configMap, secret = "apiVersion: v1\nkind: ConfigMap\ndata:", "apiVersion: v1\nkind: Secret\ndata:"
	for name, c := range map[string]struct {
		source string
		// A review takes only whole lines with no mask.
		hasEdits, hasLines bool
	}{
		"a number":                   {configMap + "\n  port: 8080\n", true, true},
		"after wide characters":      {"apiVersion: v1\nkind: Service\nmetadata:\n  labels: {窯😀: '', port: 8080}\n", true, true},
		"in a string":                {configMap + "\n  a.yaml: |\n    apiVersion: v1\n    kind: ConfigMap\n    data: {debug: true}\n", true, true},
		"CRLF":                       {strings.ReplaceAll(configMap+"\n  port: 8080\n", "\n", "\r\n"), true, false},
		"no last newline":            {configMap + "\n  port: 8080", true, false},
		"white space in a secret":    {secret + "\n  password: c3RvbmV3\n    YXJl\n", true, false},
		"a secret on the line":       {configMap + " {password: stoneware, port: 8080}\n", true, false},
		"a secret that is cut":       {secret + "\n  password: c3RvbmV3YXJlCg==\n", true, false},
		"a secret that is rewritten": {secret + "\n  password: " + b64.Encode("\u200bstone\u200bware\n") + "\n", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			fixed := runOn(c.source, "--fix", "--unsafe-fixes")
			want := map[bool]string{true: fixed, false: c.source}
			if fixed == c.source {
				t.Fatal("nothing is fixed")
			}
			if got := fixedByJSON(t, c.source); got != want[c.hasEdits] {
				t.Errorf("JSON gives %q", got)
			}
			if got := fixedBySARIF(t, c.source); got != want[c.hasEdits] {
				t.Errorf("SARIF gives %q", got)
			}
			if got := fixedByRDJSON(t, c.source); got != want[c.hasLines] {
				t.Errorf("rdjson gives %q", got)
			}
		})
	}
}
