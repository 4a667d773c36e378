package server_test

import (
	"context"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func work(t *testing.T, node *server.Node) {
	t.Helper()
	cmds := make([]redis.Cmder, 200)
	for i := range cmds {
		cmds[i] = redis.NewIntCmd(t.Context(), "pttl", "key")
	}
	check(t, node.DB(0).Work(t.Context(), cmds...))
}

func TestGovernorGivesWayToOthersButNotToItself(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	node := connectNode(t, s.Target())
	testserver.Await(t, "every lane", func() bool { work(t, node); return node.Lanes() == server.MaxLanes })
	for range 300 {
		if work(t, node); node.Lanes() != server.MaxLanes {
			t.Fatalf("%d lanes on an idle server", node.Lanes())
		}
	}

	ctx, stop := context.WithCancel(t.Context())
	var application sync.WaitGroup
	application.Go(func() {
		for ctx.Err() == nil {
			_ = s.Load(ctx, 50, func(n int) []any { return []any{"set", n, n} })
		}
	})
	testserver.Await(t, "giving way", func() bool { work(t, node); return node.Yielding() && node.Lanes() == 1 })
	stop()
	application.Wait()
	testserver.Await(t, "full speed", func() bool { work(t, node); return !node.Yielding() && node.Lanes() == server.MaxLanes })

	used, _ := s.Info(t.Context()).Count("used_memory")
	testserver.Do(t, s, "config", "set", "maxmemory", used)
	testserver.Await(t, "one lane", func() bool { work(t, node); return node.Lanes() == 1 })
	testserver.Await(t, "no strain from memory", func() bool { return node.Strain(t.Context()) == "" })
}

// Watching the load takes an INFO before it and one after.
func TestTheFirstWorkWaitsForAGlanceOnlyIfOthersAreThere(t *testing.T) {
	t.Parallel()
	for _, others := range []int{0, 1} {
		s := testserver.Start(t)
		node := connectNode(t, s.Target())
		sent := func() int64 {
			reading, err := node.Read(t.Context(), 0)
			check(t, err)
			return reading.Own.Commands
		}
		before := sent()
		check(t, s.Load(t.Context(), others, func(int) []any { return []any{"ping"} }))
		check(t, node.DB(0).Work(t.Context(), redis.NewCmd(t.Context(), "pttl", "key")))
		const readingAndWork = 2
		if infos := sent() - before - readingAndWork; (infos > 1) != (others > 0) {
			t.Errorf("%d other commands: %d INFOs before the work", others, infos)
		}
	}
}

func TestALazyFreeBacklogIsAStrain(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	node := connectNode(t, s.Target())
	// The backlog lasts some milliseconds, so it is made again until a reading catches it.
	testserver.Await(t, "the backlog", func() bool {
		testserver.Do(t, s, "eval", "for n = 1, 100000 do redis.call('set', n, 'value') end return 1", 0)
		testserver.Do(t, s, "flushall", "async")
		_, err := node.Read(ctx, 0)
		check(t, err)
		return strings.Contains(node.Strain(ctx), "deleted values still to free")
	})
	testserver.Await(t, "the end of the backlog", func() bool { return node.Strain(ctx) == "" })
}

func TestWorkIsNotSentWithoutInfo(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	node := connectNode(t, s.Target())
	testserver.Do(t, s, "acl", "setuser", "default", "-info")
	if err := node.DB(0).Work(ctx, redis.NewCmd(ctx, "set", "k", "v")); err == nil || s.Client.Exists(ctx, "k").Val() != 0 {
		t.Fatalf("work went ahead blindly: %v", err)
	}
	testserver.Await(t, "a reason", func() bool { return strings.Contains(node.Strain(ctx), "INFO") })
}

func TestLaggingReplicaIsAStrain(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	replica, node := testserver.StartReplica(t, s), connectNode(t, s.Target())
	testserver.Await(t, "the replica", func() bool { return s.Info(ctx).Nested("slave0")["state"] == "online" })
	check(t, replica.Signal(syscall.SIGSTOP))
	testserver.Await(t, "the lag", func() bool { return strings.HasPrefix(node.Strain(ctx), "replica "+replica.Addr+" lags") })
	check(t, replica.Signal(syscall.SIGCONT))
	testserver.Await(t, "the end of the lag", func() bool { return node.Strain(ctx) == "" })
}
