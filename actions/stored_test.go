package actions_test

import (
	"os"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// testdata/v1 holds a delete and a move with --replace, as format 1 stores them. Never write it again.
func TestJobsOfFormatOneOpenWhole(t *testing.T) {
	t.Parallel()
	b := start(t)
	testserver.Check(t, os.CopyFS(b.dir, os.DirFS("testdata/v1")))
	jobs, err := b.store.List()
	if err != nil || len(jobs) != 2 || jobs[0].Action != actions.Move || jobs[1].Done != 2 {
		t.Fatalf("%+v, error %v", jobs, err)
	}
	for _, job := range jobs {
		b.finish(b.must(b.store.PlanUndo(t.Context(), job.ID, b.serversWith(), actions.UndoRequest{Elsewhere: true})))
	}
	b.holds(testserver.Contents{
		"a:string": {Value: "string text", Expiry: time.UnixMilli(4102444800000)}, "a:hash": {Value: `hash map["f":"v"]`},
		"b:list": {Value: `list ["x" "y"]`}, "b:stream": {Value: `stream [["1-1" ["f" "v"]]]`},
		"b:taken": {Value: "string ours"}, "b:taken:rdtop-replaced": {Value: "string theirs"},
	})
}
