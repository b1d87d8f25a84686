package value

// arena has the memory of one document's fields, which live and go together.
type arena struct {
	fields   slab[Field]
	values   slab[Value]
	children slab[*Field]
}

// slab hands out the parts of a few allocations, each larger than the last.
type slab[T any] struct{ latest []T }

// take gives room that may hold what an earlier use has left.
func (s *slab[T]) take(count int) []T {
	const least, most = 8, 1024
	used := len(s.latest)
	if used+count > cap(s.latest) {
		s.latest, used = make([]T, 0, max(count, min(least+cap(s.latest)*5/4, most))), 0
	}
	s.latest = s.latest[:used+count]
	return s.latest[used : used+count : used+count]
}

func (s *slab[T]) next() *T { return &s.take(1)[0] }

// reuse ends the life of all that was taken.
func (s *slab[T]) reuse() { s.latest = s.latest[:0] }
