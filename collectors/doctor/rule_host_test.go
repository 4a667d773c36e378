package doctor

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestFragmentationAndItsFix(t *testing.T) {
	v := newVisit(t)
	quiet(t, v.glance(), Fragmentation) // although the headline ratio of an empty server is over 10
	v.fill("cart", 56000, 830)
	v.load(56000*15/16, func(n int) []any { return []any{"del", fmt.Sprint("cart:", n+n/15)} }) // all but every sixteenth
	f := fires(t, v.until(Fragmentation, true, v.glance), Fragmentation, Warning, "wastes")

	for _, setting := range f.Fix.Settings {
		if err := v.Client.ConfigSet(v.Context(), setting.Name, setting.Value).Err(); err != nil && setting.Name == "activedefrag" {
			t.Log("this build cannot defragment:", err)
			return
		} else if err != nil {
			t.Fatal(err)
		}
	}
	v.until(Fragmentation, false, v.glance)
}

func TestPurgeableAndItsFix(t *testing.T) {
	v := newVisit(t, "jemalloc-bg-thread no")
	v.fill("page", 12000, 8000)
	quiet(t, v.glance(), Purgeable)
	v.load(11999, func(n int) []any { return []any{"del", fmt.Sprint("page:", n)} })
	testserver.Await(t, "freed pages", func() bool { return v.info("allocator_rss_bytes") > vitals.NotableWaste })
	v.arrive(v.Target())
	if f := fires(t, v.glance(), Purgeable, Warning, "still resident"); f.Fix.Kind != Purge {
		t.Errorf("%+v", f.Fix)
	}
	quiet(t, v.replayed(server.Info{"rdb_bgsave_in_progress": "1"}), Purgeable)

	v.do("memory", "purge")
	v.until(Purgeable, false, v.glance)
}

// replayed judges the server's own INFO with some fields replaced, for states that would take
// the whole host to provoke.
func (v *visit) replayed(fields server.Info) *Snapshot {
	reading := *v.doctor.topology.Nodes()[0].Last()
	reading.Info = maps.Clone(reading.Info)
	maps.Copy(reading.Info, fields)
	sample := vitals.NewSample(&reading)
	status := vitals.Status{Addr: v.Addr, Sample: sample, Recent: []*vitals.Sample{sample}}
	return &Snapshot{Findings: diagnose(&evidence{nodes: []*node{newNode(status, v.doctor.lists[v.Addr], 0)}})}
}

func onHost(usedMB, residentMB int64) server.Info {
	return server.Info{"used_memory": fmt.Sprint(usedMB << 20), "used_memory_rss": fmt.Sprint(residentMB << 20), "total_system_memory": fmt.Sprint(int64(16000) << 20)}
}

func TestSwapping(t *testing.T) {
	v := newVisit(t)
	quiet(t, v.replayed(onHost(20, 8)), Swapping)
	quiet(t, v.replayed(onHost(4000, 4200)), Swapping)
	fires(t, v.replayed(onHost(4000, 1600)), Swapping, Critical, "Only 40%")
}

func TestNoLimitAndForkRisk(t *testing.T) {
	v := newVisit(t)
	calm(t, v.glance())
	crowded := onHost(12000, 12000)
	fires(t, v.replayed(crowded), NoLimit, Warning, "takes 75% of its host")
	quiet(t, v.replayed(crowded), ForkRisk) // it never saves

	v.do("config", "set", "save", "3600 1")
	v.do("config", "set", "maxmemory", "13000mb")
	v.glance()
	fires(t, v.replayed(crowded), ForkRisk, Warning, "may need 5.9 GiB")
	quiet(t, v.replayed(crowded), NoLimit)
	calm(t, v.replayed(onHost(4000, 4200)))
}

func TestPersistence(t *testing.T) {
	v := newVisit(t, "save 3600 1")
	save := func() {
		testserver.Await(t, "a save to start", func() bool { return v.Client.BgSave(v.Context()).Err() == nil })
	}
	obstacle := filepath.Join(v.Dir, "dump.rdb")
	testserver.Check(t, os.Mkdir(obstacle, 0o700))
	save()
	fires(t, v.until(Persistence, true, v.glance), Persistence, Critical, "refuses writes")
	if err := v.Client.Set(v.Context(), "a", 1, 0).Err(); server.StateOf(err) != server.SaveFailed || v.doctor.monitor.Snapshot().Total.State != server.SaveFailed {
		t.Fatalf("the write gave %v", err)
	}

	testserver.Check(t, os.Remove(obstacle))
	save()
	quiet(t, v.until(Persistence, false, v.glance), Persistence)
}
