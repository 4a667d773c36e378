package actions_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestPlanningChangesNothingAndLeavesNoJob(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 1200, 10)
	changes := b.counter("rdb_changes_since_last_save")

	plan := b.plan(deleting("old:"))
	if plan.Keys != 1200 || plan.Confirmation() != "delete 1200" || !plan.Confirms(" DELETE 1,200\n") || plan.Confirms("") || plan.Confirms("y") {
		t.Fatalf("%d keys, confirmed by %q", plan.Keys, plan.Confirmation())
	}
	b.says(plan, "used in the last hour")
	plan.Discard()
	drafts, _ := os.ReadDir(b.dir + "/plans")
	if jobs, err := b.store.List(); len(jobs)+len(drafts) > 0 || err != nil || b.counter("rdb_changes_since_last_save") != changes {
		t.Fatalf("left jobs %v, drafts %v, error %v, or changed the server", jobs, drafts, err)
	}
}

func TestAFewNamedSmallKeysNeedOnlyY(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.do("mset", "a", 1, "order:7:lock", 1)
	for name, want := range map[keyspace.Name]string{"a": "y", "order:7:lock": "delete 1"} {
		selector := &keyspace.Selector{Names: keyspace.NewNameSet(keyspace.Key{Name: name})}
		if got := b.plan(actions.Request{Action: actions.Delete, Selector: selector}).Confirmation(); got != want {
			t.Errorf("%s is confirmed by %q, want %q", name, got, want)
		}
	}
}

func TestLocksQueuesAndProtectedKeysAreLeftOut(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	target := s.Target()
	target.Protected = []keyspace.Name{"billing:"}
	b := on(t, s, target)
	b.do("mset", "order:7:lock", 1, "queue:mail", 1, "billing:1", 1, "cache:1", 1)

	plan := b.plan(actions.Request{Action: actions.Delete, Selector: &keyspace.Selector{Conditions: keyspace.Conditions{NoTTL: true}}})
	for _, words := range []string{"order:7:lock", "queue:mail", "protected prefix: billing:1"} {
		b.says(plan, words)
	}
	if b.allDone(b.finish(plan), 1); len(b.contents()) != 3 || b.get("cache:1") != "" {
		t.Fatalf("left %v", b.contents())
	}
}

func TestUnsafeRequestsAreRefused(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.planIsRefused(actions.Request{Action: actions.Delete, Selector: &keyspace.Selector{Conditions: keyspace.Conditions{Type: keyspace.Hash}}}, "needs names")
	b.planIsRefused(deleting(""), "empty prefix")
	b.planIsRefused(expiring("a", 0), "above zero")
	b.planIsRefused(expiring("a", -time.Hour), "above zero")

	idle := deleting("a")
	idle.Selector.Idle = time.Hour
	b.do("config", "set", "maxmemory-policy", "allkeys-lfu")
	b.planIsRefused(idle, "--idle is refused")

	replica := testserver.StartReplica(t, b.server)
	on(t, replica, replica.Target()).planIsRefused(deleting("a"), "run the job on its primary, "+b.server.Addr)

	target := b.server.Target()
	target.ReadOnly = true
	if _, err := b.store.Plan(t.Context(), testserver.Connect(t, target), deleting("a"), nil); !errors.Is(err, server.ErrReadOnly) {
		t.Fatalf("a read-only target gave %v", err)
	}
}

func TestFilesArePrivateAndHoldNoPassword(t *testing.T) {
	t.Parallel()
	const password = "hunter2-hunter2"
	s := testserver.StartWith(t, sandbox.Options{Password: password})
	b := on(t, s, s.Target())
	b.fill("old:", 3, 10)
	job := b.run(deleting("old:"))

	files := 0
	testserver.Check(t, filepath.WalkDir(b.dir, func(path string, entry fs.DirEntry, err error) error {
		stat, _ := entry.Info()
		data, _ := os.ReadFile(path)
		if files++; stat.Mode().Perm()&0o077 != 0 || strings.Contains(string(data), password) {
			t.Errorf("%s has mode %v, or holds the password", path, stat.Mode())
		}
		return err
	}))
	if jobs, _ := b.store.List(); files < 6 || len(jobs) != 1 || jobs[0].DiskBytes == 0 || jobs[0].Who == "" {
		t.Fatalf("%d files, jobs %+v", files, jobs)
	}
	testserver.Check(t, b.store.Prune(t.Context(), job.ID))
	_, err := b.store.Find(job.ID)
	b.errorSays(err, "there is no job")
}

func TestTheDiskKeepsItsReserve(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 3000, 1000)
	before := b.contents()
	b.store.SetDiskSpace(func() int64 { return 257 << 20 })
	b.planIsRefused(deleting("old:"), "the undo log needs")

	b.store.SetDiskSpace(func() int64 { return ampleDisk })
	request := deleting("old:")
	request.Rate = 50_000
	plan := b.plan(request)
	b.store.SetDiskSpace(func() int64 {
		if b.client.DBSize(t.Context()).Val() < 3000 {
			return 1 << 20
		}
		return ampleDisk
	})
	job := b.begin(plan)
	b.errorSays(job.Wait(), "must stay free")
	stopped := job.Snapshot()
	if stopped.Done == 0 || stopped.Remaining != int64(len(b.contents())) || !stopped.Resumable() {
		t.Fatalf("stopped with %+v", stopped)
	}
	b.allDone(b.undo(stopped.ID), stopped.Done)
	b.holds(before)
}

func TestFinishedJobsTellTheDoctorWhatTheyCleaned(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 3, 10)
	job := b.run(deleting("old:"))
	if cleaned := b.store.Cleaned(b.topology); len(cleaned) != 1 || !cleaned[0].Selector.MatchName(keyspace.Key{Name: "old:9"}) {
		t.Fatalf("cleaned %+v", cleaned)
	}
	if cleaned := b.store.Cleaned(start(t).topology); len(cleaned) > 0 {
		t.Fatalf("another server was cleaned of %+v", cleaned)
	}
	if b.undo(job.ID); len(b.store.Cleaned(b.topology)) > 0 {
		t.Fatal("an undone job still counts")
	}
}
