package testserver

import (
	"testing"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/proxy"
)

// StartCluster runs a cluster of the default server, with the given lines of redis.conf.
func StartCluster(tb testing.TB, shards int, withReplicas bool, config ...string) *sandbox.Cluster {
	tb.Helper()
	cluster, err := sandbox.StartCluster(tb.Context(), sandbox.Options{Config: config}, shards, withReplicas)
	return untilCleanup(tb, cluster, err)
}

// StartReplica runs a replica that is in step with the primary.
func StartReplica(tb testing.TB, primary *sandbox.Server) *sandbox.Server {
	tb.Helper()
	replica, err := primary.StartReplica(tb.Context())
	return untilCleanup(tb, replica, err)
}

// StartSentinel runs a Sentinel that knows the primary as [sandbox.SentinelMaster].
func StartSentinel(tb testing.TB, primary *sandbox.Server) *sandbox.Server {
	tb.Helper()
	sentinel, err := primary.StartSentinel(tb.Context())
	return untilCleanup(tb, sentinel, err)
}

// StartProxy runs a proxy in front of the server.
func StartProxy(tb testing.TB, s *sandbox.Server) *proxy.Proxy {
	tb.Helper()
	p, err := proxy.Start(s.Addr)
	return untilCleanup(tb, p, err)
}

func untilCleanup[T interface{ Close() }](tb testing.TB, started T, err error) T {
	tb.Helper()
	Check(tb, err)
	tb.Cleanup(started.Close)
	return started
}

// Check fails the test on an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Await polls until the condition holds, and fails the test if it does not within a minute.
func Await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}
