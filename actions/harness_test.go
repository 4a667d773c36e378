package actions_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

const ampleDisk = 1 << 39

// bench is a store, and rdtop's connection to one server or cluster.
type bench struct {
	*testing.T
	dir      string
	store    *actions.Store
	server   *sandbox.Server
	client   redis.UniversalClient
	topology *server.Topology
}

func start(t *testing.T, config ...string) *bench {
	t.Helper()
	s := testserver.Start(t, config...)
	return on(t, s, s.Target())
}

func on(t *testing.T, s *sandbox.Server, target server.Target) *bench {
	t.Helper()
	dir := t.TempDir() + "/rdtop"
	return &bench{T: t, dir: dir, store: actions.StoreAt(dir), server: s, client: s.Client, topology: testserver.Connect(t, target)}
}

func startCluster(t *testing.T, withReplicas bool) (*bench, *sandbox.Cluster) {
	t.Helper()
	cluster := testserver.StartCluster(t, 3, withReplicas)
	b := on(t, cluster.Primaries[0], cluster.Target())
	b.client = cluster.Client
	return b, cluster
}

// asUser connects again as a user with the given ACL rules.
func (b *bench) asUser(rules string) *bench {
	b.Helper()
	args := []any{"acl", "setuser", "limited", "reset", "on", ">secret"}
	for rule := range strings.FieldsSeq(rules) {
		args = append(args, rule)
	}
	b.do(args...)
	target := b.server.Target()
	target.User, target.Password = "limited", "secret"
	return on(b.T, b.server, target)
}

func (b *bench) do(args ...any) {
	b.Helper()
	testserver.Check(b, b.client.Do(b.Context(), args...).Err())
}

func (b *bench) get(name string) string { return b.client.Get(b.Context(), name).Val() }

func (b *bench) counter(field string) int64 {
	count, _ := b.server.Info(b.Context()).Count(field)
	return count
}

// fill sets count strings of the given size, with any further arguments of SET.
func (b *bench) fill(prefix string, count, size int, more ...any) {
	b.Helper()
	_, err := b.client.Pipelined(b.Context(), func(pipe redis.Pipeliner) error {
		for n := range count {
			pipe.Do(b.Context(), append([]any{"set", fmt.Sprint(prefix, n), fmt.Sprintf("%*d", size, n)}, more...)...)
		}
		return nil
	})
	testserver.Check(b, err)
}

var growers = map[string]string{
	"string": `redis.call('append', k, string.rep(i, 60))`,
	"list":   `redis.call('rpush', k, 'v' .. i)`,
	"set":    `redis.call('sadd', k, 'v' .. i)`,
	"zset":   `redis.call('zadd', k, i / 4, 'v' .. i)`,
	"hash":   `redis.call('hset', k, 'f' .. i, 'v' .. i)`,
	"stream": `redis.call('xadd', k, i .. '-1', 'f', 'v' .. i)`,
}

// giantLength makes a key of any type too large to be read in one command.
const giantLength = 5000

func (b *bench) grow(name, kind string, length int) {
	b.Helper()
	b.do("eval", "local k = KEYS[1] for i = 1, ARGV[1] + 0 do "+growers[kind]+" end return 1", 1, name, length)
	if kind == "stream" {
		b.do("xgroup", "create", name, "workers", "0")
		testserver.Check(b, b.client.XReadGroup(b.Context(), &redis.XReadGroupArgs{
			Group: "workers", Consumer: "one", Streams: []string{name, ">"}, Count: 2, Block: -1,
		}).Err())
	}
}

// fillEveryKind makes a small and a giant key of each core type, half of them with a TTL.
func (b *bench) fillEveryKind(prefix string) (keys int64) {
	b.Helper()
	for i, kind := range slices.Sorted(maps.Keys(growers)) {
		for j, length := range []int{9, giantLength} {
			name := fmt.Sprint(prefix, kind, ":", length)
			if b.grow(name, kind, length); (i+j)%2 == 0 {
				b.do("pexpire", name, time.Hour.Milliseconds())
			}
			keys++
		}
	}
	return keys
}

func prefixed(prefix string) *keyspace.Selector {
	return &keyspace.Selector{Prefixes: []keyspace.Name{keyspace.Name(prefix)}}
}

func deleting(prefix string) actions.Request {
	return actions.Request{Action: actions.Delete, Selector: prefixed(prefix)}
}

func expiring(prefix string, ttl time.Duration) actions.Request {
	return actions.Request{Action: actions.Expire, Selector: prefixed(prefix), TTL: ttl, Spread: actions.DefaultSpread}
}

