package journal

import (
	"cmp"
	"hash/maphash"
	"os"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	buckets = 512
	// A bucket spills to disk at this size, which bounds the sorter's memory while it is filled.
	spillSize = 8 << 10
	// runSize is how many encoded bytes are sorted at a time.
	runSize = 2 << 20
)

// Sorter takes the keys that a scan finds, and gives each back once, in runs that start with
// the smallest keys. Keys go to buckets by the hash of their name, so that repeats meet
// without the whole list being in memory.
type Sorter struct {
	spill   *os.File
	end     Offset
	seed    maphash.Seed
	buckets [buckets]struct {
		spilt []Place
		fresh []byte
	}
}

// NewSorter returns a sorter that spills to a nameless file in dir.
func NewSorter(dir string) (*Sorter, error) {
	spill, err := os.CreateTemp(dir, "sorting")
	if err != nil {
		return nil, err
	}
	return &Sorter{spill: spill, seed: maphash.MakeSeed()}, os.Remove(spill.Name())
}

// Add takes one key, which it may have been given before.
func (s *Sorter) Add(entry Entry) error {
	bucket := &s.buckets[maphash.String(s.seed, string(entry.Name))%buckets]
	if bucket.fresh = entry.appendTo(bucket.fresh); len(bucket.fresh) < spillSize {
		return nil
	}
	written, err := s.spill.Write(bucket.fresh)
	bucket.spilt = append(bucket.spilt, Place{At: s.end, Size: int64(written)})
	s.end, bucket.fresh = s.end+Offset(written), bucket.fresh[:0]
	if written > 2*spillSize {
		bucket.fresh = nil
	}
	return err
}

// Each calls visit once for each distinct key.
func (s *Sorter) Each(visit func(Entry) error) error {
	var encoded []byte
	var run []Entry
	for i := range s.buckets {
		bucket := &s.buckets[i]
		for _, place := range bucket.spilt {
			start := len(encoded)
			encoded = append(encoded, make([]byte, place.Size)...)
			if _, err := s.spill.ReadAt(encoded[start:], int64(place.At)); err != nil {
				return err
			}
		}
		if encoded = append(encoded, bucket.fresh...); len(encoded) < runSize && i < buckets-1 {
			continue
		}
		run, encoded = distinct(encoded, run[:0]), encoded[:0]
		for _, entry := range run {
			if err := visit(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// distinct decodes entries into run, drops repeats, and orders the rest by database and size.
func distinct(encoded []byte, run []Entry) []Entry {
	seen := make(map[keyspace.Key]struct{}, len(encoded)/32)
	for f := (fields{rest: encoded}); f.more(); {
		entry := readEntry(&f)
		if seen[entry.Key] = struct{}{}; len(seen) > len(run) {
			run = append(run, entry)
		}
	}
	slices.SortFunc(run, func(a, b Entry) int {
		if order := cmp.Or(a.DB-b.DB, cmp.Compare(a.Bytes, b.Bytes)); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	return run
}

// Close frees the sorter's disk space.
func (s *Sorter) Close() { _ = s.spill.Close() }
