package actions_test

import (
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/internal/sandbox/proxy"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// underWay starts a slow job, and returns once it has done some keys.
func (b *bench) underWay(request actions.Request) *actions.Job {
	b.Helper()
	request.Rate = 20
	job := b.begin(b.plan(request))
	testserver.Await(b, "the first keys", func() bool { return job.Snapshot().Done > 0 })
	return job
}

func (b *bench) stopped(request actions.Request) actions.Summary {
	b.Helper()
	job := b.underWay(request)
	job.Stop()
	b.errorSays(job.Wait(), "stopped by the user")
	return job.Snapshot()
}

func startBehindProxy(t *testing.T, config ...string) (*bench, *proxy.Proxy) {
	t.Helper()
	s := testserver.Start(t, config...)
	link, target := testserver.StartProxy(t, s), s.Target()
	target.Addr = link.Addr
	b := on(t, s, target)
	b.store.SetPatience(time.Millisecond)
	return b, link
}

func TestAJobCanBePausedSpedUpStoppedAndResumed(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 3000, 10)
	before := b.contents()
	job := b.underWay(deleting("old:"))
	id := job.Snapshot().ID
	if _, err := b.store.PlanResume(t.Context(), id, b.serversWith(), 0); !errors.Is(err, actions.ErrBusy) {
		t.Fatalf("a second run gave %v", err)
	}
	job.Throttle().SetPaused(true)
	job.Throttle().SetRate(1000)
	time.Sleep(200 * time.Millisecond)
	if paused := job.Snapshot(); paused.Waiting != "paused" || paused.Remaining < 2000 {
		t.Fatalf("paused, it is %+v", paused)
	}
	job.Throttle().SetPaused(false)
	testserver.Await(t, "the new rate", func() bool { return job.Snapshot().Done > 500 })
	job.Throttle().SetRate(1)
	job.Stop()
	if _ = job.Wait(); job.Snapshot().Remaining != int64(len(b.contents())) {
		t.Fatalf("%+v, with %d keys left", job.Snapshot().Counts, len(b.contents()))
	}
	if found, _ := b.store.Find(id); found.RateToResume() != 1 {
		t.Fatalf("it would resume at %d keys a second", found.RateToResume())
	}
	b.allDone(b.resume(id), 3000)
	b.allDone(b.undo(id), 3000)
	b.holds(before)
	_, err := b.store.PlanResume(t.Context(), id, b.serversWith(), 0)
	b.errorSays(err, "undid it")
}

func TestAJobKeepsToItsOwnServer(t *testing.T) {
	t.Parallel()
	other, b := start(t), start(t)
	b.fill("old:", 3000, 10)
	job := b.stopped(deleting("old:"))
	_, err := b.store.PlanResume(t.Context(), job.ID, other.serversWith(), 0)
	b.errorSays(err, "is not the server that this job ran on")
	_, err = b.store.PlanUndo(t.Context(), job.ID, other.serversWith(), actions.UndoRequest{})
	b.errorSays(err, "is not the server that this job ran on")
}

func TestARestartStopsAJobUntilItIsConfirmed(t *testing.T) {
	t.Parallel()
	b := start(t, "appendonly yes", "appendfsync always")
	b.fill("old:", 3000, 10)
	before := b.contents()
	job := b.underWay(deleting("old:"))
	testserver.Check(t, b.server.Restart(t.Context()))
	b.errorSays(job.Wait(), "needs confirmation")

	plan := b.must(b.store.PlanResume(t.Context(), job.Snapshot().ID, b.serversWith(), 0))
	b.says(plan, "restarted")
	b.allDone(b.finish(plan), 3000)
	b.undo(job.Snapshot().ID)
	b.holds(before)
}

func TestARoleChangeStopsAJobThatTheNewPrimaryCanFinish(t *testing.T) {
	t.Parallel()
	b := start(t)
	replica := testserver.StartReplica(t, b.server)
	b.fill("old:", 3000, 10)
	job := b.underWay(deleting("old:"))
	b.do("failover")
	b.errorSays(job.Wait(), "no longer a primary")

	testserver.Await(t, "the promotion", func() bool { return !replica.Info(t.Context()).IsReplica() })
	promoted := on(t, replica, replica.Target())
	plan := b.must(b.store.PlanResume(t.Context(), job.Snapshot().ID, promoted.serversWith(), 0))
	b.says(plan, "failed over")
	b.allDone(b.finish(plan), 3000)
	promoted.holds(nil)
}

func TestAJobWaitsForASilentServerAndSaysWhy(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 3000, 10)
	job := b.underWay(deleting("old:"))
	testserver.Check(t, b.server.Signal(syscall.SIGSTOP))
	testserver.Await(t, "the reason", func() bool { return strings.Contains(job.Snapshot().Waiting, "not answering") })
	testserver.Check(t, b.server.Signal(syscall.SIGCONT))
	job.Throttle().SetRate(0)
	testserver.Check(t, job.Wait())
	b.allDone(job.Snapshot(), 3000)
}

