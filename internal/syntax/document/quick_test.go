package document

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// agrees reports whether the quick reader took a text, and fails if the library reads that otherwise.
func agrees(t interface{ Fatalf(string, ...any) }, source string, format Format) bool {
	if checkCharacters(source) != nil {
		return false
	}
	quick := readQuickly(source, format, nil)
	if quick == nil {
		return false
	}
	full, err := parseYAML(source, format, nil)
	if err != nil || !reflect.DeepEqual(quick, full) {
		t.Fatalf("the two read %q differently (%v)", source, err)
	}
	return true
}

var usualYAML = []string{
	"a: b\n  - c\n\n  d # e\nf:\n- 1\n 2\n", "a: 'b: \n  c''\n\n  d'\ne: \"f\\n\n g\n \"\n",
	"", "# c\n", "a: b", "a:\n", "a: b # c\n\n  # d\ne: 'f''g'\n", "a:\n- b\n-\n- c: d\n  e: 1.0\n-   f: on\n    g:\n    - ~\nh: \"i\\n\"\n",
	"a: |\n  b\n\n    c\n     \n\nd: |- # e\n  f", "a: [b, \"c\", {d: e, f: []}]\ng: {}\n", "- --a=b\n- http://c:80/d#e\n- é: -1\n- \"f\": g\n",
	"a: &a b\nc: *a # d\ne: &f\n  g: &h [i]\nj:\n  <<: *f\n  k: &a |\n    l\n", "- &a\n  b: &c 1\n- *a\n- d: &e\n  - *c\n",
}

func TestTheQuickReaderTakesUsualYAML(t *testing.T) {
	for _, source := range usualYAML {
		if !agrees(t, source, YAML) || !agrees(t, source, Embedded) {
			t.Errorf("it declines %q", source)
		}
	}
}

func TestTheQuickReaderAgreesOnGeneratedText(t *testing.T) {
	pieces := strings.Split("a,b c,1,null,yes,-,- ,- ,: ,: ,:,:\n,\n,\n,\n ,\n  ,\n  ,\n    , ,  ,#, #,|,|-,|\n  ,>,',\",\\,[,],{,},?,&a,&a ,*a,!,%,\t,---,...,<<,é", ",")
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			source := rapid.SampledFrom(usualYAML).Draw(t, "start")
			at := rapid.IntRange(0, len(source)).Draw(t, "at")
			added := rapid.SliceOfN(rapid.SampledFrom(append(pieces, ",", ", ")), 1, 6).Draw(t, "added")
			agrees(t, source[:at]+strings.Join(added, "")+source[at:], Format(at%2))
		}
	})
}

// TestTheQuickReaderOnAFolder is for real repositories too: MANIFEST_GUARD_CORPUS=FOLDER go test ./internal/syntax/document -run Folder -v
func TestTheQuickReaderOnAFolder(t *testing.T) {
	taken, all := 0, 0
	err := filepath.WalkDir(cmp.Or(os.Getenv("MANIFEST_GUARD_CORPUS"), "../../../testdata"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".yaml" {
			return err
		}
		content, err := os.ReadFile(path)
		for _, span := range Split(string(content)) {
			all++
			if agrees(t, span.Of(string(content)), YAML) {
				taken++
			}
		}
		return err
	})
	t.Logf("it takes %d of %d documents", taken, all)
	if err != nil || taken == 0 {
		t.Error(taken, err)
	}
}

func FuzzQuickReader(f *testing.F) {
	for _, source := range usualYAML {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		agrees(t, source, YAML)
		agrees(t, source, Embedded)
	})
}
