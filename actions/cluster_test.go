package actions_test

import (
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestJobsCrossSlots(t *testing.T) {
	t.Parallel()
	b, _ := startCluster(t, false)
	alone := start(t)
	b.fill("old:", 300, 10)
	keys := 300 + b.fillEveryKind("old:") + 2
	b.grow("old:{tag}:giant", "set", giantLength)
	b.grow("old:{}:odd}", "set", giantLength)
	before := b.contents()

	b.allDone(b.undo(b.run(expiring("old:", time.Minute)).ID), keys)
	job := b.run(deleting("old:"))
	b.holds(nil)
	b.allDone(b.undo(job.ID), keys)
	b.holds(before)

	b.allDone(b.run(moving("old:", alone)), keys)
	alone.holds(before)
	alone.allDone(alone.run(moving("old:", b)), keys)
	b.holds(before)
}

func TestAJobFollowsMovedAndAsk(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"+@scripting", "-@scripting"} {
		b, cluster := startCluster(t, false)
		for _, node := range cluster.Primaries {
			testserver.Do(t, node, "acl", "setuser", "default", rule)
		}
		// Both tags are in the first primary's slots.
		b.fill("old:{b}:", 20, 10)
		b.fill("old:{f}:", 20, 10)
		before := b.contents()
		plan := b.plan(deleting("old:"))
		from, to := cluster.Primaries[0], cluster.Primaries[1]
		b.beforeWrites(func(call int64) {
			if call == 1 {
				testserver.Check(t, cluster.MoveSlot(t.Context(), server.Slot("b"), from, to))
				testserver.Check(t, cluster.Migrate(t.Context(), server.Slot("f"), from, to, 10))
			}
		})
		job := b.finish(plan)
		b.allDone(job, 40)
		b.holds(nil)
		b.allDone(b.undo(job.ID), 40)
		b.holds(before)
	}
}

func TestAJobSurvivesAFailover(t *testing.T) {
	t.Parallel()
	b, cluster := startCluster(t, true)
	b.fill("old:", 3000, 10)
	job := b.underWay(deleting("old:"))
	testserver.Check(t, cluster.Failover(t.Context(), 1))
	job.Throttle().SetRate(0)
	testserver.Check(t, job.Wait())
	b.allDone(job.Snapshot(), 3000)
	b.allDone(b.undo(job.Snapshot().ID), 3000)
	var keys int64
	for _, primary := range cluster.Primaries {
		keys += primary.Client.DBSize(t.Context()).Val()
	}
	if keys != 3000 {
		t.Fatalf("%d keys came back", keys)
	}
}
