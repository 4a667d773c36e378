package server_test

import (
	"errors"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestReadOnlyTargetSendsNoWrite(t *testing.T) {
	s := testserver.Start(t)
	testserver.Do(t, s, "set", "kept", "1")
	target := s.Target()
	target.ReadOnly = true
	site := testserver.Connect(t, target).Nodes()[0].DB(0)

	err := site.Exec(t.Context(), redis.NewIntCmd(t.Context(), "unlink", "kept"))
	if !errors.Is(err, server.ErrReadOnly) || s.Client.Exists(t.Context(), "kept").Val() != 1 {
		t.Fatalf("the write was not stopped: %v", err)
	}
}

func TestOwnLookupsMatchTheServersCounters(t *testing.T) {
	ctx := t.Context()
	s := testserver.Start(t)
	testserver.Do(t, s, "set", "here", "1")
	node := testserver.Connect(t, s.Target()).Nodes()[0]
	for _, name := range []string{"here", "absent"} {
		err := node.DB(0).Exec(ctx, redis.NewIntCmd(ctx, "pttl", name), redis.NewStatusCmd(ctx, "type", name),
			redis.NewStringCmd(ctx, "get", name), redis.NewIntCmd(ctx, "memory", "usage", name))
		if err != nil {
			t.Fatal(err)
		}
	}
	reading, err := node.Read(ctx, 0)
	if err != nil {
		t.Fatal(err)
	}
	hits, _ := reading.Info.Count("keyspace_hits")
	misses, _ := reading.Info.Count("keyspace_misses")
	if reading.Own.Hits != hits || reading.Own.Misses != misses {
		t.Fatalf("counted %+v; the server has %d hits and %d misses", reading.Own, hits, misses)
	}
}
