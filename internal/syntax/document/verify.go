package document

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

var (
	errChanged    = errors.New("the repaired text does not read back as intended")
	errUnreadable = errors.New("the Kubernetes parser cannot read this document")
)

// Verify checks that edited is this document with the intended values in the given scalars and
// nothing else changed, both for this package and for the parser that Kubernetes reads with.
func (d *Document) Verify(edited string, intended map[*Node]Intent) error {
	if err := d.Verifiable(); err != nil {
		return err
	}
	after, syntaxErr := parse(edited, d.Format, parseYAML)
	if syntaxErr != nil || !sameNodes(d.Roots, after.Roots, intended) {
		return errChanged
	}
	if d.Format == Raw || d.Format == Env {
		return nil
	}
	due := differencesOf(intended)
	now, err := after.asKubernetes()
	if err != nil || !due.explain(d.decoded.value, now) || len(due.values) > 0 {
		return errChanged
	}
	return nil
}

// decoded is what asKubernetes gave.
type decoded struct {
	value any
	err   error
}

// Verifiable says why no edit at all would pass Verify, or is nil.
func (d *Document) Verifiable() error {
	if d.Format == Raw || d.Format == Env {
		return nil
	}
	if d.decoded == nil {
		d.decoded = &decoded{}
		d.decoded.value, d.decoded.err = d.asKubernetes()
	}
	if d.decoded.err != nil {
		return errUnreadable
	}
	return nil
}

func sameNodes(before, after []*Node, intended map[*Node]Intent) bool {
	return slices.EqualFunc(before, after, func(was, now *Node) bool {
		want, changed := intended[was]
		if !changed {
			want.Value = was.Value
		}
		return was.Kind == now.Kind && now.Type == want.typeOf(was) && was.Anchored == now.Anchored &&
			now.Value == want.Value && sameNodes(was.Children, now.Children, intended)
	})
}

// asKubernetes decodes the document as kubectl would, but with its aliases cut, so that none is
// expanded. The result is untyped because that is what the library's JSON is.
func (d *Document) asKubernetes() (any, error) {
	data := []byte(d.Source)
	if d.Format.IsYAML() {
		var err error
		data, err = kubeyaml.YAMLToJSON([]byte(terminated(text.Apply(d.Source, d.aliasCuts()), d.Format)))
		if err != nil {
			return nil, err
		}
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	var values []any
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func (d *Document) aliasCuts() []text.Edit {
	cuts := make([]text.Edit, len(d.aliases))
	for i, alias := range d.aliases {
		// A merge needs a mapping, and a key needs a string.
		cuts[i] = text.Edit{Span: alias.Span, Text: "{}"}
		if alias.target.Kind == Scalar {
			cuts[i].Text = `"` + alias.Span.Of(d.Source) + `"`
		}
	}
	return cuts
}

// differences are those that some edits are meant to make to the decoded JSON.
type differences struct {
	values map[leaf]int
	keys   map[string]string // the new for the old
}

type leaf struct {
	text   string
	isBare bool
}

func differencesOf(intended map[*Node]Intent) differences {
	due := differences{values: map[leaf]int{}, keys: map[string]string{}}
	for n, to := range intended {
		switch {
		case to.IsKey:
			due.keys[n.AsKey()] = to.Value
		case to.Spelling == Bare && n.Type == Boolean: // yes was true already
		case to.Spelling == Bare && n.Type == String:
			due.values[leaf{to.Value, true}]++
		case to.Spelling == Bare:
			due.values[leaf{(&Node{Type: Number, Value: to.Value}).Printed(), true}]++
		case to.Value != n.Value || to.typeOf(n) != n.Type:
			due.values[leaf{text: to.Value}]++
		}
	}
	return due
}

// explain compares two decoded JSON values, and crosses each difference off.
func (due differences) explain(was, now any) bool {
	switch now := now.(type) {
	case []any:
		items, ok := was.([]any)
		return ok && slices.EqualFunc(items, now, due.explain)
	case map[string]any:
		entries, ok := was.(map[string]any)
		for key, value := range entries {
			other, present := now[key]
			if renamed, is := due.keys[key]; is && !present {
				other, present = now[renamed]
			}
			if !present || !due.explain(value, other) {
				return false
			}
		}
		return ok && len(entries) == len(now)
	case string:
		return was == now || due.cross(leaf{text: now})
	case json.Number:
		return was == now || due.cross(leaf{now.String(), true})
	case bool:
		return was == now || due.cross(leaf{strconv.FormatBool(now), true})
	}
	return was == now
}

func (due differences) cross(l leaf) bool {
	due.values[l]--
	left := due.values[l]
	if left == 0 {
		delete(due.values, l)
	}
	return left >= 0
}
