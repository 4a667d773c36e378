package scan_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func wantPartial(t *testing.T, got result, cause string) {
	t.Helper()
	if !errors.As(got.err, new(*keyspace.PartialError)) || !strings.Contains(got.err.Error(), cause) || got.Complete {
		t.Fatalf("want a partial result that names %q; got %v", cause, got.err)
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	const plain, tagged = 12_000, 8000
	ctx, c := t.Context(), testserver.StartCluster(t, 2, false)
	check(t, c.Load(ctx, plain, numbered("key:")))
	// The tag's slot, 15495, comes late in its node's scan.
	check(t, c.Load(ctx, tagged, numbered("{a}:")))
	first, second := c.Primaries[0], c.Primaries[1]

	t.Run("all primaries are merged", func(t *testing.T) {
		got := stream(t, scanner(t, c.Target()), keyspace.Query{})
		got.wantExactly(t, plain+tagged)
		if node := got.record("{a}:0").Node; node != second.Addr || len(got.Parts) != 2 {
			t.Errorf("node %q, parts %+v", node, got.Parts)
		}
		prefix := &keyspace.Selector{Prefixes: []keyspace.Name{"{a}:"}}
		stream(t, scanner(t, c.Target()), keyspace.Query{Selector: prefix}).wantExactly(t, tagged)
	})
	t.Run("a hash tag does not bias a sample", func(t *testing.T) {
		got, seen := stream(t, scanner(t, c.Target()), keyspace.Query{Sample: 4000}), 0.0
		for key := range got.records {
			if key.Name[0] == '{' {
				seen++
			}
		}
		if share := seen / float64(got.emitted); got.err != nil || got.emitted > 5000 || math.Abs(share-0.4) > 0.04 {
			t.Errorf("the tag has 40%% of the keys, but %.0f%% of a sample of %d; error %v", 100*share, got.emitted, got.err)
		}
	})
	t.Run("one node alone", func(t *testing.T) {
		target := first.Target()
		target.OneNode = true
		got := stream(t, scanner(t, target), keyspace.Query{})
		if got.wantExactly(t, int(first.Client.DBSize(ctx).Val())); !got.noted("only the keys of " + first.Addr) {
			t.Errorf("the coverage is not stated: %q", got.Notes)
		}
	})
	t.Run("a slot on the move loses no key", func(t *testing.T) {
		live, slot := scanner(t, c.Target()), server.Slot("{a}")
		check(t, c.Migrate(ctx, slot, second, first, 100))
		if got := stream(t, live, keyspace.Query{}); got.err != nil || len(got.records) != plain+tagged {
			t.Errorf("%d keys, error %v", len(got.records), got.err)
		}

		site := testserver.Connect(t, c.Target()).Nodes()[1].DB(0)
		moved := keyspace.Name(first.Client.ClusterGetKeysInSlot(ctx, slot, 1).Val()[0])
		records, refused, err := scan.Measure(ctx, site, []keyspace.Name{moved}, keyspace.Query{})
		if err != nil || len(records) != 0 || !server.IsRedirect(refused[moved]) {
			t.Errorf("a moved key gave %v, %v, %v", records, refused, err)
		}

		check(t, c.MoveSlot(ctx, slot, second, first))
		names := &keyspace.NameSet{}
		for n := range 50 {
			names.Add(keyspace.Name(fmt.Sprint("{a}:", n)), keyspace.Maybe[int]{})
		}
		stream(t, live, keyspace.Query{Selector: &keyspace.Selector{Names: names}}).wantExactly(t, 50)
	})
	t.Run("a lost node makes the result partial", func(t *testing.T) {
		before := scanner(t, c.Target())
		before.Patience = 100 * time.Millisecond
		second.Kill()
		for _, live := range []*scan.Scanner{before, scanner(t, c.Target())} {
			got := stream(t, live, keyspace.Query{})
			if wantPartial(t, got, second.Addr); int64(got.emitted) != first.Client.DBSize(ctx).Val() {
				t.Errorf("%d keys came from the node that is left", got.emitted)
			}
		}
	})
}

func TestKeysThatAllShareOneSlot(t *testing.T) {
	t.Parallel()
	c := testserver.StartCluster(t, 1, false)
	check(t, c.Load(t.Context(), 6000, numbered("{b}:")))
	stream(t, scanner(t, c.Target()), keyspace.Query{}).wantExactly(t, 6000)
}

func TestClusterWithReplicas(t *testing.T) {
	t.Parallel()
	const keys = 8000
	ctx, c := t.Context(), testserver.StartCluster(t, 2, true)
	check(t, c.Load(ctx, keys, numbered("key:")))
	testserver.Await(t, "the replicas", func() bool {
		return c.Replicas[0].Client.DBSize(ctx).Val()+c.Replicas[1].Client.DBSize(ctx).Val() == keys &&
			c.Primaries[0].Info(ctx).Nested("slave0")["state"] == "online" && c.Primaries[1].Info(ctx).Nested("slave0")["state"] == "online"
	})

	target := c.Replicas[0].Target()
	target.ScanReplica = true
	stream(t, scanner(t, target), keyspace.Query{}).wantExactly(t, keys)
	if asked := calls(t, c.Primaries[0], "scan") + calls(t, c.Primaries[0], "pttl") + calls(t, c.Primaries[0], "pexpiretime"); asked > 2 {
		t.Errorf("the primary got %d commands of the scan", asked)
	}

	live := scanner(t, c.Target())
	live.Patience = time.Minute
	got := stream(t, live, keyspace.Query{}, once(1, func() {
		c.Primaries[1].Kill()
		if err := c.Failover(ctx, 1); err != nil {
			t.Error(err)
		}
	}))
	if got.err != nil || len(got.records) != keys || !got.MayRepeat {
		t.Errorf("after a failover: %d keys, error %v, progress %+v", len(got.records), got.err, got.Progress)
	}
}

func TestScanReplicaKeepsOffThePrimary(t *testing.T) {
	t.Parallel()
	primary := startWithKeys(t, 500)
	target := primary.Target()
	target.ScanReplica = true
	live := scanner(t, target)
	if got := stream(t, live, keyspace.Query{}); got.err == nil || !strings.Contains(got.err.Error(), "no replica") {
		t.Fatalf("without a replica: %v", got.err)
	}

	testserver.StartReplica(t, primary)
	testserver.Await(t, "the replica", func() bool { return primary.Info(t.Context()).Nested("slave0")["state"] == "online" })
	got := stream(t, live, keyspace.Query{EveryDetail: true})
	if got.wantExactly(t, 500); calls(t, primary, "scan") != 0 || got.record("key:0").Idle.Known {
		t.Errorf("%d SCANs on the primary; record %+v", calls(t, primary, "scan"), got.record("key:0"))
	}
	idle := &keyspace.Selector{Conditions: keyspace.Conditions{Idle: time.Second}}
	if got := stream(t, live, keyspace.Query{Selector: idle}); !errors.Is(got.err, scan.ErrIdleUntrusted) {
		t.Errorf("a replica's idle times selected keys: %v", got.err)
	}
}
