package tui

import (
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox/scenario"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func stage(t *testing.T, name string) *scenario.Incident {
	s, err := scenario.Find(name)
	testserver.Check(t, err)
	incident, err := s.Start(t.Context())
	testserver.Check(t, err)
	t.Cleanup(incident.Close)
	return incident
}

func TestFromACloggedCacheToRecovery(t *testing.T) {
	t.Parallel()
	cache := stage(t, "clogged-cache")
	u := sitDown(t, on(cache.Target()), 80, 24)
	u.Sees(`CRITICAL +Keys without a TTL hold`, `Evictions .* evicting`, cursorOn("legacy:report:<n>:<n>"))

	u.Type(space + "d")
	u.Sees(`DELETE 18,000 keys`, `Undo +values are saved first`)
	u.confirm("delete 18000")

	u.Sees(`DELETE done: 18,000 of 18,000`)
	u.Sees(`Evictions .* 0/s +stopped`, `Hit rate .* (9\d|100)%`)
	u.Loses(`CRITICAL|> .*legacy:report`)
	wantKeys(t, cache.Server, "legacy:*", 0)
	wantKeys(t, cache.Server, "queue:*", 3)

	u.Type("4")
	u.Sees(`cleared +no-ttl-clog`)
	u.Type("q")
	<-u.exited
	testserver.Check(t, u.err)
	u.Restored()
}

func TestAFixIsAppliedAndUndone(t *testing.T) {
	t.Parallel()
	incident := stage(t, "fragmentation")
	defragIs := func(want string) {
		t.Helper()
		if got := incident.Client.ConfigGet(t.Context(), "activedefrag").Val()["activedefrag"]; got != want {
			t.Fatalf("activedefrag is %q", got)
		}
	}
	u := sitDown(t, on(incident.Target()), 120, 40)
	u.Sees(`Fragmentation wastes`, `f fix`)
	u.Type("f")
	u.confirm("defrag")
	u.Sees(`FIX done: DEFRAG`)
	defragIs("yes")
	u.Type("U")
	u.confirm("undo")
	u.Sees(`UNDO done`)
	defragIs("no")
}

func TestAFindingLeadsToItsClientAndTheKill(t *testing.T) {
	t.Parallel()
	u := sitDown(t, on(stage(t, "client-buffers").Target()), 120, 40)
	u.Sees(`(CRITICAL|WARNING) .*[cC]lient`)
	u.Type(enter)
	u.Sees(`\[Clients\]`, `> +[\d.]+ MiB`, `f kill the client`, `Remedy `, `MiB of unread`)
	u.Type("f")
	u.Sees(`KILL client`)
	u.confirm("kill")
	u.Sees(`FIX done: KILL client catalog-exporter`)
}

func TestAFixThatTheServerRefusesIsNotCalledDone(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	u.Type("4l")
	u.Sees(`f kill the client`)
	u.Type("f")
	u.Sees(`KILL client`)
	testserver.Do(t, s, "acl", "setuser", "default", "-client")
	u.confirm("kill")
	u.Sees(`FIX failed: NOPERM`)
	u.Type("5")
	u.Sees(`remedy +failed`)
}
