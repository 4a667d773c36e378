package scan

import (
	"slices"
	"sync"
	"sync/atomic"
)

// leaders tells whether a size is among the largest seen so far. It is safe for concurrent use.
type leaders struct {
	size int
	// bar is the smallest of the sizes, once there are enough of them.
	bar   atomic.Int64
	mu    sync.Mutex
	sizes []int64
}

func (l *leaders) admit(bytes int64) bool {
	if bytes <= l.bar.Load() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at, _ := slices.BinarySearch(l.sizes, bytes)
	if l.sizes = slices.Insert(l.sizes, at, bytes); len(l.sizes) > l.size {
		l.sizes = l.sizes[1:]
		l.bar.Store(l.sizes[0])
	}
	return true
}
