package scenario_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/sandbox/scenario"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestCloggedCacheRecoversOnceTheReportsAreDeleted(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	incident, err := scenario.All[0].Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer incident.Close()
	monitor := vitals.NewMonitor(testserver.Connect(t, incident.Target()))
	await := func(what string, holds func(vitals.Rates) bool) {
		t.Helper()
		testserver.Await(t, what, func() bool {
			time.Sleep(vitals.FirstWindow) // a window with enough reads in it
			monitor.Poll(ctx)
			return holds(monitor.Snapshot().Total.Rates)
		})
	}
	await("trouble", func(r vitals.Rates) bool {
		return r.Evictions.Value > 0 && r.HitRate().Known && r.HitRate().Value < 0.6
	})

	if err := incident.Client.Unlink(ctx, incident.Client.Keys(ctx, "legacy:report:*").Val()...).Err(); err != nil {
		t.Fatal(err)
	}
	await("recovery", func(r vitals.Rates) bool { return r.Evictions.Value == 0 && r.HitRate().Value > 0.85 })

	incident.Close()
	if _, err := os.Stat(incident.Dir); !os.IsNotExist(err) {
		t.Errorf("the server's folder is still there: %v", err)
	}
}

func TestAnUnknownScenarioListsTheKnownOnes(t *testing.T) {
	t.Parallel()
	if _, err := scenario.Find("clog"); err == nil || !strings.Contains(err.Error(), "clogged-cache, fragmentation") {
		t.Fatal(err)
	}
}
