package repo

import (
	"sync"
	"weak"
)

// Lazy is a value that is worked out when it is first asked for. It is safe for concurrent use, and the zero value is ready.
type Lazy[T any] struct {
	mutex sync.Mutex
	value *T
}

// Get works the value out, unless it is known.
func (l *Lazy[T]) Get(work func() *T) *T {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.value == nil {
		l.value = work()
	}
	return l.value
}

// Forget lets the value go.
func (l *Lazy[T]) Forget() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.value = nil
}

// Weak is a Lazy that keeps its value only while something else does.
type Weak[T any] struct {
	mutex sync.Mutex
	value weak.Pointer[T]
}

// Get works the value out, unless it is still there.
func (w *Weak[T]) Get(work func() *T) *T {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	value := w.value.Value()
	if value == nil {
		value = work()
		w.value = weak.Make(value)
	}
	return value
}
