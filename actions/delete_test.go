package actions_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestDeleteAndUndoEveryKind(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.do("set", "kept", 1)
	bystanders := b.contents()
	keys := b.fillEveryKind("old:")
	before := b.contents()

	job := b.run(deleting("old:"))
	b.allDone(job, keys)
	b.holds(bystanders)
	if stats := b.client.Info(t.Context(), "commandstats").Val(); !strings.Contains(stats, "cmdstat_unlink") || strings.Contains(stats, "cmdstat_del:") {
		t.Fatalf("the job did not use UNLINK alone:\n%s", stats)
	}
	b.allDone(b.undo(job.ID), keys)
	b.holds(before)
	if found, _ := b.store.Find(job.ID); found.State != actions.Undone {
		t.Fatalf("the job is %s", found.State)
	}
}

func TestAwkwardNamesAreActedOnExactly(t *testing.T) {
	t.Parallel()
	b := start(t)
	for _, name := range []string{"a", "b", "ax", "a[", "c"} {
		b.do("set", name, "bystander")
	}
	bystanders, names := b.contents(), &keyspace.NameSet{}
	awkward := []string{"", "a b", "a\nb", `"a" 'b'`, "a\x00b", "\x1b[2J", "\xff\xfe", "键", "🔥", "a*", strings.Repeat("n", 1<<20)}
	for _, name := range awkward {
		b.do("set", name, len(name))
		names.Add(keyspace.Name(name), keyspace.Maybe[int]{})
	}
	b.do("set", "a[x]*1", 1)
	before := b.contents()

	job := b.run(actions.Request{Action: actions.Delete, Selector: &keyspace.Selector{Names: names, Prefixes: []keyspace.Name{"a[x]*"}}})
	b.allDone(job, int64(len(awkward))+1)
	b.holds(bystanders)
	b.undo(job.ID)
	b.holds(before)
}

func TestEachDatabaseKeepsItsOwnKeys(t *testing.T) {
	t.Parallel()
	b := start(t)
	other := redis.NewClient(&redis.Options{Addr: b.server.Addr, DB: 5})
	defer func() { _ = other.Close() }()
	b.do("set", "old:1", "zero")
	testserver.Check(t, other.Set(t.Context(), "old:1", "five", 0).Err())

	request := deleting("old:")
	request.DB = keyspace.Some(5)
	first := b.run(request)
	if b.allDone(first, 1); b.get("old:1") != "zero" {
		t.Fatal("the job reached db 0")
	}
	b.undo(first.ID)
	b.allDone(b.undo(b.run(deleting("old:")).ID), 2)
	if b.get("old:1") != "zero" || other.Get(t.Context(), "old:1").Val() != "five" {
		t.Fatal("the values changed places")
	}
}

func TestKeysThatChangeAfterThePlanAreRechecked(t *testing.T) {
	t.Parallel()
	for _, noUndo := range []bool{false, true} {
		b := start(t)
		b.fill("old:", 5, 500)
		request := deleting("old:")
		request.NoUndo, request.Selector.Conditions = noUndo, keyspace.Conditions{NoTTL: true, Type: keyspace.String, MinSize: 400}
		plan := b.plan(request)
		b.do("expire", "old:0", 900)
		b.do("del", "old:1", "old:2")
		b.do("rpush", "old:2", strings.Repeat("x", 500))
		b.do("set", "old:3", "small")
		b.do("set", "old:new", strings.Repeat("x", 500))

		job := b.finish(plan)
		b.counted(job, journal.Counts{Done: 1, Gone: 1, Skipped: 3})
		if b.left(job, "old:0", "no longer matches"); len(b.contents()) != 4 || job.Whole() {
			t.Fatalf("left %d keys", len(b.contents()))
		}
	}
}

// changesBeforeTheWrite runs on any server, with or without scripts.
func changesBeforeTheWrite(b *bench) {
	b.do("mset", "old:once", "first", "old:always", 0, "old:still", 1, "old:gone", 1, "old:ttl", 1)
	b.do("hset", "old:hash", "f", 1)
	request := deleting("old:")
	request.Selector.NoTTL = true
	plan := b.plan(request)
	b.beforeWrites(func(call int64) {
		if b.do("incr", "old:always"); call == 1 {
			b.do("set", "old:once", "second")
			b.do("hset", "old:hash", "g", 2)
			b.do("del", "old:gone")
			b.do("expire", "old:ttl", 900)
		}
	})
	job := b.finish(plan)
	b.counted(job, journal.Counts{Done: 3, Gone: 1, Skipped: 2})
	b.left(job, "old:always", "kept changing")

	b.allDone(b.undo(job.ID), 3)
	if b.get("old:once") != "second" || b.client.HLen(b.Context(), "old:hash").Val() != 2 || b.get("old:gone") != "" {
		b.Fatalf("the undo log did not have the last values: %v", b.contents())
	}
}

func TestAKeyIsDeletedOnlyWithTheValueThatWasSaved(t *testing.T) {
	t.Parallel()
	changesBeforeTheWrite(start(t))
}

func TestIdleKeysGoAndBusyOnesStay(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.do("rpush", "model", "value")
	for _, name := range []string{"old:idle", "old:woken"} {
		b.do("restore", name, 0, b.client.Dump(t.Context(), "model").Val(), "idletime", 7200)
	}
	b.do("set", "old:busy", "value")
	request := deleting("old:")
	request.Selector.Idle = time.Hour
	plan := b.plan(request)
	b.do("llen", "old:woken")

	job := b.finish(plan)
	b.counted(job, journal.Counts{Done: 1, Skipped: 1})
	b.left(job, "old:woken", "no longer matches")
}

