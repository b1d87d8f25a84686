package helm

import (
	"maps"
	"reflect"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

const settingsTemplate = `kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
data:
  color: {{ .Values.color }}
  {{- range $name, $value := .Values.more }}
  {{ $name }}: {{ $value | b64enc }}
  {{- end }}
`

func repositoryOf(more Files) *deploy.Repository {
	files := Files{"c/Chart.yaml": plainChart, "c/values.yaml": "color: red\n", "c/templates/main.yaml": settingsTemplate}
	maps.Copy(files, more)
	return deploy.Open(repo.Texts(files), &deploy.Cache{})
}

func inline(source string) *document.Node {
	return deploy.Embedded(document.NewString(source, nil)).Roots[0]
}

func TestRenderLeadsToTheTemplate(t *testing.T) {
	r := repositoryOf(Files{"prod.yaml": "color: green\n"})
	layers := []deploy.Values{{File: "prod.yaml"}, {File: "gone.yaml", Optional: true}, {Inline: inline("color: blue")}}
	out := Render(r, deploy.Release{Chart: "c", Name: "shop", Namespace: "web", Values: layers})
	if out.Partial || len(out.Objects) != 1 {
		t.Fatalf("%+v", out)
	}
	o := out.Objects[0]
	color := o.Root.At("data", "color")
	at := deploy.At(color)
	if o.Name() != "shop" || o.Namespace() != "web" || color.Text() != "blue" || at.Span.Of(r.Text(at.Path)) != "{{ .Values.color }}" {
		t.Errorf("%s in %s has %s from %v", o, o.Namespace(), color.Text(), at)
	}
}

func TestEncryptedValuesAreInGaps(t *testing.T) {
	const secret = "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"
	r := repositoryOf(Files{"secrets.yaml": "more: {token: '" + secret + "', open: a}\nsops: {mac: x}\n"})
	out := Render(r, deploy.Release{Chart: "c", Values: deploy.ValuesFiles("secrets.yaml")})
	data := out.Objects[0].Root.Get("data")
	if !out.Partial || !data.Get("token").Templated || data.Get("open").Text() != "YQ==" || data.Get("color").Text() != "red" {
		t.Errorf("%v", data.Data())
	}
}

func TestOnlyAnInstalledReleaseFailsOnAMissingFile(t *testing.T) {
	for _, isInstalled := range []bool{true, false} {
		out := Render(repositoryOf(nil), deploy.Release{Chart: "c", Values: deploy.ValuesFiles("gone.yaml"), Installed: isInstalled})
		if !out.Partial || (len(out.Faults) == 1) != isInstalled {
			t.Errorf("installed %t: %+v", isInstalled, out)
		}
	}
}

func TestSet(t *testing.T) {
	layers := Layers{
		{Root: inline("env: [{name: a, value: b}]")},
		{Set: "env[0].value", Root: document.NewPlain("12", nil)},
		{Set: "env[2]", Root: document.NewString("12", nil)},
		{Set: `notes.a\.b`, Root: document.NewPlain("1.10", nil)},
		{Set: "on", Root: document.NewPlain("yes", nil)},
	}
	want := Values{"env": []datum{Values{"name": "a", "value": int64(12)}, nil, "12"}, "notes": Values{"a.b": "1.10"}, "on": "yes"}
	if got, err := layers.Values(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v, %v", got, err)
	}
	for _, key := range []string{"a..b", "a[x]", "a[99999]", "[0]"} {
		if _, err := ParseSetKey(key); err == nil {
			t.Errorf("%s is taken", key)
		}
	}
}
