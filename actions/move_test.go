package actions_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// CI runs this with each server as the default one, which covers every pair.
func TestMoveToEveryVersionAndBack(t *testing.T) {
	t.Parallel()
	b := start(t)
	keys := b.fillEveryKind("old:") + 1
	b.do("hset", "old:fields", "brief", 1, "lasting", 2)
	hasFieldTTLs := func(b *bench) bool { return value.FeaturesOf(b.server.Info(t.Context())).FieldTTLs }
	if hasFieldTTLs(b) {
		b.do("hexpire", "old:fields", 900, "fields", 1, "brief")
	}
	before := b.contents()
	for _, binary := range testserver.Binaries(t) {
		s := testserver.StartWith(t, sandbox.Options{Binary: binary})
		to := on(t, s, s.Target())
		job := b.run(moving("old:", to))
		b.allDone(job, keys)
		b.holds(nil)
		if to.holds(before); hasFieldTTLs(b) && hasFieldTTLs(to) {
			if ttls := to.client.HTTL(t.Context(), "old:fields", "brief", "lasting").Val(); ttls[0] < 800 || ttls[0] > 902 || ttls[1] != -1 {
				t.Fatalf("field TTLs on %s: %v", binary, ttls)
			}
		} else if hasFieldTTLs(b) {
			b.left(job, "old:fields", "lost their TTLs")
		}
		b.allDone(b.undo(job.ID, to), keys)
		b.holds(before)
	}
}

func TestATypeThatTheDestinationCannotTakeStays(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	b.do("hset", "old:hash", "f", 1)
	foreign := b.client.Do(t.Context(), "arset", "old:array", 0, "x").Err() == nil
	job := b.run(moving("old:", to.asUser("~* +@all -restore")))
	if job.Done != 1 || len(to.contents()) != 1 {
		t.Fatalf("%+v", job.Counts)
	}
	if foreign {
		b.left(job, "old:array", "cannot take a value of type array")
	}
}

func TestAKeyArrivesAsItWasAtTheMomentOfItsMove(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	b.do("mset", "old:plain", 1, "old:changed", 1, "old:always", 0, "old:deleted", 1)
	b.grow("old:renewed", "stream", 3)
	b.do("expire", "old:renewed", 60)
	plan := b.plan(moving("old:", to))
	b.beforeWrites(func(call int64) {
		if b.do("incr", "old:always"); call == 1 {
			b.do("expire", "old:renewed", 3600)
			b.do("set", "old:changed", 2)
			b.do("del", "old:deleted")
		}
	})
	job := b.finish(plan)
	b.counted(job, journal.Counts{Done: 3, Gone: 1, Skipped: 1})
	arrived := to.contents()
	if len(arrived) != 3 || arrived["old:changed"].Value != "string 2" || time.Until(arrived["old:renewed"].Expiry) < 50*time.Minute || b.get("old:always") == "" {
		t.Fatalf("arrived: %v", arrived)
	}
}

func TestAGiantThatChangesIsNeverSeenTorn(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	b.grow("old:hot", "hash", giantLength)
	plan := b.plan(moving("old:", to))
	b.beforeWrites(func(call int64) {
		if b.do("hset", "old:hot", "f1", call); to.client.Exists(t.Context(), "old:hot").Val() > 0 {
			t.Error("it is visible at the destination")
		}
	})
	b.left(b.finish(plan), "old:hot", "kept changing")
	to.holds(nil)
}

func TestCollisionsStayUnlessTheyAreToBeReplaced(t *testing.T) {
	t.Parallel()
	b, to, spare := start(t), start(t), start(t)
	keys := b.fillEveryKind("old:")
	to.do("mset", "old:stream:9", "theirs", "old:list:5000", "theirs")
	to.grow("old:set:9", "zset", giantLength)
	ours, theirs := b.contents(), to.contents()

	job := b.run(moving("old:", to))
	b.counted(job, journal.Counts{Done: keys - 3, Skipped: 3})
	b.left(job, "old:set:9", "exists at the destination")

	request := moving("old:", to)
	request.Replace = true
	job = b.run(request)
	b.allDone(job, 3)
	b.holds(nil)
	to.holds(ours)

	b.allDone(b.finish(b.must(b.store.PlanUndo(t.Context(), job.ID, spare.serversWith(), actions.UndoRequest{Elsewhere: true}))), 6)
	b.allDone(b.undo(job.ID, to), 6)
	for name, was := range theirs {
		if to.contents()[name].Value != was.Value || b.contents()[name].Value != ours[name].Value || spare.contents()[name+":rdtop-replaced"].Value != was.Value {
			t.Fatalf("%s was not put back on every side", name)
		}
	}
}

// planReplacing plans to move old:1, which holds "first", over one that holds "theirs".
func planReplacing(t *testing.T) (b, to *bench, plan *actions.Plan) {
	b, to = start(t), start(t)
	b.do("set", "old:1", "first")
	to.do("set", "old:1", "theirs")
	request := moving("old:", to)
	request.Replace = true
	return b, to, b.plan(request)
}

func TestARetryUnderReplaceKeepsTheDestinationsOwnValue(t *testing.T) {
	t.Parallel()
	b, to, plan := planReplacing(t)
	b.beforeWrites(func(call int64) {
		if call == 1 {
			b.do("set", "old:1", "second")
		}
	})
	job := b.finish(plan)
	if b.allDone(job, 1); to.get("old:1") != "second" {
		t.Fatalf("moved %q", to.get("old:1"))
	}
	if b.allDone(b.undo(job.ID, to), 2); to.get("old:1") != "theirs" || b.get("old:1") != "second" {
		t.Fatalf("put back %q and %q", b.get("old:1"), to.get("old:1"))
	}
}

