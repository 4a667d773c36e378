package journal

import (
	"hash/maphash"
	"maps"
	"math/bits"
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
	run := sortedRun{}
	seen, bytes := map[keyspace.Key]struct{}{}, 0
	for i := range s.buckets {
		bucket := &s.buckets[i]
		encoded = append(encoded[:0], bucket.fresh...)
		for _, place := range bucket.spilt {
			start := len(encoded)
			encoded = append(encoded, make([]byte, place.Size)...)
			if _, err := s.spill.ReadAt(encoded[start:], int64(place.At)); err != nil {
				return err
			}
		}
		bucket.fresh = nil
		clear(seen)
		for f := (fields{rest: encoded}); f.more(); {
			entry, before := readEntry(&f), len(seen)
			if seen[entry.Key] = struct{}{}; len(seen) > before {
				run.add(entry)
			}
		}
		if bytes += len(encoded); bytes >= runSize || i == buckets-1 {
			if err := run.drain(visit); err != nil {
				return err
			}
			bytes = 0
		}
	}
	return nil
}

// sortedRun orders entries by database, and then by size to within a factor of two.
type sortedRun map[int]*[65][]byte

func (r sortedRun) add(entry Entry) {
	if r[entry.DB] == nil {
		r[entry.DB] = new([65][]byte)
	}
	class := &r[entry.DB][bits.Len64(uint64(entry.Bytes))]
	*class = entry.appendTo(*class)
}

func (r sortedRun) drain(visit func(Entry) error) error {
	for _, db := range slices.Sorted(maps.Keys(r)) {
		for _, class := range r[db] {
			for f := (fields{rest: class}); f.more(); {
				if err := visit(readEntry(&f)); err != nil {
					return err
				}
			}
		}
	}
	clear(r)
	return nil
}

// Close frees the sorter's disk space.
func (s *Sorter) Close() { _ = s.spill.Close() }
