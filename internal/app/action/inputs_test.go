package action

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestPathsAreOneToALine(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "a b"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	got := splitPaths("a b\r\n\n  b a  \na c\n-", dir)
	if want := []string{"a b", "b", "a", "a", "c", "./-"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// act passes inputs to a composite step by itself, so only this test sees one that env forgets.
func TestActionFilePassesEachInputWithItsDefault(t *testing.T) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Shell, Run string
				Env        map[string]string
			}
		}
	}
	content, err := os.ReadFile("../../../action.yml")
	if err == nil {
		err = yaml.Unmarshal(content, &action)
	}
	if err != nil {
		t.Fatal(err)
	}
	step := action.Runs.Steps[0]
	if step.Shell == "" || strings.Contains(step.Run, "${{") {
		t.Errorf("the step needs a shell, and no expression in its script: %+v", step)
	}
	defaults := map[string]string{}
	for name, input := range action.Inputs {
		variable := "INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		defaults[variable] = input.Default
		if step.Env[variable] != "${{ inputs."+name+" }}" {
			t.Errorf("%s is %q", variable, step.Env[variable])
		}
	}
	declared, err := ReadInputs(func(variable string) string {
		value, known := defaults[variable]
		if !known && !strings.Contains(variable, "-") {
			t.Errorf("action.yml has no input for %s", variable)
		}
		return value
	})
	if unset, _ := ReadInputs(func(string) string { return "" }); err != nil || !reflect.DeepEqual(declared, unset) {
		t.Errorf("action.yml's defaults are %+v (%v), and the program's %+v", declared, err, unset)
	}
}
