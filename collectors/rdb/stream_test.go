package rdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/hdt3213/rdb/core"
	"github.com/hdt3213/rdb/model"
	"github.com/klauspost/compress/zstd"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// unshown lists the fixtures' keys whose size depends on what a dump cannot show: spare room,
// compressed list nodes, a table being resized, or a module's own structures.
var unshown = []string{
	"str:appended", "list:compressed", "vset:small", "valkey-9.1.0 set:big", "valkey-9.1.0 set:intbig",
}

func TestRecordsMatchWhatTheServerReported(t *testing.T) {
	t.Parallel()
	for _, name := range fixtureNames() {
		t.Run(name, func(t *testing.T) {
			dump := must(Open("testdata/" + name + ".rdb.gz"))
			header := dump.Header()
			if writer := strings.ToLower(string(header.Flavour)) + "-" + header.Version; !strings.HasPrefix(name, writer) ||
				header.Version == "" || header.Created.IsZero() || !header.UsedMemory.Known {
				t.Errorf("header = %+v", header)
			}
			got := read(t, dump, keyspace.Query{})
			rows := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/"+name+".tsv")))), "\n")[1:]
			if got.err != nil || !got.last.Complete || !got.last.Modelled || len(got.records) != len(rows) {
				t.Fatalf("%d records of %d, %+v, %v", len(got.records), len(rows), got.last, got.err)
			}
			for _, row := range rows {
				cell := strings.Split(row, "\t")
				key := keyspace.Key{DB: must(strconv.Atoi(cell[0])), Name: keyspace.ParseName(cell[2])}
				r := got.records[slices.IndexFunc(got.records, func(r keyspace.Record) bool { return r.Key() == key })]
				if string(r.Type) != cell[1] || fmt.Sprint(r.Elements.Value) != cell[4] || r.Encoding != cell[6] ||
					r.HasTTL() != (cell[5] != "-1") || r.Frequency.Known != strings.HasSuffix(name, "lfu") {
					t.Errorf("%+v, want %s", r, row)
				}
				if ttl := must(strconv.ParseFloat(cell[5], 64)); ttl > 0 && math.Abs(ttl-float64(r.TTL)) > 5000 {
					t.Errorf("%s has a TTL of %d, want %.0f", r.Name, r.TTL, ttl)
				}
				size := must(strconv.ParseFloat(cell[3], 64))
				exempt := slices.Contains(unshown, cell[2]) || slices.Contains(unshown, name+" "+cell[2])
				if size > 1024 && !exempt && math.Abs(float64(r.Bytes)/size-1) > 0.15 {
					t.Errorf("%s takes %d bytes, want %.0f", r.Name, r.Bytes, size)
				}
			}
		})
	}
}

// oldFormats holds what only servers before 4.0 wrote.
var oldFormats = []byte("REDIS0004\xfe\x02" +
	"\xfd\x00\x00\x00\x70\x01" + str("linked") + "\x02" + str("first") + "\xc1\x39\x30" +
	"\x03" + str("scores") + "\x03" + str("a") + "\x031.5" + str("top") + "\xfe" + str("bottom") + "\xff" +
	"\x09" + str("zipmap") + str("\x02\x01a\x02\x01xy?\x03key\x05\x00value\xff") +
	"\x0a\xc0\x07" + str("\x13\x00\x00\x00\x0e\x00\x00\x00\x02\x00\x00\x02ab\x04\xc0\x00\x80\xff") + "\xff")

func TestSkimmerAgreesWithAnIndependentDecoder(t *testing.T) {
	t.Parallel()
	for _, content := range [][]byte{fixture("redis-6.2.6"), fixture("redis-7.0.15"), fixture("valkey-9.1.0-cluster"), oldFormats} {
		got := readBytes(t, content)
		rest := got.records
		err := core.NewDecoder(bytes.NewReader(content)).Parse(func(want model.RedisObject) bool {
			r := rest[0]
			rest = rest[1:]
			if r.DB != want.GetDBIndex() || string(r.Name) != want.GetKey() || string(r.Type) != want.GetType() ||
				r.HasTTL() != (want.GetExpiration() != nil) || r.HasTTL() && r.ExpiresAt != want.GetExpiration().UnixMilli() {
				t.Errorf("%+v, want %+v", r, want)
			}
			if r.Type == keyspace.Stream {
				return true
			}
			longest := len(slices.MaxFunc(texts(want), func(a, b string) int { return len(a) - len(b) }))
			if r.Largest != keyspace.Some(int64(longest)) || r.Type != keyspace.String && r.Elements.Value != int64(want.GetElemCount()) {
				t.Errorf("%+v, want %d elements of up to %d bytes", r, want.GetElemCount(), longest)
			}
			return true
		})
		if err != nil || got.err != nil || len(rest) > 0 {
			t.Errorf("%v, %v, %d records too many", err, got.err, len(rest))
		}
	}
}

