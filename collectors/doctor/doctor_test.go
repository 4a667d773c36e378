package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/scenario"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// attend runs a monitor and a doctor until the test ends.
func attend(t *testing.T, target server.Target) *Doctor {
	topology := testserver.Connect(t, target)
	monitor := vitals.NewMonitor(topology)
	d := New(topology, monitor, scan.New(topology, server.NewThrottle(0)))
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	workers.Go(func() { monitor.Run(ctx) })
	workers.Go(func() { d.Run(ctx) })
	t.Cleanup(func() {
		stop()
		workers.Wait()
	})
	return d
}

func TestEachScenarioLeadsWithItsOwnCause(t *testing.T) {
	t.Parallel()
	causes := map[string]Rule{
		"clogged-cache": NoTTLClog, "fragmentation": Fragmentation, "big-key": BigKey, "client-buffers": ClientBuffers, "queue-backlog": QueueBacklog,
	}
	for _, s := range scenario.All {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			incident, err := s.Start(t.Context())
			testserver.Check(t, err)
			t.Cleanup(incident.Close)
			d := attend(t, incident.Target())
			testserver.Await(t, string(causes[s.Name]), func() bool {
				found := d.Snapshot().Findings
				return len(found) > 0 && found[0].Rule == causes[s.Name]
			})
		})
	}
}

func TestTheWorkerSharesAScanAndNoticesACleanUp(t *testing.T) {
	v := newVisit(t)
	v.fill("report", 500, 10)
	d := attend(t, v.Target())
	testserver.Check(t, d.Survey(survey.Options{}).Run(t.Context()))
	testserver.Await(t, "the scan to be judged", func() bool { return slices.Contains(d.Snapshot().Basis, "Every key was read: 500 keys.") })

	v.do("flushall")
	d.SetCleaned([]Cleaned{{Selector: keyspace.Selector{Prefixes: []keyspace.Name{"report:"}}, At: time.Now()}})
	v.fill("report", 100, 10)
	v.until(Regrowth, true, d.Snapshot)
}

func TestAServerThatDiesMakesTheExaminationPartial(t *testing.T) {
	v := newVisit(t)
	v.examine()
	v.Kill()
	v.glance()
	s, err := v.doctor.Examine(t.Context(), time.Millisecond, keyspace.Maybe[int]{}, false)
	if err == nil || !strings.Contains(strings.Join(s.Basis, " "), "The figures of "+v.Addr) {
		t.Errorf("%v: %q", err, s.Basis)
	}
}

func TestOneFullShardIsNamed(t *testing.T) {
	t.Parallel()
	cluster := testserver.StartCluster(t, 3, false, "maxmemory 16mb", "maxmemory-policy volatile-lru")
	target := cluster.Primaries[0].Target()
	site, err := testserver.Connect(t, target).Site(keyspace.Key{Name: "{hot}"})
	testserver.Check(t, err)
	v := &visit{T: t}
	for _, v.Server = range cluster.Primaries {
		if v.Addr == site.Node.Addr {
			break
		}
	}
	v.arrive(target)
	v.fill("{hot}:legacy", 3000, 3000)
	v.fill("{hot}:cache", 3000, 3000, "ex", 60)
	s := v.examine()
	snapshot := v.doctor.monitor.Snapshot()
	if f := fires(t, s, NoTTLClog, Critical, "{hot}:legacy:<n>"); f.Node != v.Addr || snapshot.Nodes[0].Addr != v.Addr {
		t.Errorf("%s is full, but %s is blamed and %s listed first", v.Addr, f.Node, snapshot.Nodes[0].Addr)
	}
	if total := snapshot.Total.Sample.Memory; total.Max.Value != 48<<20 || total.Pressure().Value > 0.6 {
		t.Errorf("%+v", total)
	}
}

func TestADeniedCommandIsNamedAndNotTriedAgain(t *testing.T) {
	v := newVisit(t)
	v.do("acl", "setuser", "reader", "on", ">pw", "~*", "+@all", "-client", "-slowlog", "-config", "-zrange")
	v.do("zadd", "mail:queue", time.Now().Unix(), "job")
	target := v.Target()
	target.User, target.Password = "reader", "pw"
	v.arrive(target)
	s := v.examine()
	if !strings.Contains(whyUnchecked(s, ClientBuffers), "CLIENT LIST") || !strings.Contains(whyUnchecked(s, QueueBacklog), "ZRANGE") || s.SlowLogMissing == "" {
		t.Errorf("%+v", s)
	}
	refusals := v.info("total_error_replies")
	v.examine()
	if again := v.info("total_error_replies"); again != refusals {
		t.Errorf("the server's errors went from %d to %d", refusals, again)
	}
}

