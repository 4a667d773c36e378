package footprint_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// build makes a key of like elements one at a time, and then reads it until any resizing of
// its table is over. ARGV is the type, the count, and two formats for the i-th element.
const build = `
	local key, kind, count = KEYS[1], ARGV[1], tonumber(ARGV[2])
	for i = 1000, 999 + count do
		local member, value = string.format(ARGV[3], i), string.format(ARGV[4], i)
		if kind == 'hash' then redis.call('hset', key, member, value)
		elseif kind == 'set' then redis.call('sadd', key, member)
		elseif kind == 'zset' then redis.call('zadd', key, value, member)
		elseif kind == 'list' then redis.call('rpush', key, member)
		else redis.call('xadd', key, i, string.format(ARGV[3], 0), value) end
	end
	local lookup = ({hash = 'hexists', set = 'sismember', zset = 'zscore'})[kind]
	for i = 1, lookup and count or 0 do redis.call(lookup, key, i) end
	return 0`

func format(e footprint.Element) string {
	filler := "x"
	if e.Integer {
		filler = "1"
	}
	return strings.Repeat(filler, max(int(e.Length)-4, 0)) + "%04d"
}

func onEachServer(t *testing.T, check func(t *testing.T, s *sandbox.Server, model *footprint.Model)) {
	t.Parallel()
	for _, binary := range testserver.Binaries(t) {
		s := testserver.StartWith(t, sandbox.Options{Binary: binary})
		model := footprint.FromInfo(server.ParseInfo(s.Client.Info(t.Context()).Val()))
		t.Run(model.String(), func(t *testing.T) { check(t, s, model) })
	}
}

func TestStringsAreExact(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *sandbox.Server, model *footprint.Model) {
		for _, nameLength := range []int64{1, 12, 31, 32, 60, 140} {
			for _, length := range []int64{0, 1, 9, 29, 30, 31, 32, 44, 45, 90, 110, 252, 253, 3000, 3100, 70_000} {
				key := footprint.Key{NameLength: nameLength, HasTTL: length%2 == 1}
				name, args := strings.Repeat("k", int(nameLength)), []any{}
				if key.HasTTL {
					args = []any{"ex", 1000}
				}
				testserver.Do(t, s, "del", name)
				testserver.Do(t, s, append([]any{"set", name, strings.Repeat("v", int(length))}, args...)...)
				cost, encoding := model.StringKey(key, footprint.Element{Length: length})
				size, actual := s.Client.MemoryUsage(t.Context(), name).Val(), s.Client.ObjectEncoding(t.Context(), name).Val()
				if cost.Reported != size || encoding != actual || cost.Used <= cost.Reported {
					t.Errorf("%+v of %d bytes: %+v %s, want %d %s", key, length, cost, encoding, size, actual)
				}
			}
		}
	})
}

func TestCollectionsGetTheServersEncodingAndSize(t *testing.T) {
	text := func(length int64) footprint.Element { return footprint.Element{Length: length} }
	number := func(digits int64) footprint.Element { return footprint.Element{Length: digits, Integer: true} }
	shapes := []footprint.Shape{
		{Type: keyspace.Hash, Elements: 100, Member: text(6), Value: number(7)},
		{Type: keyspace.Hash, Elements: 512, Member: text(8), Value: text(64)},
		{Type: keyspace.Hash, Elements: 513, Member: text(8), Value: text(20)},
		{Type: keyspace.Hash, Elements: 300, Member: text(40), Value: text(200)},
		{Type: keyspace.Set, Elements: 512, Member: number(8)},
		{Type: keyspace.Set, Elements: 513, Member: number(8)},
		{Type: keyspace.Set, Elements: 128, Member: text(16)},
		{Type: keyspace.SortedSet, Elements: 128, Member: text(12), Value: number(10)},
		{Type: keyspace.SortedSet, Elements: 700, Member: text(12), Value: number(10)},
		{Type: keyspace.List, Elements: 40, Member: text(100)},
		{Type: keyspace.List, Elements: 3000, Member: text(200)},
		{Type: keyspace.Stream, Elements: 3000, Member: text(5), Value: text(70)},
	}
	onEachServer(t, func(t *testing.T, s *sandbox.Server, model *footprint.Model) {
		for i, shape := range shapes {
			name := fmt.Sprint("key:", i)
			shape.NameLength = int64(len(name))
			testserver.Do(t, s, "eval", build, 1, name, string(shape.Type), shape.Elements, format(shape.Member), format(shape.Value))
			size, encoding := s.Client.MemoryUsage(t.Context(), name, 0).Val(), s.Client.ObjectEncoding(t.Context(), name).Val()
			got := model.Estimate(shape).Reported
			if math.Abs(float64(got)/float64(size)-1) > 0.1 || model.DefaultEncoding(shape) != encoding {
				t.Errorf("%+v: %d %s, want %d %s", shape, got, model.DefaultEncoding(shape), size, encoding)
			}
		}
	})
}

func TestLengthsAloneGiveASize(t *testing.T) {
	t.Parallel()
	model := footprint.New(footprint.Redis, "7.4.7")
	for typ, want := range map[keyspace.Type]int64{keyspace.String: 1072, keyspace.Set: 56_296} {
		record := keyspace.Record{Name: "key", Type: typ, Elements: keyspace.Some[int64](1000)}
		if got := model.FromLengths(&record); got != want {
			t.Errorf("a %s of 1,000: %d, want %d", typ, got, want)
		}
	}
}
