package rdb

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

var seed = flag.Uint64("seed", 1, "the seed of the keys on which the memory model is checked")

// writer queues the commands that make random keys.
type writer struct {
	*rand.Rand
	do func(args ...any)
}

// between draws a number whose logarithm is uniform, so that every size class gets its share.
func (w writer) between(low, high int) int {
	return int(float64(low) * math.Pow(float64(high+1)/float64(low), w.Float64()))
}

func (w writer) text(low, high int) string {
	text := make([]byte, w.between(low, high))
	for i := range text {
		text[i] = byte('a' + w.IntN(1+i%26))
	}
	return string(text)
}

// fill adds n items in one command.
func (w writer) fill(command, key string, n int, item func(i int) []any) {
	args := []any{command, key}
	for i := range n {
		args = append(args, item(i)...)
	}
	w.do(args...)
}

// settle reads a large collection until any resizing of its table has finished.
func (w writer) settle(key, lookup string, n int) {
	w.do("eval", "for i = 1, ARGV[2] do redis.call(ARGV[1], KEYS[1], i) end return 0", 1, key, lookup, n)
}

func (w writer) hash(key string, fields, longest int) {
	w.fill("hset", key, fields, func(i int) []any { return []any{fmt.Sprint(w.text(1, 40), i), w.text(1, longest)} })
}

func (w writer) set(key string, members int) {
	w.fill("sadd", key, members, func(i int) []any { return []any{fmt.Sprint(w.text(1, 50), i)} })
	w.settle(key, "sismember", members)
}

func (w writer) sortedSet(key string, members int) {
	w.fill("zadd", key, members, func(i int) []any { return []any{w.IntN(1 << 30), fmt.Sprint(w.text(1, 50), i)} })
	w.settle(key, "zscore", members)
}

func (w writer) list(key string, items, longest int) {
	w.fill("rpush", key, items, func(int) []any { return []any{w.text(1, longest)} })
}

func (w writer) stream(key string, entries int) {
	for id := 1_800_000_000_000; entries > 0; entries-- {
		id += w.between(1, 5000)
		w.do("xadd", key, id, "event", w.text(5, 300), "user", w.IntN(1e6))
	}
}

// families are written one to a database.
var families = []struct {
	name  string
	keys  int
	write func(w writer, key string)
}{
	{"counters", 6000, func(w writer, key string) { w.do("set", key, 10_000+w.Int64N(1<<w.between(8, 62))) }},
	{"short strings", 6000, func(w writer, key string) { w.do("set", key, w.text(1, 150)) }},
	{"long strings", 300, func(w writer, key string) { w.do("set", key, w.text(150, 30_000)) }},
	{"small hashes", 1500, func(w writer, key string) { w.hash(key, w.between(1, 40), 60) }},
	{"large hashes", 20, func(w writer, key string) {
		fields := w.between(100, 2000)
		w.hash(key, fields, 400)
		w.settle(key, "hexists", fields)
	}},
	{"integer sets", 1500, func(w writer, key string) {
		w.fill("sadd", key, w.between(1, 100), func(int) []any { return []any{w.Int64N(1 << w.between(8, 40))} })
	}},
	{"small sets", 1000, func(w writer, key string) { w.set(key, w.between(1, 40)) }},
	{"large sets", 20, func(w writer, key string) { w.set(key, w.between(200, 3000)) }},
	{"small sorted sets", 1000, func(w writer, key string) { w.sortedSet(key, w.between(1, 60)) }},
	{"large sorted sets", 20, func(w writer, key string) { w.sortedSet(key, w.between(200, 2000)) }},
	{"short lists", 1500, func(w writer, key string) { w.list(key, w.between(1, 30), 100) }},
	{"long lists", 15, func(w writer, key string) { w.list(key, w.between(100, 1000), w.between(100, 12_000)) }},
	{"streams", 40, func(w writer, key string) { w.stream(key, w.between(1, 1000)) }},
	{"streams with groups", 20, func(w writer, key string) {
		entries := w.between(20, 600)
		w.stream(key, entries)
		for group := range w.between(1, 3) {
			w.do("xgroup", "create", key, group, 0)
			for range w.between(1, 4) {
				w.do("xreadgroup", "group", group, w.text(4, 20), "count", w.between(1, entries/4), "streams", key, ">")
			}
		}
	}},
}

