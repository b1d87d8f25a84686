package reads

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 300) }

var letters = []string{"a", "b", "c"}

// expression makes one that gives part of the values, by the ways that charts use.
func expression(t *rapid.T, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom([]string{"$.Values.a", "$.Values.b", "$.Values.c.a", "$x", "$kept.k", "$.Values.AsMap"}).Draw(t, "start")
	}
	forms := []string{
		`(E).K`, `(index E "K")`, `(get E (printf "%s" "K"))`, `(get E (lower "K"))`, `(dig "K" dict E)`, `(default E E)`, `(ternary E E true)`, `(coalesce E E)`,
		`(deepCopy E)`, `(merge dict E E)`, `(mergeOverwrite (deepCopy E) E)`, `(omit E "K")`, `(pick E "K")`, `(dict "K" E)`, `(set dict "K" E)`,
		`(first (list E E))`, `(last (append (list E) E))`, `(first (pluck "K" E E))`, `(fromYaml (toYaml E))`, `(fromJson (include "pass" (dict "v" E)))`,
		`(index (concat (list E) (list E)) 1)`, `(and E E)`,
	}
	return fill(t, rapid.SampledFrom(forms).Draw(t, "form"), depth-1)
}

func fill(t *rapid.T, form string, depth int) string {
	var out strings.Builder
	for _, r := range form {
		switch r {
		case 'E':
			out.WriteString(expression(t, rapid.IntRange(0, depth).Draw(t, "depth")))
		case 'K':
			out.WriteString(rapid.SampledFrom(letters).Draw(t, "key"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func tree(depth int, leaf string) helm.Values {
	values := helm.Values{}
	for _, letter := range letters {
		values[letter] = leaf + letter
		if depth > 1 {
			values[letter] = tree(depth-1, leaf+letter)
		}
	}
	return values
}

func TestAnUnreadValueChangesNothing(t *testing.T) {
	statements := []string{
		`{{ (E).K.K }}`, `{{ toJson (E).K }}`, `{{ $x = E }}`, `{{ with E }}{{ .K.K }}{{ end }}`, `{{ range E }}{{ .K }}{{ end }}`,
		`{{ $_ := set $kept "k" E }}`, `{{ range list 1 2 }}{{ $x.K }}{{ $x = E }}{{ end }}`, `{{ $_ := merge $kept (dict "k" E) }}`,
		`{{ $_ := set $.Values.c "K" E }}`, `{{ tpl "{{ .v.K }}" (dict "v" E) }}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		source := `{{ define "pass" }}{{ toJson .v.a }}{{ end }}{{ $x := .Values.c }}{{ $kept := dict "k" .Values.b }}`
		for range 3 {
			source += fill(t, rapid.SampledFrom(statements).Draw(t, "statement"), 2)
		}
		chart, err := helm.Load(helm.Files{helm.MetadataFile: testkit.ChartMetadata, "templates/a.yaml": source})
		if err != nil {
			t.Fatal(err)
		}
		top, err := Of(chart, nil)
		if err != nil {
			t.Fatal(err)
		}
		values := tree(4, "")
		rendered := chart.RenderAll(values)[0].Text
		// Each leaf spells its own key, and no function here hides that.
		var check func(key Key, path string)
		check = func(key Key, path string) {
			for _, letter := range letters {
				switch below := key.Below(letter); {
				case key.IsWhole() || len(path) == 4:
				case below != nil:
					check(below, path+letter)
				case strings.Contains(chart.RenderAll(helm.With(values, strings.Split(path+letter, ""), tree(3-len(path), "unread")))[0].Text, "unread"):
					t.Fatalf("%s prints %s: %s", source, path+letter, rendered)
				}
			}
		}
		check(top, "")
	})
}

func TestAChartPastTheLimitIsRefused(t *testing.T) {
	var helpers strings.Builder
	for i := range 12 {
		fmt.Fprintf(&helpers, `{{ define "%d" }}`, i)
		for _, key := range strings.Fields("a b c d e f") {
			fmt.Fprintf(&helpers, `{{ include "%d" .%s }}`, i+1, key)
		}
		helpers.WriteString("{{ end }}")
	}
	chart, err := helm.Load(helm.Files{helm.MetadataFile: testkit.ChartMetadata, "templates/a.yaml": helpers.String() + `{{ include "0" .Values }}`})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Of(chart, nil); !errors.Is(err, ErrLimit) {
		t.Error(err)
	}
}
