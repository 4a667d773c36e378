package actions_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
)

func TestExpireSpreadsUpwardAndNeverLengthens(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 200, 10)
	keys := 200 + b.fillEveryKind("old:")
	b.do("set", "old:sooner", 1, "ex", 100)
	before, began := b.contents(), time.Now()

	request := expiring("old:", 20*time.Minute)
	request.Spread = 0.5
	plan := b.plan(request)
	b.says(plan, "1 key with a shorter TTL")
	job := b.finish(plan)
	b.allDone(job, keys)
	minutes := map[int]bool{}
	for name, content := range b.contents() {
		ttl := content.Expiry.Sub(began)
		if name == "old:sooner" && ttl > 2*time.Minute || name != "old:sooner" && (ttl < 20*time.Minute-time.Second || ttl > 31*time.Minute) {
			t.Fatalf("%s has a TTL of %v", name, ttl)
		}
		minutes[int(ttl.Minutes())] = true
	}
	if len(minutes) < 10 {
		t.Fatalf("the TTLs end in only these minutes: %v", minutes)
	}
	b.allDone(b.undo(job.ID), keys)
	b.holds(before)
}

func TestUndoOfExpireKeepsWhatWasWrittenSince(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.do("mset", "old:lost", "a", "old:renewed", "b", "old:appended", "c")
	job := b.run(expiring("old:", time.Hour))
	b.do("del", "old:lost")
	b.do("expire", "old:renewed", 50)
	b.do("append", "old:appended", "+")

	b.counted(b.undo(job.ID), journal.Counts{Done: 2, Skipped: 1})
	got := b.contents()
	if got["old:lost"].Value != "string a" || got["old:renewed"].Expiry.IsZero() || got["old:appended"].Value != "string c+" || !got["old:appended"].Expiry.IsZero() {
		t.Fatalf("after the undo: %v", got)
	}
}

func TestKeysEvictedForTheirNewTTLComeBack(t *testing.T) {
	t.Parallel()
	b := start(t, "maxmemory-policy volatile-lru")
	b.fill("old:", 500, 2000)
	before := b.contents()
	b.do("config", "set", "maxmemory", 1)
	plan := b.plan(expiring("old:", time.Hour))
	b.says(plan, "may evict a key as soon as it has a TTL")
	job := b.finish(plan)
	if b.allDone(job, 500); b.counter("evicted_keys") == 0 {
		t.Fatal("nothing was evicted")
	}
	b.do("config", "set", "maxmemory", 0)
	b.allDone(b.undo(job.ID), 500)
	b.holds(before)
}

func TestAGiantThatKeepsChangingKeepsItsTTL(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.grow("old:hot", "hash", giantLength)
	plan := b.plan(expiring("old:", time.Hour))
	b.beforeWrites(func(call int64) { b.do("hset", "old:hot", "f1", fmt.Sprint(call)) })
	job := b.finish(plan)
	if b.left(job, "old:hot", "kept changing"); !b.contents()["old:hot"].Expiry.IsZero() {
		t.Fatal("it was given a TTL")
	}
}

func TestExpireStopsRatherThanStartEvictions(t *testing.T) {
	t.Parallel()
	const keys = 20_000
	b := start(t, "maxmemory-policy allkeys-lru")
	b.store.SetPatience(time.Millisecond)
	b.fill("old:", keys, 10)
	plan := b.plan(expiring("old:", time.Hour))
	b.do("config", "set", "maxmemory", b.counter("used_memory")+300<<10)

	job := b.begin(plan)
	b.errorSays(job.Wait(), "a TTL takes memory")
	if stopped := job.Snapshot(); stopped.Done == 0 || b.counter("evicted_keys") > 0 {
		t.Fatalf("%+v, with %d evictions", stopped.Counts, b.counter("evicted_keys"))
	}
	b.do("config", "set", "maxmemory", 0)
	b.allDone(b.resume(job.Snapshot().ID), keys)
}

func TestAGiantGetsItsTTLOnceAFullServerHasRoom(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.grow("old:giant", "hash", giantLength)
	b.do("config", "set", "maxmemory", 1)
	// Only Redis 6.2 and 7.0 leave it for the second run.
	job := b.run(expiring("old:", time.Hour))
	b.do("config", "set", "maxmemory", 0)
	if b.allDone(b.resume(job.ID), 1); b.contents()["old:giant"].Expiry.IsZero() {
		t.Fatal("it has no TTL")
	}
}