// freedByFlush is a script, so that no buffer of a client comes between its two readings.
const freedByFlush = `
	local function used()
		collectgarbage()
		return tonumber(string.match(redis.call('info', 'memory'), 'used_memory:(%d+)'))
	end
	used()
	local before = used()
	redis.call('flushdb', 'sync')
	return before - used()`

// tally compares the model with a server.
type tally struct{ modelled, real int64 }

func (t *tally) add(other tally) { t.modelled, t.real = t.modelled+other.modelled, t.real+other.real }
func (t tally) error() float64   { return float64(t.modelled)/float64(t.real) - 1 }

// TestMemoryModel prints the table in docs/dumps.md when it is run with -v.
func TestMemoryModel(t *testing.T) {
	t.Parallel()
	table := make([]string, len(families)+4)
	table[0], table[1] = "| Keys |", "|---|"
	for i, family := range families {
		table[2+i] = "| " + family.name + " |"
	}
	table[len(table)-2], table[len(table)-1] = "| **All** |", "| Worst key above 1 KB |"
	for _, binary := range testserver.Binaries(t) {
		for row, cell := range checkModel(t, testserver.StartWith(t, sandbox.Options{Binary: binary})) {
			table[row] += cell + "|"
		}
	}
	t.Log("\n" + strings.Join(table, "\n"))
}

// checkModel returns a column of the table.
func checkModel(t *testing.T, server *sandbox.Server) []string {
	ctx, conn := t.Context(), server.Client.Conn()
	pipe := conn.Pipeline()
	w := writer{rand.New(rand.NewPCG(*seed, 0)), func(args ...any) { pipe.Do(ctx, args...) }}
	for db, family := range families {
		pipe.Select(ctx, db)
		for i := range family.keys {
			key := fmt.Sprint(w.text(2, 60), ":", i)
			if family.write(w, key); w.IntN(2) == 0 {
				w.do("expire", key, 100_000)
			}
		}
		if _, err := pipe.Exec(ctx); err != nil {
			t.Fatal(err)
		}
	}
	testserver.Do(t, server, "save")
	// A command's first use allocates its statistics, so let that happen in an empty database.
	pipe.Select(ctx, len(families))
	pipe.Eval(ctx, freedByFlush, nil)
	dump := must(Open(server.Dir + "/dump.rdb"))
	model := dump.Header().Model()

	column := []string{" " + model.String() + " ", "---"}
	var allReported, allUsed tally
	var worst float64
	check := func(name string, reported, used tally, tolerance float64) {
		column = append(column, fmt.Sprintf(" %+.1f / %+.1f ", 100*reported.error(), 100*used.error()))
		if math.Abs(reported.error()) > tolerance || math.Abs(used.error()) > tolerance {
			t.Errorf("%s, %s: MEMORY USAGE %+v, used_memory %+v", model, name, reported, used)
		}
	}
	for db, family := range families {
		records := read(t, dump, keyspace.Query{DB: keyspace.Some(db)}).records
		if len(records) != family.keys {
			t.Fatalf("%s, %s: %d records", model, family.name, len(records))
		}
		pipe.Select(ctx, db)
		must(pipe.Exec(ctx))
		for _, r := range records {
			pipe.MemoryUsage(ctx, string(r.Name), 0)
			pipe.PTTL(ctx, string(r.Name)) // moves any resizing of the table of expiries along
		}
		replies := must(pipe.Exec(ctx))
		var reported, used, inferred tally
		for i, r := range records {
			key := tally{r.Bytes, replies[2*i].(*redis.IntCmd).Val()}
			if key.real > 1024 && math.Abs(key.error()) > math.Abs(worst) {
				worst = key.error()
			}
			reported.add(key)
			used.modelled += r.Used.Value
			r.Used, r.Bytes = keyspace.Maybe[int64]{}, key.real // as a live server gives it
			inferred.modelled += model.Used(&r)
		}
		used.real = must(conn.Eval(ctx, freedByFlush, nil).Int64())
		check(family.name, reported, used, 0.05)
		if inferred.real = used.real; math.Abs(inferred.error()) > 0.1 && family.name != "streams with groups" {
			t.Errorf("%s, %s: used_memory from MEMORY USAGE %+v", model, family.name, inferred)
		}
		allReported.add(reported)
		allUsed.add(used)
	}
	check("all", allReported, allUsed, 0.03)
	if math.Abs(worst) > 0.15 {
		t.Errorf("%s: a key above 1 KB is off by %.0f%%", model, 100*worst)
	}
	return append(column, fmt.Sprintf(" %+.1f ", 100*worst))
}
