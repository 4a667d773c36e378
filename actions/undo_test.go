package actions_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestUndoOverwritesNothing(t *testing.T) {
	t.Parallel()
	b, spare := start(t), start(t)
	b.do("mset", "old:taken", "saved", "old:free", "saved")
	b.do("set", "old:brief", "saved", "ex", 900)
	plan := b.plan(deleting("old:"))
	b.do("pexpire", "old:brief", 2000)
	ends := time.Now().Add(2100 * time.Millisecond)
	job := b.finish(plan)
	b.do("set", "old:taken", "new")
	time.Sleep(time.Until(ends))

	undo := b.undo(job.ID)
	b.counted(undo, journal.Counts{Done: 1, Skipped: 1, Gone: job.Done - 2})
	if b.left(undo, "old:taken", "--add-prefix"); job.Done == 3 {
		b.left(undo, "old:brief", "run out")
	}
	b.finish(b.must(b.store.PlanUndo(t.Context(), job.ID, b.serversWith(), actions.UndoRequest{Prefix: "was:"})))
	b.finish(b.must(b.store.PlanUndo(t.Context(), job.ID, spare.serversWith(), actions.UndoRequest{Elsewhere: true})))
	if b.get("old:taken") != "new" || b.get("was:old:taken") != "saved" || spare.get("old:taken") != "saved" {
		t.Fatalf("here %v, there %v", b.contents(), spare.contents())
	}
}

func TestUndoStopsRatherThanEvict(t *testing.T) {
	t.Parallel()
	b := start(t, "maxmemory-policy allkeys-lru")
	b.store.SetPatience(time.Second)
	b.fill("kept:", 500, 1000)
	b.fill("old:", 3000, 1000)
	b.fill("old:big:", 1, 3<<20)
	before := b.contents()
	job := b.run(deleting("old:"))
	b.do("config", "set", "maxmemory", b.counter("used_memory")+2<<20)

	plan := b.must(b.store.PlanUndo(t.Context(), job.ID, b.serversWith(), actions.UndoRequest{}))
	b.says(plan, "rather than cause evictions")
	undo := b.begin(plan)
	b.errorSays(undo.Wait(), "no room")
	if stopped := undo.Snapshot(); stopped.Done == 0 || stopped.Remaining == 0 || b.counter("evicted_keys") > 0 {
		t.Fatalf("%+v, with %d evictions", stopped.Counts, b.counter("evicted_keys"))
	}
	b.do("config", "set", "maxmemory", 0)
	b.allDone(b.undo(job.ID), 3001)
	b.holds(before)
}

func TestUndoNamesADamagedValueAndRestoresTheRest(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 20, 10)
	b.do("set", "old:7", "a value to find")
	job := b.run(deleting("old:"))
	path := filepath.Join(b.dir, "jobs", string(job.ID), "journal")
	data, err := os.ReadFile(path)
	testserver.Check(t, err)
	testserver.Check(t, os.WriteFile(path, []byte(strings.Replace(string(data), "to find", "to fine", 1)), 0o600))

	undo := b.undo(job.ID)
	b.counted(undo, journal.Counts{Done: 19, Failed: 1})
	b.left(undo, "old:7", "damaged")
}

func TestAJobWithoutUndoSaysSo(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.fill("old:", 2000, 200)
	request := deleting("old:")
	request.NoUndo = true
	plan := b.plan(request)
	b.says(plan, "cannot be undone")
	job := b.finish(plan)
	b.allDone(job, 2000)
	if found, _ := b.store.Find(job.ID); found.DiskBytes > 2000*40 {
		t.Fatalf("its files take %d bytes", found.DiskBytes)
	}
	_, err := b.store.PlanUndo(t.Context(), job.ID, b.serversWith(), actions.UndoRequest{})
	b.errorSays(err, "saved nothing")
}
