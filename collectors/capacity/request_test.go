package capacity_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/capacity"
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

const day = 24 * time.Hour

// load writes keys with 16-byte names, their TTLs spread evenly over five days as in a steady
// state. It rewrites one until the tables have finished resizing, and returns the growth of
// used_memory.
const load = `
	local function used()
		collectgarbage()
		return tonumber(string.match(redis.call('info', 'memory'), 'used_memory:(%d+)'))
	end
	local kind, keys, size = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
	local function write(i)
		local name = string.format('order:%010d', i)
		if kind == 'string' then redis.call('set', name, string.rep('x', size))
		else for field = 1, 1 + i % size do redis.call('hset', name, 'field' .. field, string.rep('x', i % 100)) end end
		redis.call('expire', name, math.ceil(432000 * i / keys))
		return name
	end
	redis.call('persist', write(1))
	redis.call('flushall', 'sync')
	used()
	local before = used()
	for i = 1, keys do write(i) end
	for i = 1, keys do redis.call('persist', write(keys)) end
	write(keys)
	return used() - before`

func loaded(t *testing.T, s *sandbox.Server, kind keyspace.Type, keys, size int64) (growth int64) {
	t.Helper()
	growth, err := s.Client.Eval(t.Context(), load, nil, string(kind), keys, size).Int64()
	if err != nil {
		t.Fatal(err)
	}
	return growth
}

func describe(t *testing.T, s *sandbox.Server) capacity.Server {
	info := server.ParseInfo(s.Client.Info(t.Context()).Val())
	return capacity.OfPrimaries([]*server.Reading{{Info: info}})
}

func checkDataset(t *testing.T, request capacity.Request, growth int64) capacity.Plan {
	t.Helper()
	plan, err := request.Plan()
	off := float64(plan.DatasetBytes)/float64(growth) - 1
	t.Logf("%s, %d keys of %.0f bytes: %+.1f%%", request.Server.Model, plan.Keys, plan.Key.Bytes, 100*off)
	if err != nil || math.Abs(off) > 0.05 {
		t.Errorf("want a dataset of %d, got %+v, %v", growth, plan, err)
	}
	return plan
}

func TestDatasetIsWithinFivePercentOfALoadedServer(t *testing.T) {
	t.Parallel()
	for _, binary := range testserver.Binaries(t) {
		s := testserver.StartWith(t, sandbox.Options{Binary: binary})
		for size, perDay := range map[int64]int64{8: 4000, 40: 3300, 200: 2500, 3000: 400, 3100: 400} {
			growth := loaded(t, s, keyspace.String, 5*perDay, size)
			checkDataset(t, capacity.Request{
				Server: describe(t, s), PerDay: keyspace.Some(perDay), TTL: keyspace.Some(5 * day),
				Size: keyspace.Some(size), NameLength: keyspace.Some[int64](16),
			}, growth)
		}
	}
}

func TestGroupGivesSizeTTLAndFlow(t *testing.T) {
	t.Parallel()
	for _, binary := range testserver.Binaries(t) {
		s := testserver.StartWith(t, sandbox.Options{Binary: binary})
		growth := loaded(t, s, keyspace.Hash, 3000, 4)
		testserver.Do(t, s, "set", "another", strings.Repeat("x", 1<<20))
		testserver.Do(t, s, "save")
		dump, err := rdb.Open(s.Dir + "/dump.rdb")
		if err != nil {
			t.Fatal(err)
		}
		checkGroup(t, dump, capacity.OfDump(dump.Header()), growth)
		checkGroup(t, scan.New(testserver.Connect(t, s.Target()), server.NewThrottle(0)), describe(t, s), growth)
	}
}

func checkGroup(t *testing.T, source keyspace.Source, target capacity.Server, growth int64) {
	t.Helper()
	query := keyspace.Query{Selector: &keyspace.Selector{Prefixes: []keyspace.Name{"order:"}}}
	group, err := capacity.Measure(t.Context(), source, query, target.Model)
	if err != nil {
		t.Fatal(err)
	}
	request := capacity.Request{Server: target, Group: group}
	plan := checkDataset(t, request, growth)
	if (plan.TTL-5*day).Abs() > 2*time.Hour || math.Abs(plan.PerDay-600) > 12 || plan.OtherBytes < 1<<20 || plan.Key.ValueBytes.Known {
		t.Errorf("%+v", plan)
	}
	request.TTL = keyspace.Some(10 * day)
	if longer, err := request.Plan(); err != nil || math.Abs(float64(longer.Keys)-6000) > 120 {
		t.Errorf("twice the TTL: %d keys, %v", longer.Keys, err)
	}
}

func example() capacity.Request {
	return capacity.Request{
		Server: capacity.Server{Model: footprint.New(footprint.Redis, "8.8")}, ForkShare: 0.5,
		PerDay: keyspace.Some[int64](200_000), TTL: keyspace.Some(5 * day), Size: keyspace.Some[int64](3000),
	}
}

func TestEachFigureFollowsFromThoseBefore(t *testing.T) {
	t.Parallel()
	request := example()
	request.Server.Fragmentation, request.Server.Used = keyspace.Some(1.25), keyspace.Some[int64](1<<30)
	p, err := request.Plan()
	used := p.DatasetBytes + 1<<30
	if err != nil || p.Keys != 1_000_000 || p.Key.RoundingBytes.Value != 66 || p.DatasetBytes != p.KeysBytes+p.TablesBytes ||
		p.MaxmemoryBytes != used+p.HeadroomBytes || p.HeadroomBytes < used/10 || p.HostBytes != p.MaxmemoryBytes*5/4*3/2 {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestFragmentationIsMeasuredOnlyOnASizeableServer(t *testing.T) {
	t.Parallel()
	for allocated, want := range map[string]keyspace.Maybe[float64]{"1000000": {}, "1000000000": keyspace.Some(1.5)} {
		info := server.Info{"allocator_allocated": allocated, "allocator_frag_bytes": "400000000", "allocator_rss_bytes": "100000000"}
		if got := capacity.OfPrimaries([]*server.Reading{{Info: info}}).Fragmentation; got != want {
			t.Errorf("with %s bytes allocated: %v, want %v", allocated, got, want)
		}
	}
}

func TestImpossibleFiguresAreRefused(t *testing.T) {
	t.Parallel()
	for reason, spoil := range map[string]func(*capacity.Request){
		"TTL":           func(r *capacity.Request) { r.TTL.Value = -time.Second },
		"per day":       func(r *capacity.Request) { r.PerDay.Value = 0 },
		"1 PiB":         func(r *capacity.Request) { r.PerDay.Value = math.MaxInt64 },
		"512 MiB":       func(r *capacity.Request) { r.Size.Value = 1 << 40 },
		"fragmentation": func(r *capacity.Request) { r.Fragmentation = keyspace.Some(math.NaN()) },
		"fork":          func(r *capacity.Request) { r.ForkShare = 50 },
	} {
		request := example()
		spoil(&request)
		if _, err := request.Plan(); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: %v", reason, err)
		}
	}
}
