package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Report holds no secret, unless the request asked to show them.
type Report struct {
	Rows       []Row
	Containers []Container
	// MoreUnits counts those that were left out to answer a cursor in time.
	MoreUnits int
}

// Row is a value of a file, or an entry that a chart prints.
type Row struct {
	engine.Inspection
	// Builds is empty if every unit deploys it as it is written.
	Builds []Outcome
	// Replaced says that no unit deploys it, and Differs that the receipt is not that of each build.
	Replaced, Differs bool

	// path is that of its file in the snapshot.
	path string
}

// Outcome is what some units make of a row.
type Outcome struct {
	Units []Unit
	Value
}

// Container is what some units give one container.
type Container struct {
	Line
	// IsRelease says that it stands for a release whose chart is not at hand. Env is then what the chart is given.
	IsRelease               bool
	Units                   []Unit
	Object, Namespace, Name string
	Env, Files              []Value
	// Gaps say why it may get more, or something else.
	Gaps []string
}

// Unit is one that is built. Top is the unit or the file that its cluster starts at, if that is another.
type Unit struct {
	Line
	Name, Top string
}

// Line is a place as reports name it.
type Line struct {
	File   string
	Number int
}

// Value is a variable, a mounted file or an entry.
type Value struct {
	Name string
	engine.Receipt
	// Chain leads from the consumer to the source, and then through what was replaced.
	Chain []Step
}

// Step is a line that has a part in a value.
type Step struct {
	Line
	Role Role
	// Detail names the object or the variable.
	Detail string
	// Depth is one more for what went into a step above.
	Depth int
	// Replaced says that a later step has taken its place.
	Replaced bool
	// Preview is empty if the text is masked or not known.
	Preview string

	at deploy.Place
	// holdsSecret says that its text is all of a value that is secret.
	holdsSecret bool
}

// Role is what a line does for a value.
type Role string

// The roles.
const (
	Manifest    Role = "manifest"
	Patch       Role = "patch"
	Generator   Role = "generator"
	Replacement Role = "replacement"
	Template    Role = "template"
	Values      Role = "values"
	Key         Role = "key"
	ReleaseName Role = "release"
	File        Role = "file"
	Variable    Role = "variable"
	Expansion   Role = "expands"
	Reference   Role = "reads"
	Controller  Role = "controller"
	Candidate   Role = "candidate"
)

// Query narrows a report. The zero value takes all.
type Query struct {
	Object, Key *regexp.Regexp
	// Cursor takes only the values that one place has a part in.
	Cursor *Cursor
}

// Cursor is an offset in a file.
type Cursor struct {
	Path   string
	Offset int
}

func (c *Cursor) isIn(at deploy.Place) bool {
	return at.Path == c.Path && at.Span.Start <= c.Offset && c.Offset <= at.Span.End
}

// IsNarrow reports whether it asks for some values only.
func (q Query) IsNarrow() bool { return q != Query{} }

// takesObject takes KIND/NAME in each of its spellings.
func (q Query) takesObject(spellings ...string) bool {
	return q.Object == nil || slices.ContainsFunc(spellings, func(object string) bool {
		_, name, _ := strings.Cut(object, "/")
		return q.Object.MatchString(object) || q.Object.MatchString(name)
	})
}

func (q Query) takesKey(spellings ...string) bool {
	return q.Key == nil || slices.ContainsFunc(spellings, q.Key.MatchString)
}

func (q Query) takesRow(row *Row) bool {
	return q.takesObject(row.Object) && (q.Key == nil || row.IsUnder(q.Key))
}

// Add takes in the report of another root, but for the files that have been reported.
func (r *Report) Add(other Report, reported repo.Paths) {
	r.Rows = append(r.Rows, slices.DeleteFunc(other.Rows, func(row Row) bool { return reported[row.File] })...)
	r.Containers = append(r.Containers, other.Containers...)
}

// Finish sorts and narrows the report, and labels its secrets. A certificate is first held to its key, which the query may leave out.
func (r *Report) Finish(q Query, now time.Time) {
	slices.SortStableFunc(r.Rows, func(a, b Row) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Start.Line, b.Start.Line))
	})
	slices.SortStableFunc(r.Containers, func(a, b Container) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Number, b.Number))
	})
	inspections := make([]*engine.Inspection, len(r.Rows))
	for i := range r.Rows {
		inspections[i] = &r.Rows[i].Inspection
	}
	engine.Relate(inspections, now)
	r.Rows = slices.DeleteFunc(r.Rows, func(row Row) bool { return !q.takesRow(&row) })
	if q.Cursor != nil {
		r.keepInnermost(q.Cursor.Offset)
	}
	engine.LabelSecrets(r.Receipts())
}

// keepInnermost leaves one of the cursor's own rows. Those that a chart prints have no reach, and have been picked.
func (r *Report) keepInnermost(offset int) {
	var innermost, printed []Row
	for _, row := range r.Rows {
		switch reach := row.Reach; {
		case reach == text.Span{} && row.Builds != nil:
			printed = append(printed, row)
		case reach.Start <= offset && offset <= reach.End && (innermost == nil || reach.Len() < innermost[0].Reach.Len()):
			innermost = []Row{row}
		}
	}
	r.Rows = slices.Concat(innermost, printed)
}

// Receipts are in the order in which they are printed.
func (r *Report) Receipts() (all []*engine.Receipt) {
	for i := range r.Rows {
		all = append(all, &r.Rows[i].Receipt)
		for j := range r.Rows[i].Builds {
			all = append(all, &r.Rows[i].Builds[j].Receipt)
		}
	}
	for _, v := range r.valuesOfContainers() {
		all = append(all, &v.Receipt)
	}
	return all
}

func (r *Report) valuesOfContainers() (all []*Value) {
	for _, c := range r.Containers {
		for _, values := range [][]Value{c.Env, c.Files} {
			for i := range values {
				all = append(all, &values[i])
			}
		}
	}
	return all
}

// values are all that have a chain.
func (r *Report) values() []*Value {
	all := r.valuesOfContainers()
	for _, row := range r.Rows {
		for i := range row.Builds {
			all = append(all, &row.Builds[i].Value)
		}
	}
	return all
}

// Count is that of all values.
func (r *Report) Count() int { return len(r.Rows) + len(r.valuesOfContainers()) }
