package keyspace

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

const (
	anyDB          = -1
	nameChunkBytes = 256 << 10
)

// NameSet is a set of exact names, each in one database or in whichever is being read. A name
// costs its bytes and 16 more. The nil set is empty. Add every name before the first look-up;
// look-ups may then run concurrently.
type NameSet struct {
	chunks  []*strings.Builder
	entries []nameEntry
	sorted  sync.Once
}

type nameEntry struct {
	chunk, start, end uint32
	db                int32
}

// NewNameSet returns a set of the given keys.
func NewNameSet(keys ...Key) *NameSet {
	set := &NameSet{}
	for _, key := range keys {
		set.Add(key.Name, Some(key.DB))
	}
	return set
}

// Add copies a name into the set.
func (s *NameSet) Add(name Name, db Maybe[int]) {
	if len(s.chunks) == 0 || s.chunks[len(s.chunks)-1].Len()+len(name) > nameChunkBytes {
		chunk := &strings.Builder{}
		if len(s.chunks) > 0 {
			chunk.Grow(max(len(name), nameChunkBytes))
		}
		s.chunks = append(s.chunks, chunk)
	}
	last := len(s.chunks) - 1
	entry := nameEntry{chunk: uint32(last), start: uint32(s.chunks[last].Len()), db: anyDB}
	s.chunks[last].WriteString(string(name))
	entry.end = uint32(s.chunks[last].Len())
	if db.Known {
		entry.db = int32(db.Value)
	}
	s.entries, s.sorted = append(s.entries, entry), sync.Once{}
}

func (s *NameSet) name(e nameEntry) Name { return Name(s.chunks[e.chunk].String()[e.start:e.end]) }

func (s *NameSet) compare(e nameEntry, key Key) int {
	return cmp.Or(strings.Compare(string(s.name(e)), string(key.Name)), cmp.Compare(int(e.db), key.DB))
}

func (s *NameSet) inOrder() []nameEntry {
	if s == nil {
		return nil
	}
	s.sorted.Do(func() {
		order := func(a, b nameEntry) int { return s.compare(a, Key{int(b.db), s.name(b)}) }
		slices.SortFunc(s.entries, order)
		s.entries = slices.CompactFunc(s.entries, func(a, b nameEntry) bool { return order(a, b) == 0 })
	})
	return s.entries
}

// Len returns the number of different entries.
func (s *NameSet) Len() int { return len(s.inOrder()) }

// Has reports whether the set holds the name, in the key's database or in none.
func (s *NameSet) Has(key Key) bool {
	entries := s.inOrder()
	at, _ := slices.BinarySearchFunc(entries, Key{anyDB, key.Name}, s.compare)
	for ; at < len(entries) && s.name(entries[at]) == key.Name; at++ {
		if db := int(entries[at].db); db == anyDB || db == key.DB {
			return true
		}
	}
	return false
}

// All yields each name with its database, if it has one, in the order of the names.
func (s *NameSet) All() iter.Seq2[Name, Maybe[int]] {
	return func(yield func(Name, Maybe[int]) bool) {
		for _, entry := range s.inOrder() {
			var db Maybe[int]
			if entry.db != anyDB {
				db = Some(int(entry.db))
			}
			if !yield(s.name(entry), db) {
				return
			}
		}
	}
}
