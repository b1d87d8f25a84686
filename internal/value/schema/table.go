package schema

import (
	_ "embed"
	"sort"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// `make schemas` writes both tables. Package openapi describes their notation.
var (
	//go:embed kubernetes.txt
	kubernetesText string
	//go:embed crds.txt
	crdsText string

	kubernetes  = &table{text: kubernetesText}
	popularCRDs = &table{text: crdsText}
)

const (
	kindSeparator = "@"
	// objectMeta is the one row of Kubernetes that other tables refer to.
	objectMeta = "meta.v1.ObjectMeta"
)

// table has a sorted row for each type of mapping. A row is found by bisection and read on first use,
// so that a run pays only for the types that it meets.
type table struct {
	text   string
	shapes sync.Map // by their notation
	// objects remembers the kinds that it lacks too.
	objects sync.Map
}

type definition struct {
	name      string // of a row
	builtin   bool
	types     Types
	item      Shape
	merges    bool
	mergeKeys []string
	row       func() *row // of a mapping
}

type row struct {
	fields   map[string]Shape
	names    []string // of the fields, in order
	required []string
	// open says that the mapping keeps other keys too, which have the shape others.
	open   bool
	others Shape
}

var scalars = map[string]Shape{
	"any":           {},
	"string":        {&definition{types: Strings}},
	"integer":       {&definition{types: Integers}},
	"number":        {&definition{types: Integers | Fractions}},
	"boolean":       {&definition{types: Booleans}},
	"int-or-string": {&definition{types: Integers | Strings}},
	"quantity":      {&definition{types: Integers | Fractions | Strings}},
}

// from is the text from the first row that does not sort before a prefix.
func (t *table) from(prefix string) string {
	at := sort.Search(len(t.text), func(i int) bool { return t.text[strings.LastIndexByte(t.text[:i], '\n')+1:] >= prefix })
	return t.text[at:]
}

// find gives a row without its name.
func (t *table) find(name string) (fields string, found bool) {
	rest, found := strings.CutPrefix(t.from(name+" "), name+" ")
	if !found {
		return "", false
	}
	return rest[:text.LineEnd(rest, 0)], true
}

func (t *table) object(apiVersion, kind string) Shape {
	name := kind + kindSeparator + apiVersion
	if shape, isKnown := t.objects.Load(name); isKnown {
		return shape.(Shape)
	}
	var shape Shape
	if _, found := t.find(name); found && !strings.Contains(name, " ") {
		shape = t.shape(name)
	}
	t.objects.Store(name, shape)
	return shape
}

// versions are the apiVersions in which the table has a kind.
func (t *table) versions(kind string) []string {
	var versions []string
	for line := range strings.Lines(t.from(kind + kindSeparator)) {
		rest, isOfKind := strings.CutPrefix(line, kind+kindSeparator)
		if !isOfKind {
			break
		}
		version, _, _ := strings.Cut(rest, " ")
		versions = append(versions, version)
	}
	return versions
}

func (t *table) shape(notation string) Shape {
	if scalar, is := scalars[notation]; is {
		return scalar
	}
	if notation == objectMeta && t != kubernetes {
		return kubernetes.shape(notation)
	}
	shape, found := t.shapes.Load(notation)
	if !found {
		shape, _ = t.shapes.LoadOrStore(notation, Shape{t.define(notation)})
	}
	return shape.(Shape)
}

func (t *table) define(notation string) *definition {
	if values, isMap := strings.CutPrefix(notation, "{}"); isMap {
		r := &row{open: true, others: t.shape(values)}
		return &definition{types: Mappings, row: func() *row { return r }}
	}
	if list, isList := strings.CutPrefix(notation, "["); isList {
		keys, item, _ := strings.Cut(list, "]")
		d := &definition{types: Lists, item: t.shape(item), merges: keys != ""}
		if d.merges && keys != "." {
			d.mergeKeys = strings.Split(keys, ",")
		}
		return d
	}
	return &definition{name: notation, builtin: t == kubernetes, types: Mappings, row: sync.OnceValue(func() *row { return t.read(notation) })}
}

func (t *table) read(name string) *row {
	fields, _ := t.find(name)
	r := &row{fields: map[string]Shape{}}
	for field := range strings.FieldsSeq(fields) {
		key, notation, _ := strings.Cut(field, "=")
		key, isRequired := strings.CutSuffix(key, "!")
		if isRequired {
			r.required = append(r.required, key)
		}
		if key == "*" {
			r.open, r.others = true, t.shape(notation)
		} else {
			r.fields[key], r.names = t.shape(notation), append(r.names, key)
		}
	}
	return r
}
