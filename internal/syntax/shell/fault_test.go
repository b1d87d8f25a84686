package shell

import "testing"

func TestAFaultIsNamedWithoutTheScriptsWords(t *testing.T) {
	for script, want := range map[string]string{
		"cat <<HUSH\na\n  HUSH\n": "a here-document that never ends",
		"echo 'hush":              "a quote that is never closed",
		"a=$(hush":                "a $( that is never closed",
		"if hush; then a":         "no fi to end its if",
		"for hush in a b; a":      "no do after its for",
		"hush &&":                 "no command after &&",
		"hush; done":              "a stray done",
		"echo hush (a)":           "a ( that needs quotes",
		"{ a; } hush":             "a command with no ; or line break before it",
	} {
		if fault := FindFault(script); fault == nil || fault.What != want {
			t.Errorf("%q has %+v, want %s", script, fault, want)
		}
	}
}

func TestWhatMayYetParseHasNoFault(t *testing.T) {
	for _, script := range []string{
		"a=$(cat <<END\na\nEND)",
		"echo $((cd a; ls) | wc)",
		"echo $$(date) $${A}",
		"curl <kiln host>",
		"if a; then\n{{ .commands }}\n{{ .end }}",
		"a {{ if .b }}'{{ else }}\"{{ end }}",
		"exec tclsh \"$0\"\nputs {it's",
		"sed 1,2d \"$0\" | tar x\nexit\n)(",
	} {
		if fault := FindFault(script); fault != nil {
			t.Errorf("%q has %s", script, fault.What)
		}
	}
}
