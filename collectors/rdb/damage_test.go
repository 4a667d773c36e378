package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

func damage(tb testing.TB, got result) *DamageError {
	tb.Helper()
	_, partial := errors.AsType[*keyspace.PartialError](got.err)
	cause, found := errors.AsType[*DamageError](got.err)
	if !partial || !found || got.last.Complete || !got.says(cause.Error()) {
		tb.Fatalf("want a partial result, got %v and %+v", got.err, got.last)
	}
	return cause
}

func TestFilesThatAreNoDumpAreRefusedInOneLine(t *testing.T) {
	t.Parallel()
	for path, reason := range map[string]string{
		save(t, nil):                              "it is empty",
		save(t, []byte("REDIS")):                  "does not start with",
		save(t, []byte("REDIS is a database\n")):  "does not start with",
		save(t, []byte("\x1b[2J\nhello, world")):  "does not start with",
		save(t, []byte("*2\r\n$6\r\nSELECT\r\n")): "append-only file",
		save(t, []byte("file a.rdb seq 1")):       "manifest",
		save(t, []byte(`{"format": 1}`)):          "saved scan",
		save(t, []byte("\x1f\x8b\x08")):           "cut short",
		t.TempDir():                               "folder",
	} {
		_, err := Open(path)
		if !errors.Is(err, ErrNotDump) || !strings.Contains(err.Error(), reason) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("got %q, want %q", err, reason)
		}
	}
	if _, err := Open("no-such.rdb"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestTruncatedDumpGivesTheKeysBeforeTheCut(t *testing.T) {
	t.Parallel()
	content := fixture("redis-8.8.0")
	whole := readBytes(t, content).records
	for _, size := range []int{9, 20, 100, 5000, 100_000, blockSize, blockSize + 1, len(content) - 9, len(content) - 1} {
		got := readBytes(t, content[:size])
		if cause := damage(t, got); cause.Offset != int64(size) || !errors.Is(cause, errTruncated) {
			t.Errorf("cut at %d: %v", size, cause)
		}
		if !slices.Equal(got.records, whole[:len(got.records)]) || size >= len(content)-9 && len(got.records) != len(whole) {
			t.Errorf("cut at %d: %d wrong or missing records", size, len(got.records))
		}
	}
	packed := must(os.ReadFile("testdata/redis-8.8.0.rdb.gz"))
	if got := readBytes(t, packed[:len(packed)/2]); damage(t, got).Offset == 0 || len(got.records) == 0 {
		t.Errorf("half a gzip file gave nothing: %v", got.err)
	}
}

func TestChecksumIsVerifiedUnlessItIsZero(t *testing.T) {
	t.Parallel()
	content := bytes.Replace(manyKeys(5000), []byte("vvv"), []byte("vVv"), 1)
	if got := readBytes(t, content); !strings.Contains(damage(t, got).Error(), "checksum") || len(got.records) != 5500 {
		t.Errorf("%d records, %v", len(got.records), got.err)
	}
	clear(content[len(content)-8:])
	if got := readBytes(t, content); got.err != nil || !got.says("no checksum") {
		t.Errorf("%v, %q", got.err, got.last.Notes)
	}
}

func TestUnknownTypeIsNeverGuessedAt(t *testing.T) {
	t.Parallel()
	first := "\x00" + str("known") + str("v")
	for magic, reason := range map[string]string{"REDIS0015\x63": "newer than", "REDIS0012\x63": "no type 99", "VALKEY080\x18": "no type 24"} {
		got := readBytes(t, craft(magic[:magicSize], first, magic[magicSize:], str("next"), str("v")))
		if cause := damage(t, got); len(got.records) != 1 || cause.Offset != 19 || !strings.Contains(cause.Error(), reason) {
			t.Errorf("%q: %d records, %v", magic, len(got.records), cause)
		}
	}
}

// Not parallel, since it counts what the whole process allocates.
func TestMemoryIsFlatOnLiesAndGiants(t *testing.T) {
	const huge = "\x81\x00\x00\x00\xff\x00\x00\x00\x00"
	giant := str(strings.Repeat("x", 24<<20))
	for name, value := range map[string]string{
		"name": "\x00" + huge, "string": "\x00\x01k" + huge, "list": "\x01\x01k" + huge, "listpack": "\x10\x01k" + huge,
		"expansion": "\x10\x01k\xc3\x02" + huge, "compressed": "\x10\x01k\xc3" + huge + huge, "stream": "\x15\x01k" + huge,
		"array": "\x1c\x01k" + huge, "giant string": "\x00\x01k" + giant + "\x63", "giant member": "\x02\x01k\x01" + giant + "\x63",
	} {
		dump := must(Open(save(t, craft("REDIS0014", value))))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := read(t, dump, keyspace.Query{EveryDetail: true})
		_, _ = dump.Inspect(t.Context(), keyspace.Key{Name: "k"})
		runtime.ReadMemStats(&after)
		_ = damage(t, got)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 12<<20 {
			t.Errorf("%s: allocated %d bytes", name, allocated)
		}
	}
}

// skimAll runs every path that takes a dump's bytes, in memory so as to be quick.
func skimAll(t *testing.T, content []byte) {
	for _, inspecting := range []bool{false, true} {
		p := &pass{skimmer: skimmer{reader: inMemory(content)}}
		if p.readHeader() != nil {
			return
		}
		var found keyspace.Inspection
		for kind, more := p.nextKey(&found.Record); more; kind, more = p.nextKey(&found.Record) {
			start := p.at
			if found.Preview = nil; inspecting {
				p.inspect(kind, &found)
				_, _ = DecodePayload(sealed(slices.Concat([]byte{kind}, content[start:p.at], binary.LittleEndian.AppendUint16(nil, uint16(p.header.Format)))))
			} else {
				p.measure(kind, &found.Record)
			}
			if p.ok() && (found.Bytes <= 0 || found.Elements.Value < 0) {
				t.Fatalf("an impossible record: %+v", found.Record)
			}
		}
	}
}

// smallDumps holds each short key of the fixtures in a dump of its own.
func smallDumps() [][]byte {
	dumps := [][]byte{oldFormats}
	for _, name := range []string{"redis-6.2.6", "redis-8.8.0", "valkey-9.1.0"} {
		content := fixture(name)
		s := skimmer{reader: inMemory(content)}
		_ = s.readHeader()
		var r keyspace.Record
		for start := s.at; ; start = s.at {
			kind, more := s.nextKey(&r)
			if !more {
				break
			}
			if s.measure(kind, &r); s.at-start < 6000 {
				dumps = append(dumps, craft(string(content[:magicSize]), string(content[start:s.at])))
			}
		}
	}
	return dumps
}

func FuzzSkimmer(f *testing.F) {
	for _, dump := range smallDumps() {
		f.Add(dump)
	}
	f.Fuzz(skimAll)
}

func TestMutatedDumpsNeverCrashOrHang(t *testing.T) {
	t.Parallel()
	random, telling := rand.New(rand.NewPCG(1, 2)), []byte{0, 1, 0x7f, 0x80, 0x81, 0xc3, 0xf0, 0xf4, 0xfe, 0xff}
	for _, dump := range smallDumps() {
		for range 150 {
			mutant := slices.Clone(dump)
			for range 1 + random.IntN(3) {
				at := magicSize + random.IntN(min(len(dump)-magicSize, 8<<random.IntN(10)))
				mutant[at] = [...]byte{telling[random.IntN(len(telling))], byte(random.Uint32())}[random.IntN(2)]
			}
			skimAll(t, mutant)
		}
	}
}
