package keyspace

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"sync"
)

const (
	anyDB = -1
	// A chunk holds 64 KiB of entries, or one longer entry.
	chunkBytes = 1 << 16
)

// NameSet is a set of exact names, each in one database or in whichever is being read. A name
// costs its bytes and about 10 more. The nil set is empty. Add every name before the first
// look-up; look-ups may then run concurrently.
type NameSet struct {
	// chunks hold each entry as its database and length in varints, then its name.
	chunks []*strings.Builder
	// entries holds positions: the chunk times chunkBytes, plus the offset in it.
	entries []int
	sorted  sync.Once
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
	if !db.Known {
		db.Value = anyDB
	}
	var buffer [2 * binary.MaxVarintLen64]byte
	header := binary.AppendVarint(binary.AppendVarint(buffer[:0], int64(db.Value)), int64(len(name)))
	if size := len(header) + len(name); len(s.chunks) == 0 || s.chunks[len(s.chunks)-1].Len()+size > chunkBytes {
		chunk := &strings.Builder{}
		// The first chunk grows as it needs to, since most sets are tiny.
		if len(s.chunks) > 0 {
			chunk.Grow(max(size, chunkBytes))
		}
		s.chunks = append(s.chunks, chunk)
	}
	last := len(s.chunks) - 1
	s.entries, s.sorted = append(s.entries, last*chunkBytes+s.chunks[last].Len()), sync.Once{}
	s.chunks[last].Write(header)
	s.chunks[last].WriteString(string(name))
}

// key returns an entry, whose database may be anyDB.
func (s *NameSet) key(entry int) Key {
	text := s.chunks[entry/chunkBytes].String()[entry%chunkBytes:]
	header := []byte(text[:min(len(text), 2*binary.MaxVarintLen64)])
	db, dbWidth := binary.Varint(header)
	length, lengthWidth := binary.Varint(header[dbWidth:])
	return Key{int(db), Name(text[dbWidth+lengthWidth:][:length])}
}

func (s *NameSet) compare(entry int, other Key) int {
	key := s.key(entry)
	return cmp.Or(strings.Compare(string(key.Name), string(other.Name)), cmp.Compare(key.DB, other.DB))
}

func (s *NameSet) inOrder() []int {
	if s == nil {
		return nil
	}
	s.sorted.Do(func() {
		slices.SortFunc(s.entries, func(a, b int) int { return s.compare(a, s.key(b)) })
		s.entries = slices.CompactFunc(s.entries, func(a, b int) bool { return s.key(a) == s.key(b) })
	})
	return s.entries
}

// Len returns the number of different entries.
func (s *NameSet) Len() int { return len(s.inOrder()) }

// Has reports whether the set holds the name, in the key's database or in none.
func (s *NameSet) Has(key Key) bool {
	entries := s.inOrder()
	first, _ := slices.BinarySearchFunc(entries, Key{anyDB, key.Name}, s.compare)
	for _, entry := range entries[first:] {
		if held := s.key(entry); held.Name != key.Name || held.DB == anyDB || held.DB == key.DB {
			return held.Name == key.Name
		}
	}
	return false
}

// All yields each name with its database, if it has one, in the order of the names.
func (s *NameSet) All() iter.Seq2[Name, Maybe[int]] {
	return func(yield func(Name, Maybe[int]) bool) {
		for _, entry := range s.inOrder() {
			key := s.key(entry)
			if !yield(key.Name, Maybe[int]{Value: max(key.DB, 0), Known: key.DB != anyDB}) {
				return
			}
		}
	}
}
