package server

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A step is a hundredth of a second's keys, and the limiter runs a little under the cap,
	// so that steps still in flight cannot lift any one second above it.
	stepsPerSecond = 100
	underCap       = 0.94
	recheck        = 50 * time.Millisecond
)

// Throttle is the user's hand on bulk work: a cap in keys a second over all nodes, and a
// pause. Both can change while the work runs.
type Throttle struct {
	mu      sync.Mutex
	cap     int
	paused  bool
	limiter *rate.Limiter
	turn    chan struct{}
}

// NewThrottle returns a throttle with the given cap; 0 means none.
func NewThrottle(keysPerSecond int) *Throttle {
	t := &Throttle{turn: make(chan struct{}, 1)}
	t.SetRate(keysPerSecond)
	return t
}

// SetRate changes the cap; 0 lifts it.
func (t *Throttle) SetRate(keysPerSecond int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cap = keysPerSecond
	t.limiter = rate.NewLimiter(rate.Limit(underCap*float64(keysPerSecond)), max(1, keysPerSecond/stepsPerSecond))
}

// Rate returns the cap.
func (t *Throttle) Rate() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cap
}

// SetPaused holds or releases the work.
func (t *Throttle) SetPaused(paused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.paused = paused
}

// Paused reports whether the work is held.
func (t *Throttle) Paused() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.paused
}

// Step returns the most keys that one batch should hold under the present cap.
func (t *Throttle) Step() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cap == 0 {
		return math.MaxInt
	}
	return t.limiter.Burst()
}

// Wait blocks until that many keys may be handled.
func (t *Throttle) Wait(ctx context.Context, keys int) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		t.mu.Lock()
		limiter, paused, capped := t.limiter, t.paused, t.cap > 0
		t.mu.Unlock()
		switch {
		case paused:
			if err := Sleep(ctx, recheck); err != nil {
				return err
			}
		case !capped || keys == 0:
			return ctx.Err()
		default:
			step := min(keys, limiter.Burst())
			if err := limiter.WaitN(ctx, step); err != nil {
				return err
			}
			keys -= step
		}
	}
}

// Sleep waits for the duration, or until the context ends.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
