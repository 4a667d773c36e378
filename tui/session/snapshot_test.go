package session

import (
	"testing"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestOnlyNewsIsWorthAFrame(t *testing.T) {
	t.Parallel()
	monitor := vitals.NewMonitor(testserver.Connect(t, testserver.Start(t).Target()))
	now := func(findings ...doctor.Finding) Snapshot {
		return Snapshot{Vitals: monitor.Snapshot(), Doctor: &doctor.Snapshot{Findings: findings}}
	}
	shown := now()
	if now().Outdates(shown) {
		t.Error("nothing has changed, but a frame is drawn")
	}
	if !now(doctor.Finding{Rule: "big-key"}).Outdates(shown) {
		t.Error("a new finding waits for the next poll")
	}
	if monitor.Poll(t.Context()); !now().Outdates(shown) {
		t.Error("a poll is not drawn")
	}
}
