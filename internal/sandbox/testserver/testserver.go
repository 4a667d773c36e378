// Package testserver gives tests real servers that end with the test. Without a server
// binary the test fails: it is never skipped.
package testserver

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
)

// Start runs the default server with the given lines of redis.conf.
func Start(tb testing.TB, config ...string) *sandbox.Server {
	tb.Helper()
	return StartWith(tb, sandbox.Options{Config: config})
}

// StartWith runs a server with the given options.
func StartWith(tb testing.TB, options sandbox.Options) *sandbox.Server {
	tb.Helper()
	s, err := sandbox.Start(tb.Context(), options)
	return untilCleanup(tb, s, err)
}

// Binaries returns the servers listed in $RDTOP_TEST_SERVERS, for tests that cross versions,
// or else only the default one.
func Binaries(tb testing.TB) []string {
	tb.Helper()
	if listed := filepath.SplitList(os.Getenv("RDTOP_TEST_SERVERS")); len(listed) > 0 {
		return listed
	}
	binary, err := sandbox.FindBinary()
	if err != nil {
		tb.Fatal(err)
	}
	return []string{binary}
}

// Connect connects rdtop to a target.
func Connect(tb testing.TB, target server.Target) *server.Topology {
	tb.Helper()
	topology, err := server.Connect(tb.Context(), target)
	return untilCleanup(tb, topology, err)
}

// Do runs one command on the server's own client, and fails the test on an error.
func Do(tb testing.TB, s *sandbox.Server, args ...any) {
	tb.Helper()
	if err := s.Client.Do(tb.Context(), args...).Err(); err != nil {
		tb.Fatalf("%v: %v", args[0], err)
	}
}
