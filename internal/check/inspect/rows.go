package inspect

import (
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// rows are the values as their files spell them. The builds only read them.
type rows struct {
	all []Row
	// byStart has the indexes of those at each offset of each file.
	byStart map[string]map[int][]int
}

func newRows(request *Request, written map[string][]engine.Inspection) *rows {
	r := &rows{byStart: map[string]map[int][]int{}}
	for _, path := range slices.Sorted(maps.Keys(written)) {
		for _, v := range written[path] {
			if r.byStart[path] == nil {
				r.byStart[path] = map[int][]int{}
			}
			r.byStart[path][v.Span.Start] = append(r.byStart[path][v.Span.Start], len(r.all))
			r.all = append(r.all, Row{Inspection: v.In(request.ReportName(path)), path: path})
		}
	}
	return r
}

// landing is what one build makes of a row.
type landing struct {
	// row is an index, unless the build has printed a row of its own.
	row     int
	printed *Row
	Outcome
	isReplaced bool
}

// landings finds the rows in the build's objects, and makes one of each entry that a chart prints.
func (u *unit) landings(r *rows) (found []landing) {
	hasRows := func(part deploy.Part) bool { return r.byStart[deploy.At(part.Root).Path] != nil }
	for _, o := range u.objects() {
		isPrinted := len(u.charts) > 0 && (o.Is("", "Secret") || o.Is("", "ConfigMap")) && u.takesObject(nameOf(o)) && u.selects(o)
		if !isPrinted && !slices.ContainsFunc(o.Parts, hasRows) {
			continue
		}
		for _, f := range u.read(o.Root).Fields {
			if f.Value == nil || (f.Node.IsAbsent() && !f.Node.IsRewritten()) {
				continue
			}
			own := u.landingsOf(o, f, r)
			isEntry := f.Parent != nil && f.Parent.HasEntries()
			if own == nil && isPrinted && isEntry && f.Node.Origin != nil {
				own = u.printed(o, f)
			}
			found = append(found, own...)
		}
	}
	return found
}

func (u *unit) landingsOf(o *deploy.Object, f *value.Field, r *rows) (found []landing) {
	top := deploy.At(f.Node)
	var outcome *Outcome
	for n := f.Node; n != nil && n.Origin != nil; n = n.Origin.Replaces {
		at := deploy.At(n)
		for _, i := range r.byStart[at.Path][at.Span.Start] {
			isWanted := u.takesRow(&r.all[i]) && (u.Cursor == nil || u.Cursor.isIn(deploy.Place{Path: at.Path, Span: r.all[i].Reach}))
			// A replacement copies a value, and leaves its source as it is.
			isCopy := !n.IsRewritten() && n.Origin.Via != nil
			if n.IsRewritten() || isCopy || !isWanted {
				continue
			}
			if outcome == nil {
				outcome = u.outcome(o, f)
			}
			found = append(found, landing{row: i, Outcome: *outcome, isReplaced: at != top})
		}
	}
	return found
}

func (u *unit) outcome(o *deploy.Object, f *value.Field) *Outcome {
	t := u.trace(f.Node, f.Type.Decoder.IsBase64())
	// Some consumers take more than the API server does.
	if received := f.Value.Received(); t.isUndecodable && received != nil {
		t.text, t.isUndecodable = received.Text, false
	}
	t.isTyped = t.unknown == "" && isTyped(f.Node)
	t = t.judged(func(content string) verdict { return judgeAt([]*value.Field{f}, content) })
	if f.Value.IsEncrypted() {
		t.unknown = engine.Encrypted
	}
	return &Outcome{u.described(), u.seal(t, nameOf(o))}
}

// printed is the row of an entry that comes from a template. It is not traced unless the query takes it.
func (u *unit) printed(o *deploy.Object, f *value.Field) []landing {
	if u.printerOf(f.Node, nil) == nil {
		return nil
	}
	at := deploy.At(f.Node)
	line := u.lineOf(at)
	location := engine.Location{
		File: line.File, Span: at.Span, Start: u.file(at.Path).lines.Position(min(at.Span.Start, len(u.file(at.Path).source))),
		Object: nameOf(o), Namespace: u.namespaceOf(o), Path: new(redact.Judge).Path(f),
	}
	row := &Row{Inspection: engine.InspectBuilt(f, location, fmt.Sprint(u.described(), nameOf(o)), u.Now)}
	if !u.takesRow(row) {
		return []landing{{printed: row}}
	}
	outcome := u.outcome(o, f)
	if u.Cursor != nil && !slices.ContainsFunc(outcome.Chain, func(step Step) bool { return u.isLinkAtCursor(link{Step: step}) }) {
		return nil
	}
	return []landing{{printed: row, Outcome: *outcome}}
}

// with corrects each row by what the builds make of it.
func (r *rows) with(landings []landing) []Row {
	written := len(r.all)
	receipts, printed := map[int][]engine.Receipt{}, map[string]int{}
	for _, l := range landings {
		if l.printed != nil {
			key := fmt.Sprint(l.printed.Location, l.Receipt)
			// A certificate belongs with the key of its own unit.
			if len(l.printed.Bundles) > 0 {
				key += fmt.Sprint(len(r.all))
			}
			if _, isKnown := printed[key]; !isKnown {
				printed[key] = len(r.all)
				r.all = append(r.all, *l.printed)
			}
			l.row = printed[key]
		}
		r.all[l.row].Builds = append(r.all[l.row].Builds, l.Outcome)
		if !l.isReplaced {
			receipts[l.row] = append(receipts[l.row], l.Receipt)
		}
	}
	for i := range r.all {
		row := &r.all[i]
		isChanged := func(o Outcome) bool { return len(o.Chain) > 1 || o.Unknown != row.Unknown || o.Size != row.Size }
		if i < written && !slices.ContainsFunc(row.Builds, isChanged) {
			row.Builds = nil
			continue
		}
		landed := len(row.Builds)
		row.Builds = joinEqual(row.Builds, func(o *Outcome) *[]Unit { return &o.Units })
		own := slices.Compact(receipts[i])
		row.Replaced, row.Differs = len(own) == 0, len(own) > 1 || len(receipts[i]) < landed
		switch {
		case len(own) == 1:
			row.Receipt = own[0]
		case len(own) > 1:
			row.Receipt = engine.Receipt{Secret: row.Secret, Unknown: "it differs between builds"}
		}
	}
	return r.all
}