func TestIdleTimesAreLeftAlone(t *testing.T) {
	v := newVisit(t)
	v.load(60*140, func(n int) []any { return []any{"zadd", fmt.Sprint("board:", n%60), n, n} })
	v.pushItems("board:60", 90)
	v.load(61, func(n int) []any {
		name := fmt.Sprint("board:", n)
		return []any{"restore", name, 0, v.Client.Dump(v.Context(), name).Val(), "replace", "idletime", 1000}
	})
	s := v.examine()
	for n := range 61 {
		if idle := v.Client.ObjectIdleTime(v.Context(), fmt.Sprint("board:", n)).Val(); idle < 990*time.Second {
			t.Fatalf("board:%d has been idle for %s", n, idle)
		}
	}
	if find(s.Findings, Encoding) == nil && !strings.Contains(whyUnchecked(s, Encoding), "--touch") {
		t.Errorf("%+v", s)
	}
}

func TestHistoryJoinsAFlickerAndKeepsTheWorst(t *testing.T) {
	t.Parallel()
	var c chronicle
	at := func(second int64, findings ...Finding) []Finding { return c.record(findings, time.Unix(second, 0)) }
	at(0, Finding{Rule: NoTTLClog, Severity: Critical})
	at(1)
	at(2, Finding{Rule: NoTTLClog, Severity: Warning})
	at(3)
	at(100, Finding{Rule: NoTTLClog, Severity: Warning})
	var episodes []string
	for _, f := range at(101) {
		episodes = append(episodes, fmt.Sprint(f.Severity, " ", f.FirstSeen.Unix(), f.LastSeen.Unix()))
	}
	if !slices.Equal(episodes, []string{"warning 100 100", "critical 0 2"}) {
		t.Error(episodes)
	}
}

func TestTheShellTakesAnyNameAsText(t *testing.T) {
	t.Parallel()
	names := []string{"", "a b", "it's", `$(echo x)`, "`echo x`", "~", "*", "a\nb", `\`, "!!", "{a,b}", "#", "\xff"}
	for seed := range 200 {
		names = append(names, rapid.String().Example(seed))
	}
	for i, name := range names {
		names[i] = keyspace.Spell(name)
	}
	echoed, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+commandLine(names...)).Output()
	if want := strings.Join(names, "\n") + "\n"; err != nil || string(echoed) != want {
		t.Errorf("got %q, %v; want %q", echoed, err, want)
	}
}

func TestASuggestedCommandReachesAServerThatWantsACertificate(t *testing.T) {
	t.Parallel()
	target := server.Target{Network: "unix", TLS: server.TLS{Enabled: true, CACert: "/my ca.pem", Cert: "/both.pem", SNI: "cache"}}
	const want = "redis-cli -h 10.0.0.7 -p 6380 --tls --cacert '/my ca.pem' --cert /both.pem --key /both.pem --sni cache bgsave"
	if got := (shell{target}).redis("10.0.0.7:6380", "bgsave"); got != want {
		t.Errorf("got %s", got)
	}
}

// crashing restarts its server in the middle of every stream.
type crashing struct {
	keyspace.Source
	server *sandbox.Server
}

func (c crashing) Stream(ctx context.Context, query keyspace.Query, emit func(keyspace.Batch) error) error {
	restart := sync.OnceValue(func() error { return c.server.Restart(ctx) })
	return c.Source.Stream(ctx, query, func(batch keyspace.Batch) error {
		if len(batch.Records) > 0 {
			if err := restart(); err != nil {
				return err
			}
		}
		return emit(batch)
	})
}

func TestAServerThatKeepsRestartingMakesTheExaminationPartial(t *testing.T) {
	v := newVisit(t)
	v.fill("key", 5000, 1)
	v.do("save")
	v.doctor.source = crashing{v.doctor.source, v.Server}
	_, err := v.doctor.Examine(t.Context(), time.Millisecond, keyspace.Maybe[int]{}, true)
	if !errors.As(err, new(*keyspace.PartialError)) || !strings.Contains(err.Error(), "came twice") {
		t.Error(err)
	}
}
