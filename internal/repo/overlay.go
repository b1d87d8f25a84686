package repo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Texts is the snapshot of some files that are in memory.
func Texts(contents map[string]string) Snapshot {
	return texts{Listing: slices.Sorted(maps.Keys(contents)), contents: contents}
}

type texts struct {
	Listing
	contents map[string]string
	err      error
}

func (t texts) Stat(path string) Entry {
	if _, found := t.contents[path]; found {
		return Entry{Kind: File}
	}
	return t.Implied(path)
}

func (t texts) Read(path string) (string, error) {
	if len(t.contents[path]) > MaxSize {
		return "", ErrTooLarge
	}
	return t.contents[path], cmp.Or(t.Stat(path).Kind.Err(), t.err)
}

func (texts) Prefetch([]string) {}

// Listing is the sorted paths of a snapshot that has no others.
type Listing []string

// Files is for Snapshot.
func (l Listing) Files() []string { return l }

// Under is for Snapshot.
func (l Listing) Under(dir string, _ int) []string { return Below(l, dir) }

// Implied is the entry of a path that is not listed: a folder if any file is in it.
func (l Listing) Implied(path string) Entry {
	inside := path + "/"
	first, _ := slices.BinarySearch(l, inside)
	if path == "." || (first < len(l) && strings.HasPrefix(l[first], inside)) {
		return Entry{Kind: Folder}
	}
	return Entry{}
}

// With lays some texts over a snapshot: edits, buffers or standard input.
func With(base Snapshot, contents map[string]string) Snapshot {
	top := Texts(contents)
	return Overlay(base, top, top.Files())
}

// Overlay takes some paths from another snapshot. One that is missing there is removed, and one outside the root is not listed.
func Overlay(base, top Snapshot, paths []string) Snapshot {
	if len(paths) == 0 {
		return base
	}
	o := &overlay{base: base, top: top, paths: PathsOf(paths)}
	o.sorted = o.paths.Sorted()
	o.present = Filter(o.sorted, func(path string) bool {
		kind := top.Stat(path).Kind
		return kind != Missing && kind != Folder
	})
	o.files = sync.OnceValue(func() []string { return o.merge(base.Files(), ".") })
	return o
}

type overlay struct {
	base, top       Snapshot
	paths           Paths
	sorted, present Listing
	files           func() []string
}

// merge puts the overlay's files under a folder among the sorted ones of the base.
func (o *overlay) merge(base []string, dir string) []string {
	merged := make([]string, 0, len(base)+len(o.present))
	for _, path := range Below(o.sorted, dir) {
		at, isReplaced := slices.BinarySearch(base, path)
		merged, base = append(merged, base[:at]...), base[at:]
		if isReplaced {
			base = base[1:]
		}
		if _, isPresent := slices.BinarySearch(o.present, path); isPresent && !IsOutside(path) {
			merged = append(merged, path)
		}
	}
	return append(merged, base...)
}

func (o *overlay) Files() []string { return o.files() }

func (o *overlay) Under(dir string, limit int) []string {
	return o.merge(o.base.Under(dir, limit), dir)
}

func (o *overlay) of(path string) Snapshot {
	if o.paths[path] {
		return o.top
	}
	return o.base
}

func (o *overlay) Stat(path string) Entry {
	return cmp.Or(o.of(path).Stat(path), o.present.Implied(path))
}

func (o *overlay) Read(path string) (string, error) { return o.of(path).Read(path) }

func (o *overlay) Prefetch(paths []string) {
	o.top.Prefetch(Filter(paths, func(path string) bool { return o.paths[path] }))
	o.base.Prefetch(paths)
}

// Remember reads each file of a snapshot once, for a caller who checks it more than once.
func Remember(s Snapshot) Snapshot { return &remembered{Snapshot: s} }

type remembered struct {
	Snapshot
	contents Memo[string, content]
}

type content struct {
	text string
	err  error
}

func (r *remembered) Read(path string) (string, error) {
	c := r.contents.Get(path, func() (c content) {
		c.text, c.err = r.Snapshot.Read(path)
		return c
	})
	return c.text, c.err
}

// Unreadable is the snapshot of some files, in order, that all fail to be read for one reason.
func Unreadable(paths []string, reason error) Snapshot {
	t := texts{Listing: paths, contents: map[string]string{}, err: reason}
	for _, path := range paths {
		t.contents[path] = ""
	}
	return t
}
