package actions_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
)

// These tests measure the process's heap, so they do not run in parallel.

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// within fails if the heap is seen to have grown past the bound in three samples running. One
// alone may hold garbage that was made since its collection.
func (b *bench) within(bound int64, what string, work func()) {
	b.Helper()
	before, done := liveHeap(), make(chan struct{})
	var peak int64
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for older, old := int64(0), int64(0); ; {
			select {
			case <-done:
				return
			case <-time.After(5 * time.Millisecond):
			}
			now := liveHeap() - before
			peak, older, old = max(peak, min(older, old, now)), old, now
		}
	})
	func() {
		defer sampling.Wait()
		defer close(done)
		work()
	}()
	if b.Logf("%s took %d KiB", what, peak>>10); peak > bound {
		b.Errorf("%s took more than %d KiB", what, bound>>10)
	}
}

func TestAHugeHashTravelsInBoundedPieces(t *testing.T) {
	const fields, fieldBytes, bound = 40_000, 1000, 10 << 20
	// These servers hang up on a client whose command or reply is a twentieth of the hash.
	limits := []string{"client-output-buffer-limit normal 2mb 0 0", "client-query-buffer-limit 2mb"}
	b, to := start(t, limits...), start(t, limits...)
	b.store.SetPatience(time.Millisecond)
	b.do("eval", "for i = 1, ARGV[1] + 0 do redis.call('hset', KEYS[1], i, string.rep('x', ARGV[2])) end return 1", 1, "old:huge", fields, fieldBytes)

	var job actions.Summary
	b.within(bound, "the delete", func() { job = b.run(deleting("old:")) })
	b.allDone(job, 1)
	b.within(bound, "the undo", func() { b.allDone(b.undo(job.ID), 1) })
	b.within(bound, "the move", func() { b.allDone(b.run(moving("old:", to)), 1) })

	b.holds(nil)
	if arrived := to.client.HLen(t.Context(), "old:huge").Val(); arrived != fields || job.PlannedBytes < fields*fieldBytes {
		t.Fatalf("%d fields arrived, planned as %d bytes", arrived, job.PlannedBytes)
	}
	if b.commandStats("del")["calls"] != "" {
		t.Fatal("DEL freed it in the foreground")
	}
}

func TestAJobDoesNotHoldItsKeysInMemory(t *testing.T) {
	// The names alone are nearly twice the bound.
	const keys, nameBytes, bound = 60_000, 800, 26 << 20
	b := start(t)
	b.do("eval", "for i = 1, ARGV[1] + 0 do redis.call('set', ARGV[2] .. i, i) end return 1", 0, keys, "old:"+strings.Repeat("n", nameBytes))

	var plan *actions.Plan
	var job actions.Summary
	b.within(bound, "planning", func() { plan = b.plan(deleting("old:")) })
	b.within(bound, "the delete", func() { job = b.finish(plan) })
	b.allDone(job, keys)
	b.holds(nil)
	b.within(bound, "the undo", func() { b.allDone(b.undo(job.ID), keys) })
	if back := b.client.DBSize(t.Context()).Val(); back != keys {
		t.Fatalf("%d keys came back", back)
	}
}
