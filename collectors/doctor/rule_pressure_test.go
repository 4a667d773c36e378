package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
)

func TestAnEmptyServerHasNoFindings(t *testing.T) {
	v := newVisit(t)
	if s := v.examine(); len(s.Findings) > 0 || len(s.Clients) == 0 || s.SlowLogMissing != "" {
		t.Fatalf("%+v", s)
	}
}

func TestNoTTLClog(t *testing.T) {
	v := newVisit(t, "maxmemory 12mb", "maxmemory-policy volatile-lru")
	v.fill("flag", 10000, 1)
	v.fill("cache", 4000, 3000, "ex", 3600)
	quiet(t, v.examine(), NoTTLClog)

	v.fill("it's $(legacy)", 2400, 3000)
	s := v.examine()
	f := fires(t, s, NoTTLClog, Critical, "Most are it's $(legacy):<n>.")
	selects(t, f, "it's $(legacy):7", "cache:7")
	if want := "rdtop delete " + v.Addr + ` --group 'it'\''s $(legacy):<n>' --no-ttl`; f.Commands[1] != want || !f.Selector.NoTTL || s.Findings[0].Rule != NoTTLClog {
		t.Errorf("%+v", s.Findings)
	}
}

func TestAClogPassesOnlyWellBelowWhereItBegan(t *testing.T) {
	v := newVisit(t, "maxmemory 12mb", "maxmemory-policy volatile-lru")
	v.fill("legacy", 2400, 3000)
	v.fill("cache", 4000, 3000, "ex", 3600)
	fires(t, v.examine(), NoTTLClog, Critical, "legacy:<n>")

	remove := func(from, count int) {
		v.load(count, func(n int) []any { return []any{"del", fmt.Sprint("legacy:", from+n)} })
	}
	stands := func() bool {
		return slices.ContainsFunc(v.glance().Findings, func(f Finding) bool { return f.Rule == NoTTLClog })
	}
	if remove(0, 800); !stands() {
		t.Error("the clog passed as soon as the server had some room")
	}
	remove(800, 1200)
	v.fill("cache", 4000, 3000, "ex", 3600)
	if stands() {
		t.Error("keys that have gone are still blamed")
	}
}

func TestWritesRefused(t *testing.T) {
	v := newVisit(t, "maxmemory-policy volatile-lru")
	v.fill("kept", 1500, 3000)
	v.do("config", "set", "maxmemory", "4mb")
	fires(t, v.glance(), WritesRefused, Critical, "no key has a TTL")
	v.Client.Set(v.Context(), "refused", 1, 0)
	fires(t, v.glance(), WritesRefused, Critical, "refuses writes")

	v.do("flushall")
	v.arrive(v.Target())
	quiet(t, v.glance(), WritesRefused)
}

// read looks up that many keys, a share of them absent, and writes enough to evict.
func (v *visit) read(lookups int, hitRate float64) {
	v.do("set", "hot", "1")
	v.load(lookups, func(n int) []any {
		if float64(n) < hitRate*float64(lookups) {
			return []any{"exists", "hot"}
		}
		return []any{"exists", "absent"}
	})
	v.fill(fmt.Sprint("cache:", time.Now().UnixNano()), 200, 3000)
}

func TestCacheTooSmall(t *testing.T) {
	v := newVisit(t, "maxmemory 12mb", "maxmemory-policy allkeys-lru")
	window := func(lookups int, early, late float64) *Snapshot {
		v.arrive(v.Target())
		v.read(lookups, early)
		v.glance()
		time.Sleep(vitals.Interval / 2)
		v.read(lookups, late)
		return v.glance()
	}
	v.fill("cache", 5000, 3000)
	calm(t, window(3000, 0.95, 0.95))
	quiet(t, window(3000, 0.2, 0.7), CacheTooSmall)
	quiet(t, window(4, 0.3, 0.3), CacheTooSmall)
	fires(t, window(3000, 0.3, 0.3), CacheTooSmall, Warning, "hit rate is 30%")
}

func TestWillFill(t *testing.T) {
	v := newVisit(t, "maxmemory 200mb", "maxmemory-policy volatile-lru")
	grow := func(prefix string, step func(n int) int, options ...any) *Snapshot {
		v.arrive(v.Target())
		v.examine()
		for n := range 8 {
			v.fill(fmt.Sprint(prefix, ":", n), step(n), 3000, options...)
			v.doctor.monitor.Poll(v.Context())
		}
		return v.examine()
	}
	steadily := func(int) int { return 200 }
	quiet(t, grow("session", steadily, "ex", 60), WillFill)
	quiet(t, grow("import", func(n int) int { return 1000 * max(0, 1-(n-3)*(n-3)) }), WillFill)
	selects(t, fires(t, grow("log", steadily), WillFill, Warning, "log:<n>:<n> grows most"), "log:1:1", "session:1:1")
}

func TestRegrowth(t *testing.T) {
	v := newVisit(t)
	v.fill("report", 100, 10, "ex", 3600)
	v.fill("other", 100, 10)
	v.doctor.SetCleaned([]Cleaned{{Selector: keyspace.Selector{Prefixes: []keyspace.Name{"report:"}}, At: time.Now()}})
	quiet(t, v.examine(), Regrowth)

	v.fill("report", 100, 10)
	f := fires(t, v.examine(), Regrowth, Warning, "report:<n> was cleaned")
	if !strings.HasPrefix(f.Evidence[0], "100 keys") {
		t.Error(f.Evidence)
	}
}
