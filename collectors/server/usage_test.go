package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// othersIn returns the server's counters, less what rdtop says that it added.
func othersIn(t *testing.T, node *server.Node) [4]int64 {
	t.Helper()
	reading, err := node.Read(t.Context(), 0)
	check(t, err)
	count := func(field string) int64 { n, _ := reading.Info.Count(field); return n }
	own := reading.Own
	return [4]int64{
		count("total_commands_processed") - own.Commands, count("keyspace_hits") - own.Hits,
		count("keyspace_misses") - own.Misses, count("total_error_replies") - own.Errors,
	}
}

func TestOwnUsageMatchesTheServersCounters(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	for _, command := range [][]any{
		{"set", "string", "none"},
		{"hset", "hash", "f", "v"},
		{"rpush", "list", "v"},
		{"sadd", "set", "v"},
		{"zadd", "zset", 1, "v"},
		{"xadd", "stream", "*", "f", "v"},
		{"xgroup", "create", "stream", "g", 0},
	} {
		testserver.Do(t, s, command...)
	}
	node := connectNode(t, s.Target())
	if others := othersIn(t, node); others[2] != 0 || others[3] != 0 {
		t.Errorf("the probes left %d misses and %d errors unaccounted for", others[2], others[3])
	}

	// K is each of the keys in turn. A command marked ? cannot tell a missing key by its reply.
	for _, line := range []string{
		"type K", "pttl K", "pexpiretime K", "exists K", "dump K", "get K", "memory usage K",
		"object encoding K", "object idletime K", "object freq K", "hlen K", "llen K", "scard K", "zcard K",
		"hscan K 0", "sscan K 0", "zscan K 0", "lrange K 0 5", "zrange K 0 5", "hrandfield K 5", "hget K f",
		"xinfo stream K", "xinfo groups K", "xpending K g", "watch K",
		"?strlen K", "?xlen K", "?getrange K 0 5", "?zcount K 0 5", "?hstrlen K f", "?xrange K - +", "?hpexpiretime K fields 1 f",
		"scan 0", "unwatch", "asking", "readonly", "config get dir", "slowlog get 1",
		"acl getuser default", "client list", "client no-touch on", "cluster slots", "no-such-command",
	} {
		for _, key := range []string{"string", "hash", "list", "set", "zset", "stream", "absent"} {
			words := strings.Fields(strings.TrimPrefix(line, "?"))
			if key == "absent" && line[0] == '?' || key != "string" && !slices.Contains(words, "K") {
				continue
			}
			var args []any
			for _, word := range words {
				args = append(args, strings.Replace(word, "K", key, 1))
			}
			before, cmd := othersIn(t, node), redis.NewCmd(t.Context(), args...)
			check(t, node.DB(0).Exec(t.Context(), cmd))
			if after := othersIn(t, node); after != before {
				t.Errorf("%v: others' commands, hits, misses and errors went from %v to %v", cmd, before, after)
			}
		}
	}
}