func TestABatchWithoutAReplyIsSettledByLooking(t *testing.T) {
	t.Parallel()
	b, link := startBehindProxy(t)
	b.do("mset", "old:deleted", "saved", "old:recreated", "saved")
	plan := b.plan(deleting("old:"))
	b.beforeWrites(func(int64) {
		// A fresh reading keeps INFO from being the command whose reply is lost.
		_, _ = b.topology.Nodes()[0].Read(t.Context(), 0)
		_ = link.LoseReplies()
	})
	job := b.begin(plan)
	testserver.Await(t, "the delete", func() bool { return len(b.client.Keys(t.Context(), "*").Val()) == 0 })
	link.Close()
	if err := job.Wait(); err == nil || job.Snapshot().Remaining != 2 {
		t.Fatalf("%+v, error %v", job.Snapshot().Counts, err)
	}
	b.do("set", "old:recreated", "new")
	link.Heal()
	testserver.Check(t, link.Reopen())
	b.beforeWrites(func(int64) {})

	resumed := b.resume(job.Snapshot().ID)
	b.counted(resumed, journal.Counts{Done: 1, Skipped: 1})
	b.allDone(b.finish(b.must(b.store.PlanUndo(t.Context(), resumed.ID, b.serversWith(), actions.UndoRequest{Prefix: "was:"}))), 2)
	if b.get("old:recreated") != "new" || b.get("was:old:recreated") != "saved" || b.get("was:old:deleted") != "saved" {
		t.Fatalf("left %v", b.contents())
	}
}

// cutWhileHeld leaves a giant under its holding name.
func cutWhileHeld(t *testing.T) (*bench, actions.ID, testserver.Contents) {
	t.Helper()
	b, link := startBehindProxy(t)
	b.grow("old:giant", "hash", giantLength)
	before := b.contents()
	plan := b.plan(deleting("old:"))
	b.beforeWrites(func(call int64) {
		if call == 2 {
			link.Close()
		}
	})
	job := b.begin(plan)
	if err := job.Wait(); err == nil || job.Snapshot().Held != 1 || b.client.Exists(t.Context(), "old:giant").Val() != 0 {
		t.Fatalf("%+v, error %v", job.Snapshot(), err)
	}
	testserver.Check(t, link.Reopen())
	return b, job.Snapshot().ID, before
}

func TestUndoGivesAHeldGiantItsNameBack(t *testing.T) {
	t.Parallel()
	b, id, before := cutWhileHeld(t)
	b.errorSays(b.store.Prune(t.Context(), id), "holding name")
	if plan := b.plan(deleting("old:")); plan.Keys != 0 {
		t.Fatal("another job would take the held key")
	}
	b.allDone(b.undo(id), 1)
	b.holds(before)
	testserver.Check(t, b.store.Prune(t.Context(), id))
}

func TestResumeFinishesAHeldGiantAndSparesItsSuccessor(t *testing.T) {
	t.Parallel()
	b, id, before := cutWhileHeld(t)
	b.do("set", "old:giant", "new")
	b.allDone(b.resume(id), 1)
	b.holds(testserver.Contents{"old:giant": {Value: "string new"}})
	b.do("del", "old:giant")
	b.allDone(b.undo(id), 1)
	b.holds(before)
}

func TestStoppingInTheMiddleOfAGiantLeavesItInPlace(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.grow("old:giant", "list", giantLength)
	before, jobs := b.contents(), make(chan *actions.Job, 1)
	plan := b.plan(deleting("old:"))
	b.beforeWrites(func(call int64) {
		if call == 2 {
			(<-jobs).Stop()
		}
	})
	job := b.begin(plan)
	jobs <- job
	b.errorSays(job.Wait(), "stopped by the user")
	b.counted(job.Snapshot(), journal.Counts{Remaining: 1})
	b.holds(before)
}

func TestKeysWrittenBeforeTheirWaveWasCutAreInTheUndoLog(t *testing.T) {
	t.Parallel()
	b, link := startBehindProxy(t, `rename-command MULTI ""`)
	b.fill("old:", 200, 5000)
	before := b.contents()
	plan := b.plan(deleting("old:"))
	b.beforeWrites(func(int64) {
		_, _ = b.topology.Nodes()[0].Read(t.Context(), 0)
		// The wave takes five scripts, and this lets through the replies to about two.
		_ = link.CutAfter(500)
	})
	job := b.begin(plan)
	if job.Wait() == nil {
		t.Fatal("the connection was not cut")
	}
	link.Heal()
	b.undo(job.Snapshot().ID)
	b.holds(before)
}
