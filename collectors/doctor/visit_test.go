package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// visit is a doctor at a real server, taken through its steps by hand so that tests need not
// wait for its clock.
type visit struct {
	*testing.T
	*sandbox.Server
	doctor *Doctor
}

func newVisit(t *testing.T, config ...string) *visit {
	t.Helper()
	t.Parallel()
	v := &visit{T: t, Server: testserver.Start(t, config...)}
	v.arrive(v.Target())
	return v
}

// arrive brings a new doctor, whose window starts now.
func (v *visit) arrive(target server.Target) {
	target.ReadOnly = true
	topology := testserver.Connect(v.T, target)
	v.doctor = New(topology, vitals.NewMonitor(topology), scan.New(topology, server.NewThrottle(0)))
}

func (v *visit) arriveAndTouch() {
	target := v.Target()
	target.MayTouch = true
	v.arrive(target)
}

func (v *visit) do(args ...any) { v.Helper(); testserver.Do(v.T, v.Server, args...) }

func (v *visit) load(count int, command func(n int) []any) {
	v.Helper()
	testserver.Check(v.T, v.Load(v.Context(), count, command))
}

// fill writes strings named prefix:<n>, with the options of SET.
func (v *visit) fill(prefix string, count, size int, options ...any) {
	v.Helper()
	value := strings.Repeat("v", size)
	v.load(count, func(n int) []any { return append([]any{"set", fmt.Sprint(prefix, ":", n), value}, options...) })
}

func (v *visit) info(field string) int64 {
	n, _ := server.ParseInfo(v.Client.Info(v.Context()).Val()).Count(field)
	return n
}

// glance judges by INFO and the lists alone.
func (v *visit) glance() *Snapshot {
	v.doctor.monitor.Poll(v.Context())
	clear(v.doctor.lists)
	v.doctor.refreshLists(v.Context())
	return v.doctor.judge(time.Minute)
}

// examine reads every key first.
func (v *visit) examine() *Snapshot { return v.examineSample(0) }

func (v *visit) examineSample(keys int64) *Snapshot {
	v.Helper()
	testserver.Check(v.T, v.doctor.sample(v.Context(), keyspace.Query{Sample: keys}))
	v.doctor.lookClosely(v.Context())
	v.doctor.soundQueues(v.Context(), true)
	return v.glance()
}

func find(findings []Finding, rule Rule) *Finding {
	if at := slices.IndexFunc(findings, func(f Finding) bool { return f.Rule == rule }); at >= 0 {
		return &findings[at]
	}
	return nil
}

func whyUnchecked(s *Snapshot, rule Rule) string {
	for _, u := range s.Unchecked {
		if u.Rule == rule {
			return u.Why
		}
	}
	return ""
}

// fires requires a finding whose summary holds the words.
func fires(t *testing.T, s *Snapshot, rule Rule, severity Severity, words string) *Finding {
	t.Helper()
	f := find(s.Findings, rule)
	if f == nil || f.Severity != severity || !strings.Contains(f.Summary, words) || len(f.Evidence) == 0 || f.Remedy == "" {
		t.Fatalf("want %s %s saying %q; got %+v, unchecked %v", severity, rule, words, s.Findings, s.Unchecked)
	}
	return f
}

// quiet requires that the rule was checked, and found nothing.
func quiet(t *testing.T, s *Snapshot, rule Rule) {
	t.Helper()
	if f, why := find(s.Findings, rule), whyUnchecked(s, rule); f != nil || why != "" {
		t.Fatalf("%s is not quiet: %+v %s", rule, f, why)
	}
}

// until looks again and again, for figures that the server brings up to date on its own clock.
func (v *visit) until(rule Rule, found bool, look func() *Snapshot) (s *Snapshot) {
	v.Helper()
	testserver.Await(v.T, fmt.Sprint(rule, " found: ", found), func() bool {
		s = look()
		return (find(s.Findings, rule) != nil) == found
	})
	return s
}

func selects(t *testing.T, f *Finding, name keyspace.Name, other keyspace.Name) {
	t.Helper()
	if !f.Selector.MatchName(keyspace.Key{Name: name}) || f.Selector.MatchName(keyspace.Key{Name: other}) {
		t.Errorf("%s should select %s and not %s", f.Selector, name, other)
	}
}

func calm(t *testing.T, s *Snapshot) {
	t.Helper()
	if len(s.Findings) > 0 && s.Findings[0].Severity > Note {
		t.Fatalf("a healthy server got %+v", s.Findings)
	}
}
