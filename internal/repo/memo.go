package repo

import "sync"

// Memo remembers what was worked out for a key. It is safe for concurrent use, and the zero value is ready.
type Memo[K comparable, V any] struct {
	mutex  sync.RWMutex
	values map[K]V
}

// Get may work a value out twice, if two callers ask at once.
func (m *Memo[K, V]) Get(key K, work func() V) V {
	m.mutex.RLock()
	value, known := m.values[key]
	m.mutex.RUnlock()
	if known {
		return value
	}
	value = work()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
