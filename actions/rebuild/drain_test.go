package rebuild_test

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/rebuild"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// watched calls after when each pipeline has run.
type watched struct {
	server.Executor
	after func()
}

func (w watched) Work(ctx context.Context, cmds ...redis.Cmder) error {
	defer w.after()
	return w.Executor.Work(ctx, cmds...)
}

func TestDrainFreesAFewHundredElementsAtATime(t *testing.T) {
	t.Parallel()
	at := start(t, sandbox.Options{Config: []string{`rename-command unlink ""`}})
	for of, add := range map[keyspace.Type]string{
		keyspace.List: `'rpush', 'k', i`, keyspace.Set: `'sadd', 'k', 'm' .. i`, keyspace.SortedSet: `'zadd', 'k', i, i`,
		keyspace.Hash: `'hset', 'k', i, i`, keyspace.Stream: `'xadd', 'k', '*', 'f', i`,
	} {
		testserver.Do(t, at.Server, "eval", "for i = 1, 5000 do redis.call("+add+") end return 1", 1, "k")
		if of == keyspace.Stream {
			at.run(t, []any{"xgroup", "create", "k", "g", 0}, []any{"xreadgroup", "group", "g", "c", "streams", "k", ">"})
		}
		held := func() int64 {
			length, _ := value.Length(t.Context(), at.site, "k", of)
			if pending, err := at.Client.XPending(t.Context(), "k", "g").Result(); err == nil {
				length += pending.Count
			}
			return length
		}
		before := held()
		stepwise := watched{at.site, func() {
			now := held()
			if before-now > 700 {
				t.Errorf("%s: one command freed %d elements", of, before-now)
			}
			before = now
		}}
		for _, attempt := range []string{"whole", "missing"} {
			if err := rebuild.Drain(t.Context(), stepwise, "k", of); err != nil || at.Client.Exists(t.Context(), "k").Val() != 0 {
				t.Errorf("%s, %s: the key is still there, or %v", of, attempt, err)
			}
		}
	}
}