func TestCopyLeavesTheSource(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	keys := b.fillEveryKind("old:")
	before, request := b.contents(), moving("old:", to)
	request.Copy = true
	b.allDone(b.run(request), keys)
	b.holds(before)
	to.holds(before)
}

func TestUnfitDestinationsAreRefused(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	b.fill("old:", 2000, 1000)
	alias := b.server.Target()
	alias.Addr = testserver.StartProxy(t, b.server).Addr
	b.planIsRefused(moving("old:", on(t, b.server, alias)), "is the source itself")
	b.planIsRefused(moving("old:", to.asUser("~* +@all -@write")), "cannot be written to")
	b.says(b.plan(moving("old:", to)), "does not persist to disk")

	guarded := to.server.Target()
	guarded.Protected = []keyspace.Name{"old:1"}
	b.says(b.plan(moving("old:", on(t, to.server, guarded))), "1,111 keys under a protected prefix")

	to.do("config", "set", "maxmemory", to.counter("used_memory")+1<<20)
	b.planIsRefused(moving("old:", to), "has room for")
	to.do("config", "set", "maxmemory", 1<<30)
	to.do("config", "set", "maxmemory-policy", "allkeys-lru")
	b.planIsRefused(moving("old:", to), "could evict keys that have no TTL")

	replica := testserver.StartReplica(t, to.server)
	b.planIsRefused(moving("old:", on(t, replica, replica.Target())), "is a replica")
}

func TestWhenTheDestinationFillsUpTheSourceStays(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t, "maxmemory-policy volatile-lru")
	b.fill("old:", 3000, 1000, "ex", 9000)
	b.do("set", "old:big", strings.Repeat("x", 3<<20))
	before := b.contents()
	plan := b.plan(moving("old:", to))
	to.do("config", "set", "maxmemory", to.counter("used_memory")+2<<20)

	job := b.finish(plan)
	if job.Done == 0 || job.Failed != int64(len(b.contents())) || len(b.problems(job.ID)) != len(b.contents()) || to.counter("evicted_keys") > 0 {
		t.Fatalf("%+v, with %d keys left and %d evicted", job.Counts, len(b.contents()), to.counter("evicted_keys"))
	}
	b.left(job, "old:big", "destination is full")
	to.do("config", "set", "maxmemory", 0)
	b.allDone(b.resume(job.ID, to), 3001)
	to.holds(before)
}

func TestAMoveThatLostItsDestinationIsResumed(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.store.SetPatience(time.Millisecond)
	to, link := startBehindProxy(t)
	b.fill("old:", 20, 10)
	b.grow("old:hash", "hash", 9)
	before := b.contents()
	plan := b.plan(moving("old:", to))
	b.beforeWrites(func(int64) {
		_, _ = to.topology.Nodes()[0].Read(t.Context(), 0)
		_ = link.LoseReplies()
	})
	job := b.begin(plan)
	testserver.Await(t, "the copies", func() bool { return to.client.DBSize(t.Context()).Val() > 0 })
	link.Close()
	if job.Wait() == nil {
		t.Fatalf("it did not stop: %+v", job.Snapshot())
	}
	b.holds(before)
	link.Heal()
	testserver.Check(t, link.Reopen())
	b.beforeWrites(func(int64) {})
	b.allDone(b.resume(job.Snapshot().ID, to), 21)
	to.holds(before)
	b.holds(nil)
}

func TestADestinationThatFillsUpAtTheLastMomentIsNamed(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	b.grow("old:hash", "hash", 9)
	plan := b.plan(moving("old:", to))
	b.beforeWrites(func(int64) { to.do("config", "set", "maxmemory", 1) })
	job := b.finish(plan)
	b.counted(job, journal.Counts{Failed: 1})
	b.left(job, "old:hash", "destination is full")
}

func TestEveryValueReplacedOverTwoRunsCanBeReached(t *testing.T) {
	t.Parallel()
	b, to, plan := planReplacing(t)
	b.beforeWrites(func(call int64) {
		switch call {
		case 1:
			b.do("set", "old:1", "second")
		case 3:
			to.do("config", "set", "maxmemory", 1)
		}
	})
	job := b.finish(plan)
	b.counted(job, journal.Counts{Failed: 1})
	to.do("config", "set", "maxmemory", 0)
	to.do("set", "old:1", "theirs again")
	b.allDone(b.resume(job.ID, to), 1)

	b.allDone(b.finish(b.must(b.store.PlanUndo(t.Context(), job.ID, b.serversWith(to), actions.UndoRequest{Prefix: "was:"}))), 3)
	if to.get("was:old:1") != "theirs again" || to.get("was:old:1:rdtop-earlier-1") != "theirs" {
		t.Fatalf("the destination has %v", to.contents())
	}
}

func TestOneTakenNameHoldsBackNoOtherString(t *testing.T) {
	t.Parallel()
	b, to := start(t), start(t)
	b.fill("old:", 50, 10)
	want := b.contents()
	to.do("set", "old:7", "theirs")
	job := b.run(moving("old:", to))
	b.counted(job, journal.Counts{Done: 49, Skipped: 1})
	b.holds(testserver.Contents{"old:7": want["old:7"]})
	want["old:7"] = testserver.Content{Value: "string theirs"}
	to.holds(want)
}
