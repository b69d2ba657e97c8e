// Package memo computes a value once for each key, however many goroutines ask for it.
package memo

import "sync"

// A Cache holds values of any type. Give each kind of value a key of its own type. The zero Cache is empty.
type Cache struct{ entries sync.Map }

type entry[V any] struct {
	once  sync.Once
	value V
	err   error
	// returned stays false if load panics.
	returned bool
}

// Try returns what load gives, calling it once for each key. An error is kept too.
func Try[K comparable, V any](c *Cache, key K, load func() (V, error)) (V, error) {
	found, ok := c.entries.Load(key)
	if !ok {
		found, _ = c.entries.LoadOrStore(key, &entry[V]{})
	}
	// Not sync.OnceValues, for which each caller would allocate its load.
	e := found.(*entry[V])
	e.once.Do(func() {
		e.value, e.err = load()
		e.returned = true
	})
	if !e.returned {
		panic("an earlier load of this value panicked")
	}
	return e.value, e.err
}

// Get is Try for what cannot fail.
func Get[K comparable, V any](c *Cache, key K, load func() V) V {
	value, _ := Try(c, key, func() (V, error) { return load(), nil })
	return value
}
