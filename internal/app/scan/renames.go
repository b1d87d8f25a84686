package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// removedFiles finds the file that a new one was renamed from. git's own detection would miss
// a file that is moved and not yet added, and gives up on large changes.
type removedFiles struct {
	byLine map[string][]*removedFile
	left   int // not yet claimed
}

type removedFile struct {
	path    string
	lines   map[string]int
	claimed bool
}

// weighLines gives the bytes that each line accounts for, whatever its indentation and ending.
func weighLines(content string) map[string]int {
	lines := map[string]int{}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines[line] += len(line)
		}
	}
	return lines
}

func (r *removedFiles) add(path, content string) {
	if r.byLine == nil {
		r.byLine = map[string][]*removedFile{}
	}
	file := &removedFile{path: path, lines: weighLines(content)}
	for line := range file.lines {
		r.byLine[line] = append(r.byLine[line], file)
	}
	r.left++
}

// claim gives the path of the removed file of which most lives on in content, or nothing if none has over half.
// Each file is given once, so of two copies one is new.
func (r *removedFiles) claim(content string) string {
	lines := weighLines(content)
	var best *removedFile
	bestShare := 0.5
	for _, file := range r.candidates(lines) {
		kept, size := 0, 0
		for line, weight := range file.lines {
			kept, size = kept+min(weight, lines[line]), size+weight
		}
		if share := float64(kept) / float64(size); share > bestShare {
			best, bestShare = file, share
		}
	}
	if best == nil {
		return ""
	}
	best.claimed = true
	r.left--
	return best.path
}

// maxCandidates keeps the work linear when thousands of similar files move at once.
const maxCandidates = 16

// candidates are unclaimed files that share a line with the given ones. The rarest lines say the most, so they go first.
func (r *removedFiles) candidates(lines map[string]int) []*removedFile {
	var found []*removedFile
	for _, line := range slices.SortedFunc(maps.Keys(lines), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(r.byLine[a]), len(r.byLine[b])), strings.Compare(a, b))
	}) {
		files := r.byLine[line]
		for i := 0; i < len(files) && len(found) < maxCandidates; {
			if files[i].claimed {
				files[i], files = files[len(files)-1], files[:len(files)-1]
				r.byLine[line] = files
				continue
			}
			if !slices.Contains(found, files[i]) {
				found = append(found, files[i])
			}
			i++
		}
	}
	return found
}
