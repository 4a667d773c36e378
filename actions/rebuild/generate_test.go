package rebuild_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/value"
)

var coreTypes = []keyspace.Type{keyspace.String, keyspace.List, keyspace.Set, keyspace.SortedSet, keyspace.Hash, keyspace.Stream}

// generator makes the commands for a random key named "k", leaning to the edges of encodings.
type generator struct {
	*rand.Rand
	value.Features
	cmds [][]any
}

func generate(seed uint64, of keyspace.Type, features value.Features) [][]any {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), Features: features}
	count := pick(g, 1, 2, 7, 127, 128, 129, 600)
	text := pick(g, g.number, g.short, g.short, g.mixed)
	switch of {
	case keyspace.String:
		g.add("set", "k", pick(g, "", g.number(), g.mixed(), strings.Repeat("\x00", 9000)+g.mixed()+strings.Repeat("\x00", 300_000)))
	case keyspace.Stream:
		g.stream(count-1, text)
	default:
		for range count {
			g.element(of, text)
		}
	}
	return g.cmds
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) add(args ...any) { g.cmds = append(g.cmds, args) }

func (g *generator) number() string { return strconv.FormatInt(int64(g.Uint64())>>g.IntN(64), 10) }

func (g *generator) bytes(n int) string {
	raw := make([]byte, n)
	for i := range raw {
		raw[i] = byte(g.Uint32())
	}
	return string(raw)
}

func (g *generator) short() string { return g.bytes(g.IntN(12)) }

func (g *generator) mixed() string {
	if g.IntN(40) == 0 {
		return g.bytes(pick(g, 4095, 4096, 9000, 16377, 16378, 16379))
	}
	return pick(g, g.number(), "007", "-0", "1.0", g.short(), g.bytes(60+g.IntN(70)), strings.Repeat("ab", g.IntN(200)))
}

func (g *generator) element(of keyspace.Type, text func() string) {
	switch of {
	case keyspace.List:
		g.add(pick(g, "lpush", "rpush"), "k", text())
	case keyspace.Set:
		g.add("sadd", "k", text())
	case keyspace.SortedSet:
		score := pick(g, math.Float64frombits(g.Uint64()&^(1<<52)), g.NormFloat64(), float64(g.Int64()), 0.1, 1, 0, math.Inf(1), math.Inf(-1),
			math.MaxFloat64, math.SmallestNonzeroFloat64)
		g.add("zadd", "k", strconv.FormatFloat(score, 'e', 17, 64), text())
	default:
		field := text()
		g.add("hset", "k", field, text())
		if g.FieldTTLs && g.IntN(4) == 0 {
			g.add("hpexpireat", "k", farFuture+g.Int64N(3), "fields", 1, field)
		}
	}
}

// farFuture is in the year 2100.
const farFuture = 4_102_444_800_000

func (g *generator) stream(entries int, text func() string) {
	g.add("xgroup", "create", "k", "rdtop", "0", "mkstream")
	groups := []string{"rdtop", "", "g \xff"}[:1+g.IntN(3)]
	for _, group := range groups[1:] {
		g.add("xgroup", "create", "k", group, "0")
		g.add("xgroup", "createconsumer", "k", group, "idle")
	}
	id := func(n int) string { return fmt.Sprintf("%d-%d", 1+n/2, uint64(n%2)*math.MaxUint64) }
	for n := range entries {
		g.add(append([]any{"xadd", "k", id(n)}, pick(g, []any{"b", text(), "a", text()}, []any{"a", "1", "a", "2"}, []any{text(), text()})...)...)
		switch group := pick(g, groups...); g.IntN(12) {
		case 0, 1:
			g.add("xreadgroup", "group", group, pick(g, "alice", "bob"), "count", 1+g.IntN(9), "streams", "k", ">")
		case 2:
			g.add("xack", "k", group, id(g.IntN(n+1)))
		case 3:
			g.add("xclaim", "k", group, "carol", 0, id(n), "time", 1_600_000_000_000, "retrycount", g.IntN(5), "force", "justid")
		case 4:
			if g.ReleasedEntries {
				g.add("xnack", "k", group, "fail", "ids", 1, id(n), "retrycount", 2, "force")
			}
		}
	}
	for range pick(g, 0, 0, entries/3, entries) {
		g.add("xdel", "k", id(g.IntN(entries)))
	}
	g.add("xtrim", "k", "maxlen", pick(g, entries, entries, entries/2, 0))
	switch g.IntN(5) {
	case 0:
		g.add("xgroup", "destroy", "k", "rdtop")
	case 1:
		g.add("xadd", "k", "18446744073709551615-18446744073709551615", "last", "possible")
	}
}