func TestASkewedCollectionIsNotDumpedWhole(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.grow("old:skewed", "hash", 3000)
	for n := range 4 {
		b.do("hset", "old:skewed", n, strings.Repeat(fmt.Sprint(n), 400<<10))
	}
	before := b.contents()
	job := b.run(deleting("old:"))
	// The one DUMP is the probe of a missing key.
	if calls, _ := b.commandStats("dump").Count("calls"); calls > 1 {
		t.Fatalf("DUMP ran %d times", calls)
	}
	b.allDone(b.undo(job.ID), 1)
	b.holds(before)
}

func TestDeleteEvictsNoBystander(t *testing.T) {
	t.Parallel()
	b := start(t, "maxmemory-policy allkeys-lru")
	b.fill("kept:", 2000, 1000)
	b.fill("old:", 3000, 1000)
	b.fill("old:big:", 2, 900_000)
	b.fillEveryKind("old:")
	plan := b.plan(deleting("old:"))
	b.do("config", "set", "maxmemory", b.counter("used_memory")+500<<10)

	if b.allDone(b.finish(plan), plan.Keys); b.counter("evicted_keys") != 0 {
		t.Fatalf("%d keys were evicted", b.counter("evicted_keys"))
	}
}

func TestJobsWorkOverMaxmemory(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	keys := b.fillEveryKind("old:")
	b.fillEveryKind("moved:")
	b.fill("kept:", 20, 100_000)
	b.do("config", "set", "maxmemory", 1)

	b.allDone(b.run(deleting("old:")), keys)
	b.allDone(b.run(moving("moved:", to)), keys)
	b.allDone(b.run(expiring("kept:", time.Hour)), 20)
	if len(b.contents()) != 20 || len(to.contents()) != int(keys) {
		t.Fatalf("left %d keys, and moved %d", len(b.contents()), len(to.contents()))
	}
}

func TestTheHitRateIsCorrectedForAJob(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fillEveryKind("old:")
	b.do("config", "resetstat")
	before, err := b.topology.Nodes()[0].Read(t.Context(), 0)
	testserver.Check(t, err)
	b.run(deleting("old:"))
	after, err := b.topology.Nodes()[0].Read(t.Context(), 0)
	testserver.Check(t, err)
	if hits, misses := after.Own.Hits-before.Own.Hits, after.Own.Misses-before.Own.Misses; hits != b.counter("keyspace_hits") || misses != b.counter("keyspace_misses") {
		t.Fatalf("counted %d hits and %d misses; the server has %d and %d", hits, misses, b.counter("keyspace_hits"), b.counter("keyspace_misses"))
	}
}

func TestAStreamIsSavedAsItsConsumersLeftIt(t *testing.T) {
	t.Parallel()
	for _, length := range []int{9, giantLength} {
		b, to := start(t), start(t)
		b.do("set", "old:plain", 1)
		b.grow("old:stream", "stream", length)
		plan := b.plan(moving("old:", to))
		var last testserver.Contents
		b.beforeWrites(func(call int64) {
			// The giant's first chunk follows the small key.
			if call == 1 && length < giantLength || call == 2 && length == giantLength {
				b.do("xgroup", "create", "old:stream", "late", "0")
				last = b.contents()
				last["old:plain"] = testserver.Content{Value: "string 1"}
			}
		})
		job := b.finish(plan)
		b.allDone(job, 2)
		to.holds(last)
		b.allDone(b.undo(job.ID, to), 2)
		b.holds(last)
	}
}

func TestABlindDeleteCountsWhatTheServerRemoved(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 400, 10)
	request := deleting("old:")
	request.NoUndo = true
	plan := b.plan(request)
	b.do("del", "old:1", "old:2", "old:3")
	b.counted(b.finish(plan), journal.Counts{Done: 397, Gone: 3})
	b.holds(nil)
}

func TestOnlyTheKeysThatAreDeniedStay(t *testing.T) {
	t.Parallel()
	b := start(t).asUser("~old:* +@all")
	b.fill("old:free:", 30, 10)
	b.fill("old:denied:", 3, 10)
	request := deleting("old:")
	request.NoUndo = true
	plan := b.plan(request)
	b.do("acl", "setuser", "limited", "resetkeys", "~old:free:*")
	b.counted(b.finish(plan), journal.Counts{Done: 30, Failed: 3})
}

func TestAKeyThatShrinksBelowTheSizeStaysThoughItsValueIsTheSame(t *testing.T) {
	t.Parallel()
	b := start(t)
	// APPEND leaves as much room again, and SET gives it up.
	text := strings.Repeat("x", 10_000)
	b.do("set", "old:log", "x")
	b.do("append", "old:log", text[1:])
	request := deleting("old:")
	request.Selector.MinSize = 15_000
	plan := b.plan(request)
	b.beforeWrites(func(int64) { b.do("set", "old:log", text) })
	b.left(b.finish(plan), "old:log", "no longer matches")
}

func TestALopsidedKeyIsAsLargeToAJobAsToItsPlan(t *testing.T) {
	t.Parallel()
	// MEMORY USAGE judges a list by its first nodes, and here each element is a node.
	b := start(t, "list-max-ziplist-size 1")
	b.do("eval", "for i = 1, 300 do redis.call('rpush', KEYS[1], string.rep('x', i > 200 and 20000 or 1)) end return 1", 1, "old:list")
	request := deleting("old:")
	request.Selector.MinSize = 1 << 20
	b.allDone(b.run(request), 1)
	b.holds(nil)
}
