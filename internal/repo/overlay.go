package repo

import "slices"

// Overlay is the disk with an editor's buffers over it, by their real paths.
type Overlay map[string]string

// Read prefers a buffer.
func (o Overlay) Read(path string) (string, error) {
	if content, open := o[path]; open {
		return content, nil
	}
	return Disk{}.Read(path)
}

// Resolve also finds a buffer that was never saved.
func (o Overlay) Resolve(path, boundary string) (string, error) {
	if _, open := o[path]; open && Within(path, boundary) {
		return path, nil
	}
	return Disk{}.Resolve(path, boundary)
}

// Expect has nothing to prepare.
func (Overlay) Expect([]string) {}

// List gives each file once.
func (o Overlay) List(root string, selects func(path string) bool) []string {
	return o.withUnsaved(Disk{}.List(root, selects), func(path string) bool { return Within(path, root) && selects(path) })
}

// Contents does the same.
func (o Overlay) Contents(dir string, most int) []string {
	return o.withUnsaved(Disk{}.Contents(dir, most), func(path string) bool { return Within(path, dir) })
}

func (o Overlay) withUnsaved(files []string, selects func(path string) bool) []string {
	for path := range o {
		if selects(path) && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}
