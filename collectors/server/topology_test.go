package server_test

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestClusterKeysAreFoundWhereverTheyGo(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c, err := sandbox.StartCluster(ctx, sandbox.Options{Password: "secret"}, 2, true)
	check(t, err)
	t.Cleanup(c.Close)
	first, second := c.Primaries[0], c.Primaries[1]
	topology := testserver.Connect(t, c.Replicas[1].Target())
	if nodes := topology.Nodes(); len(nodes) != 2 || nodes[0].Addr != first.Addr || !topology.Clustered() || !nodes[0].Can.Memory {
		t.Fatalf("from a replica's address: %+v", nodes)
	}

	names := rapid.SliceOf(rapid.SampledFrom([]byte("{}ab\x00\xff")))
	for seed := range 300 {
		name := string(names.Example(seed))
		if want := first.Client.ClusterKeySlot(ctx, name).Val(); int64(server.Slot(keyspace.Name(name))) != want {
			t.Fatalf("%q is in slot %d, not %d", name, want, server.Slot(keyspace.Name(name)))
		}
	}

	key, slot := keyspace.Key{Name: "a"}, server.Slot("a")
	wantAt := func(s *sandbox.Server, asking bool) {
		t.Helper()
		site, err := topology.Locate(ctx, key)
		if err != nil || site.Node.Addr != s.Addr || site.Asking != asking {
			t.Fatalf("want %s; got %+v, error %v", s.Addr, site, err)
		}
		check(t, do(t, site, "get", "a"))
	}
	testserver.Do(t, second, "set", "a", 1)
	wantAt(second, false)
	wrong := topology.Nodes()[0].DB(0)
	for _, command := range [][]any{{"get", "a"}, {"eval", "return redis.call('get', ARGV[1])", 0, "a"}} {
		if err := do(t, wrong, command...); !server.IsRedirect(err) {
			t.Errorf("%v at the wrong node: %v", command, err)
		}
	}
	alone := first.Target()
	alone.OneNode = true
	if _, err := testserver.Connect(t, alone).Locate(ctx, key); !errors.Is(err, server.ErrOtherNode) {
		t.Errorf("with one node: %v", err)
	}

	check(t, c.Migrate(ctx, slot, second, first, 1))
	wantAt(first, true)
	check(t, c.MoveSlot(ctx, slot, second, first))
	wantAt(first, false)

	testserver.Await(t, "the replica", func() bool {
		knowsOfTheMove := strings.Contains(c.Replicas[0].Client.ClusterNodes(ctx).Val(), " 0-8191 15495")
		return knowsOfTheMove && c.Replicas[0].Client.DBSize(ctx).Val() == 1
	})
	old := topology.Nodes()[0]
	first.Kill()
	check(t, c.Failover(ctx, 0))
	wantAt(c.Primaries[0], false)
	if heir := topology.Successor(old); heir.Addr != c.Primaries[0].Addr {
		t.Errorf("the successor is %s", heir.Addr)
	}
}

func TestSentinelFailoverIsFollowed(t *testing.T) {
	t.Parallel()
	ctx, primary := t.Context(), testserver.StartWith(t, sandbox.Options{Password: "secret"})
	replica := testserver.StartReplica(t, primary)
	sentinel, down := testserver.StartSentinel(t, primary), testserver.Start(t)
	down.Kill()
	target := server.Target{Network: "tcp", Addr: down.Addr + "," + sentinel.Addr, Master: sandbox.SentinelMaster, Password: "secret"}
	topology := testserver.Connect(t, target)
	old := topology.Nodes()[0]
	if old.Addr != primary.Addr {
		t.Fatalf("the primary is not %s", old.Addr)
	}
	for want, wrong := range map[string]server.Target{
		"no primary named": {Network: "tcp", Addr: sentinel.Addr, Master: "other"},
		"is a Sentinel":    sentinel.Target(),
		"not a Sentinel":   {Network: "tcp", Addr: primary.Addr, Master: "main", Password: "secret"},
	} {
		if _, err := server.Connect(ctx, wrong); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}

	testserver.Await(t, "a failover to start", func() bool { return sentinel.Client.Do(ctx, "sentinel", "failover", target.Master).Err() == nil })
	testserver.Await(t, "the new primary", func() bool { return topology.Nodes()[0].Addr == replica.Addr })
	if err := do(t, old.DB(0), "set", "k", "v"); !errors.Is(err, server.ErrFailedOver) {
		t.Errorf("a write to the old primary gave %v", err)
	}
	check(t, do(t, topology.Nodes()[0].DB(0), "set", "k", "v"))
}