func moving(prefix string, to *bench) actions.Request {
	return actions.Request{Action: actions.Move, Selector: prefixed(prefix), To: to.topology}
}

func (b *bench) must(plan *actions.Plan, err error) *actions.Plan {
	b.Helper()
	testserver.Check(b, err)
	b.Cleanup(plan.Discard)
	return plan
}

func (b *bench) plan(request actions.Request) *actions.Plan {
	b.Helper()
	return b.must(b.store.Plan(b.Context(), b.topology, request, nil))
}

func (b *bench) planIsRefused(request actions.Request, words string) {
	b.Helper()
	_, err := b.store.Plan(b.Context(), b.topology, request, nil)
	b.errorSays(err, words)
}

func (b *bench) errorSays(err error, words string) {
	b.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		b.Fatalf("got error %v, want one with %q", err, words)
	}
}

func (b *bench) begin(plan *actions.Plan) *actions.Job {
	b.Helper()
	job, err := plan.Start(b.Context())
	testserver.Check(b, err)
	b.Cleanup(func() { _ = job.Wait() })
	return job
}

func (b *bench) finish(plan *actions.Plan) actions.Summary {
	b.Helper()
	job := b.begin(plan)
	testserver.Check(b, job.Wait())
	return job.Snapshot()
}

func (b *bench) run(request actions.Request) actions.Summary {
	b.Helper()
	return b.finish(b.plan(request))
}

// serversWith returns the bench's server, with a destination if one is given.
func (b *bench) serversWith(destination ...*bench) actions.Servers {
	servers := actions.Servers{Source: b.topology}
	for _, d := range destination {
		servers.Destination = d.topology
	}
	return servers
}

func (b *bench) undo(id actions.ID, destination ...*bench) actions.Summary {
	b.Helper()
	return b.finish(b.must(b.store.PlanUndo(b.Context(), id, b.serversWith(destination...), actions.UndoRequest{})))
}

func (b *bench) resume(id actions.ID, destination ...*bench) actions.Summary {
	b.Helper()
	return b.finish(b.must(b.store.PlanResume(b.Context(), id, b.serversWith(destination...), 0)))
}

// beforeWrites calls act, with the number of the call from 1, each time that a job has read
// values and has not yet written their keys. Call it after planning.
func (b *bench) beforeWrites(act func(call int64)) {
	var calls atomic.Int64
	var one sync.Mutex
	b.store.SetDiskSpace(func() int64 {
		one.Lock()
		defer one.Unlock()
		act(calls.Add(1))
		return ampleDisk
	})
}

func (b *bench) problems(id actions.ID) map[string]string {
	b.Helper()
	reasons := map[string]string{}
	for problem, err := range b.store.Problems(id) {
		testserver.Check(b, err)
		reasons[string(problem.Name)] = problem.Reason
	}
	return reasons
}

func (b *bench) counted(job actions.Summary, want journal.Counts) {
	b.Helper()
	if want.Planned = want.Done + want.Gone + want.Skipped + want.Failed + want.Remaining; job.Counts != want {
		b.Fatalf("%s has counts %+v, want %+v; reasons: %.500v", job.Action, job.Counts, want, fmt.Sprint(b.problems(job.ID)))
	}
}

func (b *bench) allDone(job actions.Summary, keys int64) {
	b.Helper()
	b.counted(job, journal.Counts{Done: keys})
}

func (b *bench) left(job actions.Summary, name, words string) {
	b.Helper()
	if reason := b.problems(job.ID)[name]; !strings.Contains(reason, words) {
		b.Fatalf("the reason for %s is %q, want one with %q", name, reason, words)
	}
}

func (b *bench) says(plan *actions.Plan, words string) {
	b.Helper()
	if !slices.ContainsFunc(plan.Lines(), func(line actions.Line) bool { return strings.Contains(line.Text, words) }) {
		b.Fatalf("no line of the plan has %q: %v", words, plan.Lines())
	}
}

func (b *bench) contents() testserver.Contents { return testserver.ContentsOf(b, b.client) }

func (b *bench) holds(want testserver.Contents) {
	b.Helper()
	if difference := b.contents().Differs(want); difference != "" {
		b.Fatal(difference)
	}
}

func (b *bench) commandStats(command string) server.Info {
	return server.ParseInfo(b.client.Info(b.Context(), "commandstats").Val()).Nested("cmdstat_" + command)
}
