package actions_test

import (
	"errors"
	"testing"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestASettingThatARemedyChangedCanBePutBack(t *testing.T) {
	t.Parallel()
	const name = "active-defrag-ignore-bytes"
	b := start(t)
	read := func() string { return b.client.ConfigGet(t.Context(), name).Val()[name] }
	old, fix := read(), doctor.Fix{Kind: doctor.Defrag, Node: b.server.Addr, Settings: []doctor.Setting{{Name: name, Value: "1048576"}}}

	job := b.finish(b.must(b.store.PlanRemedy(t.Context(), b.topology, fix)))
	if b.allDone(job, 1); read() != "1048576" {
		t.Fatalf("it is %s", read())
	}
	if b.allDone(b.undo(job.ID), 1); read() != old {
		t.Fatalf("it is %s, and was %s", read(), old)
	}

	target := b.server.Target()
	target.ReadOnly = true
	if _, err := b.store.PlanRemedy(t.Context(), testserver.Connect(t, target), fix); !errors.Is(err, server.ErrReadOnly) {
		t.Fatalf("a read-only target gave %v", err)
	}
}

func TestPurgeAndKill(t *testing.T) {
	t.Parallel()
	b := start(t)
	b.allDone(b.finish(b.must(b.store.PlanRemedy(t.Context(), b.topology, doctor.Fix{Kind: doctor.Purge, Node: b.server.Addr}))), 1)

	victim := b.server.Client.Conn()
	defer func() { _ = victim.Close() }()
	who, err := victim.ClientInfo(t.Context()).Result()
	testserver.Check(t, err)
	kill := doctor.Client{Node: b.server.Addr, ID: who.ID, Addr: who.Addr}.Kill()
	b.allDone(b.finish(b.must(b.store.PlanRemedy(t.Context(), b.topology, *kill))), 1)
	if again := b.finish(b.must(b.store.PlanRemedy(t.Context(), b.topology, *kill))); victim.Ping(t.Context()).Err() == nil || again.Gone != 1 {
		t.Fatalf("the client lives, or a second kill gave %+v", again.Counts)
	}
}
