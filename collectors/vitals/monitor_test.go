package vitals_test

import (
	"math"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// await polls until the total satisfies the condition.
func await(t *testing.T, monitor *vitals.Monitor, holds func(*vitals.Status) bool) *vitals.Status {
	t.Helper()
	var total *vitals.Status
	testserver.Await(t, "the vitals", func() bool {
		monitor.Poll(t.Context())
		total = &monitor.Snapshot().Total
		return holds(total)
	})
	return total
}

func in(state server.State) func(*vitals.Status) bool {
	return func(s *vitals.Status) bool { return s.State == state }
}

func TestRatesAreTheApplicationsOwn(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testserver.Start(t)
	testserver.Do(t, s, "set", "here", "1", "ex", 1000)
	topology := testserver.Connect(t, s.Target())
	monitor := vitals.NewMonitor(topology)
	before := await(t, monitor, in(server.Healthy)).Sample

	for _, name := range []string{"here", "absent", "absent", "absent"} {
		s.Client.Get(ctx, name)
	}
	for range 50 {
		if err := topology.Nodes()[0].DB(0).Exec(ctx, redis.NewIntCmd(ctx, "pttl", "here")); err != nil {
			t.Fatal(err)
		}
	}
	testserver.Do(t, s, "config", "set", "maxmemory", "1")
	s.Client.Set(ctx, "refused", "1", 0)

	after := await(t, monitor, func(s *vitals.Status) bool { return s.Sample.Memory.Limited() }).Sample
	rates := vitals.Between(before, after)
	if math.Abs(rates.HitRate().Value-0.25) > 1e-9 || rates.Uncorrected || math.Round(rates.OOMErrors.Value*rates.Window.Seconds()) != 1 {
		t.Errorf("%+v", rates)
	}
	if keys, expires := after.Keys(); keys != 1 || expires != 1 || after.Memory.Fragmented() {
		t.Errorf("%+v", after)
	}
}

func TestRatesStartAfreshAfterResetstat(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	s.Client.Get(t.Context(), "absent")
	monitor := vitals.NewMonitor(testserver.Connect(t, s.Target()))
	testserver.Do(t, s, "config", "resetstat")
	await(t, monitor, func(s *vitals.Status) bool { return len(s.History) > 0 })
	if first := monitor.Snapshot().Total.History[0]; first.Evictions.Known {
		t.Errorf("a rate spans the reset: %+v", first)
	}
	await(t, monitor, func(s *vitals.Status) bool { return s.Rates.Evictions.Known })
}

func TestLastValuesStayWhileDisconnected(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	testserver.Do(t, s, "set", "lost-in-the-crash", "1")
	monitor := vitals.NewMonitor(testserver.Connect(t, s.Target()))
	s.Kill()
	total := await(t, monitor, func(s *vitals.Status) bool { return s.Stale && s.State != server.Healthy })
	if keys, _ := total.Sample.Keys(); keys != 1 || !total.Stale || total.Problem == "" || total.History[len(total.History)-1].Used.Known {
		t.Errorf("%+v", total)
	}
	if err := s.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	total = await(t, monitor, in(server.Healthy))
	if keys, _ := total.Sample.Keys(); keys != 0 || total.Stale {
		t.Errorf("after the restart: %+v", total)
	}
}

func TestAStoppedServerIsStalledAndRecovers(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	monitor := vitals.NewMonitor(testserver.Connect(t, s.Target()))
	for _, step := range []struct {
		signal syscall.Signal
		state  server.State
	}{{syscall.SIGSTOP, server.Stalled}, {syscall.SIGCONT, server.Healthy}} {
		if err := s.Signal(step.signal); err != nil {
			t.Fatal(err)
		}
		await(t, monitor, in(step.state))
	}
}

func TestAnEndlessScriptIsBusy(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "lua-time-limit 10")
	monitor := vitals.NewMonitor(testserver.Connect(t, s.Target()))
	go s.Client.Eval(t.Context(), "while true do end", nil)
	await(t, monitor, in(server.Busy))
	testserver.Do(t, s, "script", "kill")
	await(t, monitor, in(server.Healthy))
}

func TestAFullHouseIsNamed(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	monitor := vitals.NewMonitor(testserver.Connect(t, s.Target()))
	testserver.Do(t, s, "config", "set", "maxclients", "1")
	await(t, monitor, in(server.Full))
}

func TestLoadingIsNamed(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "key-load-delay 20000", "rdbcompression no")
	// A server that is loading answers after every 2 MB.
	if err := s.Load(t.Context(), 100, func(n int) []any { return []any{"setrange", n, 200_000, "x"} }); err != nil {
		t.Fatal(err)
	}
	testserver.Do(t, s, "save")
	monitor := vitals.NewMonitor(testserver.Connect(t, s.Target()))
	restarted := make(chan error)
	go func() { restarted <- s.Restart(t.Context()) }()
	await(t, monitor, in(server.Loading))
	if err := <-restarted; err != nil {
		t.Fatal(err)
	}
	await(t, monitor, in(server.Healthy))
}
