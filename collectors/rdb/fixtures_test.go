package rdb

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// must unwraps a result that only a broken test set-up could spoil.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture returns a dump that a real server wrote. Beside it in testdata, a .tsv file holds
// what that server reported of each key.
func fixture(name string) []byte {
	packed := must(os.ReadFile(filepath.Join("testdata", name+".rdb.gz")))
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))
}

func fixtureNames() (names []string) {
	for _, path := range must(filepath.Glob("testdata/*.rdb.gz")) {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".rdb.gz"))
	}
	return names
}

func save(tb testing.TB, content []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "dump.rdb")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// result is all that a stream gave.
type result struct {
	records []keyspace.Record
	last    keyspace.Progress
	err     error
}

func (r result) says(words string) bool {
	return strings.Contains(strings.Join(r.last.Notes, "\n"), words)
}

func read(tb testing.TB, d *Dump, query keyspace.Query) (r result) {
	tb.Helper()
	r.err = d.Stream(tb.Context(), query, func(batch keyspace.Batch) error {
		if batch.Progress.Fraction.Value < r.last.Fraction.Value {
			tb.Errorf("progress fell from %v to %v", r.last.Fraction, batch.Progress.Fraction)
		}
		r.records, r.last = append(r.records, batch.Records...), batch.Progress
		return nil
	})
	return r
}

func readBytes(tb testing.TB, content []byte) result {
	tb.Helper()
	return read(tb, must(Open(save(tb, content))), keyspace.Query{EveryDetail: true})
}

// craft builds a dump by hand, for what no server at hand writes.
func craft(magic string, parts ...string) []byte {
	return sealed([]byte(magic + strings.Join(parts, "") + "\xff"))
}

func sealed(body []byte) []byte {
	return binary.LittleEndian.AppendUint64(slices.Clip(body), checksum(0, body))
}

// str is a string as a dump holds it.
func str(text string) string {
	if len(text) < 64 {
		return string([]byte{byte(len(text))}) + text
	}
	return string(binary.BigEndian.AppendUint32([]byte{0x80}, uint32(len(text)))) + text
}
