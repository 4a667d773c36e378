package main

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

const day = 86_400

// shape is a kind of keyspace.
type shape struct {
	name string
	// write makes the keys for a size, with each key's commands together.
	write func(w *writer, size int)
	// victims is the prefix, in db 0, that jobs act on.
	victims string
	// label is text that the TUI shows once it has a first table.
	label string
	// binary is set where names would not survive xargs.
	binary bool
}

var shapes = []shape{
	{name: "mixed", write: mixed, victims: "legacy:", label: "legacy:"},
	{name: "flat", write: flat, victims: "a", label: "<uuid>"},
	{name: "deep", write: deep, victims: "app:t1", label: "app:"},
	{name: "giants", write: giants, victims: "giant:", label: "giant:"},
	{name: "binary", write: binaryNames, victims: "blob:0:", label: "blob:", binary: true},
	{name: "large", write: largeValues, victims: "page:old:", label: "page:"},
	{name: "databases", write: databases, victims: "legacy:", label: "legacy:"},
	{name: "collections", write: collections, victims: "cart:", label: "cart:"},
}

// writer hands a shape's commands on. The same seed gives the same keys each time.
type writer struct {
	*rand.Rand
	db   int
	emit func(db int, key string, command []any)
}

func (w *writer) do(command, key string, args ...any) {
	w.emit(w.db, key, append([]any{command, key}, args...))
}

func (w *writer) between(least, most int) int { return least + w.IntN(most-least+1) }

func (w *writer) bytes(n int) []byte {
	raw := make([]byte, n)
	for i := range raw {
		raw[i] = byte(w.Uint32())
	}
	return raw
}

func (w *writer) hex(bytes int) string { return hex.EncodeToString(w.bytes(bytes)) }

// text compresses about as well as JSON: a third is random hex, and the rest repeats.
func (w *writer) text(size int) string {
	record := `{"id":"` + w.hex(12) + `","state":"active","tags":["a","b"]},`
	return (w.hex(size/6) + strings.Repeat(record, size/len(record)+1))[:size]
}

// times gathers the arguments of n elements.
func times(n int, element func(i int) []any) (args []any) {
	for i := range n {
		args = append(args, element(i)...)
	}
	return args
}

// mixed is a web application's cache: eight families, five types, a third without a TTL.
func mixed(w *writer, size int) {
	for i := range size {
		switch percent := w.IntN(100); {
		case percent < 35:
			w.do("set", "session:"+w.hex(16), w.text(120), "ex", w.between(day, 7*day))
		case percent < 55:
			pareto := 150 / math.Pow(1-w.Float64(), 1/1.6)
			w.do("set", fmt.Sprintf("cache:product:%d:detail", i), w.text(int(min(pareto, 200_000))), "ex", w.between(day, 2*day))
		case percent < 70:
			w.do("set", fmt.Sprintf("legacy:report:%d:%d", 2020+i%5, i), w.text(w.between(200, 900)))
		case percent < 80:
			w.do("set", fmt.Sprint("dev-id:", 2_000_000+i), w.between(10_000, 9_999_999))
		case percent < 92:
			key := fmt.Sprint("comment:id:", i)
			w.do("hset", key, "author", fmt.Sprint("u", i%9973), "at", 1_700_000_000+i, "body", w.text(48))
			w.do("expire", key, 30*day)
		case percent < 96:
			w.do("zadd", fmt.Sprintf("article:%d:comments", i), times(w.between(1, 24), func(n int) []any { return []any{1_700_000_000 + n, i + n} })...)
		case percent < 98:
			w.do("sadd", fmt.Sprintf("user:%d:tags", i), times(w.between(1, 12), func(int) []any { return []any{fmt.Sprint("tag", w.IntN(501))} })...)
		default:
			w.do("rpush", fmt.Sprint("queue:mail:", i), times(w.between(1, 10), func(int) []any { return []any{w.text(40)} })...)
		}
	}
}

// flat is UUIDs with no separator.
func flat(w *writer, size int) {
	for range size {
		w.do("set", strings.Join([]string{w.hex(4), w.hex(2), w.hex(2), w.hex(2), w.hex(6)}, "-"), w.text(w.between(8, 80)))
	}
}

// deep is seven segments, of which the middle ones all differ.
func deep(w *writer, size int) {
	for i := range size {
		w.do("set", fmt.Sprintf("app:t%d:user:%s:feed:%d:v%d", w.between(1, 50_000), w.hex(8), i, w.between(1, 2)), w.text(60))
	}
}

// giants is one key of each collection type, with size elements.
func giants(w *writer, size int) {
	fill := func(command, key string, perCommand int, element func(n int) []any) {
		for first := 0; first < size; first += perCommand {
			w.do(command, key, times(min(perCommand, size-first), func(i int) []any { return element(first + i) })...)
		}
	}
	fill("hset", "giant:hash", 500, func(n int) []any { return []any{fmt.Sprint("field:", n), w.text(24)} })
	fill("sadd", "giant:set", 500, func(n int) []any { return []any{fmt.Sprint("member:", n)} })
	fill("zadd", "giant:zset", 500, func(n int) []any { return []any{n, fmt.Sprint("member:", n)} })
	fill("rpush", "giant:list", 500, func(int) []any { return []any{w.text(24)} })
	fill("xadd", "giant:stream", 1, func(n int) []any { return []any{fmt.Sprint(n+1, "-0"), "event", w.text(24)} })
}

// binaryNames is long names of any bytes, separators among them.
func binaryNames(w *writer, size int) {
	for i := range size {
		w.do("set", fmt.Sprintf("blob:%d:%s", i%8, w.bytes(w.between(100, 300))), w.text(20))
	}
}

// largeValues is one key of 100 KB for every 200 of the size, so that it fits where the others do.
func largeValues(w *writer, size int) {
	for i := range max(size/200, 20) {
		w.do("set", fmt.Sprintf("page:%s:%d", []string{"old", "new", "new", "new"}[i%4], i), w.text(100_000))
	}
}

// databases is mixed, spread over sixteen databases.
func databases(w *writer, size int) {
	for w.db = range 16 {
		mixed(w, size/16)
	}
}

// collections is small hashes, sets, sorted sets and lists.
func collections(w *writer, size int) {
	for i := range size {
		count := w.between(2, 20)
		switch i % 4 {
		case 0:
			w.do("hset", fmt.Sprint("cart:", i), times(count, func(n int) []any { return []any{fmt.Sprint("sku", n), w.IntN(9)} })...)
		case 1:
			w.do("sadd", fmt.Sprint("follows:", i), times(count, func(int) []any { return []any{w.IntN(1_000_000)} })...)
		case 2:
			w.do("zadd", fmt.Sprint("rank:", i), times(count, func(int) []any { return []any{w.IntN(1000), w.hex(4)} })...)
		default:
			w.do("rpush", fmt.Sprint("recent:", i), times(count, func(int) []any { return []any{w.hex(6)} })...)
		}
	}
}