// texts lists the names and values in an object, in order only for a string or a list.
func texts(object model.RedisObject) (all []string) {
	var values [][]byte
	switch object := object.(type) {
	case *model.StringObject:
		values = [][]byte{object.Value}
	case *model.ListObject:
		values = object.Values
	case *model.SetObject:
		values = object.Members
	case *model.ZSetObject:
		for _, entry := range object.Entries {
			all = append(all, entry.Member)
		}
	case *model.HashObject:
		for field, value := range object.Hash {
			all = append(all, field, string(value))
		}
	}
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

func TestWhatLiesBetweenKeysIsPassedOver(t *testing.T) {
	t.Parallel()
	const moduleData = "\x02\x05\x01\x40\xff\x03abcd\x04abcdefgh\x05\x02xy\x00"
	const moduleID = "\x81\x45\xe2\x52\x38\xdf\x91\x2c\x00"
	last := "\x00" + str("last") + str("value")
	for name, content := range map[string][]byte{
		"function":       craft("REDIS0010", "\xf5", str("#!lua name=a"), last),
		"early function": craft("REDIS0010", "\xf6", str("f"), str("LUA"), "\x01", str("about"), str("code"), last),
		"module aux":     craft("REDIS0009", "\xf7", moduleID, moduleData, last),
		"module value":   craft("REDIS0009", "\x07", str("doc"), moduleID, moduleData, last),
		"key metadata":   craft("REDIS0013", "\xf3\x02meta", moduleData, "more\x00", last),
		"slot import":    craft("VALKEY080", "\xf3", str("job"), "\x02\x00\x05\x07\x09", last),
		"8.6 stream":     craft("REDIS0013", "\x1a", str("s"), strings.Repeat("\x00", 9), "\x01", str("g"), "\x00\x00\x00\x00\x00", "\x09\x09\x00\x00\x00", last),
		"7.4 RC hash":    craft("REDIS0012", "\x16", str("h"), "\x01\x09", str("f"), str("v"), last),
		"newer format":   craft("REDIS0015", last),
	} {
		got := readBytes(t, content)
		if got.err != nil || got.records[len(got.records)-1].Name != "last" {
			t.Errorf("%s: %+v", name, got)
		}
		if name == "module value" && got.records[0].Type != "ReJSON-RL" {
			t.Errorf("a module's value has the type %q", got.records[0].Type)
		}
	}
}

// manyKeys is several blocks long. It holds keys k0, k1 ... in db 0, and a tenth as many in db 5.
func manyKeys(keys int) []byte {
	parts := []string{"\xfa", str("ctime"), str("2000")}
	for db, count := range []int{0: keys, 5: keys / 10} {
		parts = append(parts, string([]byte{opSelectDB, byte(db), opResizeDB, 0x80, 0, 0, byte(count >> 8), byte(count), 0}))
		for i := range count {
			parts = append(parts, "\x00", str(fmt.Sprint("k", i)), str(strings.Repeat("v", 50+i%100)))
		}
	}
	return craft("REDIS0011", parts...)
}

func TestStreamHonoursTheQuery(t *testing.T) {
	t.Parallel()
	dump := must(Open(save(t, manyKeys(10_000))))
	if got := read(t, dump, keyspace.Query{DB: keyspace.Some(5)}); len(got.records) != 1000 || got.last.Examined != 1000 || !got.last.Complete {
		t.Errorf("db 5: %d records, %+v", len(got.records), got.last)
	}
	selector := &keyspace.Selector{Prefixes: []keyspace.Name{"k999"}}
	if got := read(t, dump, keyspace.Query{Selector: selector}); len(got.records) != 12 || got.last.Examined != 11_000 {
		t.Errorf("prefix: %d records, %+v", len(got.records), got.last)
	}
	got := read(t, dump, keyspace.Query{Sample: 2200})
	everyDB := []keyspace.Part{{DB: 0, Examined: 2200, Expected: 10_000}, {DB: 5, Examined: 1000, Expected: 1000}}
	if got.err != nil || len(got.records) != 3200 || got.last.Complete || !slices.Equal(got.last.Parts, everyDB) || got.records[1100].Name != "k5000" {
		t.Errorf("sample: %d records, %+v, %v", len(got.records), got.last, got.err)
	}
	got = read(t, dump, keyspace.Query{Sample: 100, DB: keyspace.Some(5)})
	if want := []keyspace.Part{{DB: 5, Examined: 100, Expected: 1000}}; !slices.Equal(got.last.Parts, want) {
		t.Errorf("sample of db 5: %+v", got.last)
	}
	if got := read(t, dump, keyspace.Query{Sample: 11_000}); !got.last.Complete {
		t.Errorf("a sample of every key: %+v", got.last)
	}
}

func TestCompressedListsAreOwnedUpTo(t *testing.T) {
	t.Parallel()
	for depth, noted := range []bool{false, true} {
		server := testserver.Start(t, fmt.Sprint("list-compress-depth ", depth))
		testserver.Do(t, server, "eval", "for i = 1, 20000 do redis.call('rpush', 'log', string.rep('line ', 100) .. i) end return 0", 0)
		testserver.Do(t, server, "save")
		if got := read(t, must(Open(server.Dir+"/dump.rdb")), keyspace.Query{}); got.says("list-compress-depth") != noted {
			t.Errorf("depth %d: %q", depth, got.last.Notes)
		}
	}
}

func TestStreamStopsWhenAsked(t *testing.T) {
	t.Parallel()
	dump, enough := must(Open(save(t, manyKeys(10_000)))), errors.New("enough")
	calls := 0
	if err := dump.Stream(t.Context(), keyspace.Query{}, func(keyspace.Batch) error { calls++; return enough }); !errors.Is(err, enough) || calls != 1 {
		t.Errorf("%v after %d calls", err, calls)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := dump.Stream(ctx, keyspace.Query{}, func(keyspace.Batch) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestTTLsCountFromTheDumpsOwnTime(t *testing.T) {
	t.Parallel()
	got := readBytes(t, craft("REDIS0009", "\xfa", str("ctime"), str("1"),
		"\xfc\xe7\x03\x00\x00\x00\x00\x00\x00\x00", str("gone"), str("v"),
		"\xfc\xb8\x0b\x00\x00\x00\x00\x00\x00\xf8\x09\x00", str("alive"), str("v"),
		"\x00", str("lasting"), str("v")))
	gone, alive, lasting := got.records[0], got.records[1], got.records[2]
	if gone.TTL != -1 || alive.TTL != 2000 || alive.Idle.Value.Seconds() != 9 || lasting.HasTTL() || lasting.Idle.Known || !got.says("counted: 1") {
		t.Errorf("%+v", got)
	}
}

func TestZstdAndPipesGiveTheSameRecords(t *testing.T) {
	t.Parallel()
	content := manyKeys(5000)
	want := readBytes(t, content).records
	packed := must(zstd.NewWriter(nil)).EncodeAll(content, nil)
	if got := readBytes(t, packed); got.err != nil || !slices.Equal(got.records, want) {
		t.Errorf("zstd: %d records, %v", len(got.records), got.err)
	}

	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() { _ = os.WriteFile(path, packed, 0o600) }()
	pipe := must(Open(path))
	if got := read(t, pipe, keyspace.Query{}); got.err != nil || !slices.Equal(got.records, want) {
		t.Errorf("pipe: %d records, %v", len(got.records), got.err)
	}
	if again := read(t, pipe, keyspace.Query{}); !errors.Is(again.err, ErrReadOnce) {
		t.Errorf("reading a pipe again: %v", again.err)
	}
}

func TestAppendOnlyFileGivesItsSnapshot(t *testing.T) {
	t.Parallel()
	server := testserver.Start(t)
	testserver.Do(t, server, "set", "before", "1")
	testserver.Do(t, server, "config", "set", "appendonly", "yes")
	for info := ""; !strings.Contains(info, "aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0"); {
		info = must(server.Client.Info(t.Context(), "persistence").Result())
	}
	files := append(must(filepath.Glob(server.Dir+"/*/*.base.rdb")), server.Dir+"/appendonly.aof")
	content := append(must(os.ReadFile(files[0])), "*3\r\n$3\r\nset\r\n$5\r\nafter\r\n$1\r\n1\r\n"...)
	got := readBytes(t, content)
	if got.err != nil || len(got.records) != 1 || got.records[0].Encoding != footprint.Int || !got.says("only the snapshot") {
		t.Errorf("%+v", got)
	}
}
