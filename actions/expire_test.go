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
