package footprint

import (
	"sort"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// assumedLength stands in for the length of elements that were not read.
const assumedLength = 16

// KeyOf returns the part of a record that costs the same whatever its value.
func KeyOf(r *keyspace.Record) Key {
	return Key{NameLength: int64(len(r.Name)), HasTTL: r.HasTTL()}
}

// FromLengths estimates what MEMORY USAGE would report, given only the record's name, type,
// length and, if known, encoding. It is close for a string. For a collection it is a guess,
// as it takes every element to be 16 bytes long.
func (m *Model) FromLengths(r *keyspace.Record) int64 {
	return m.Estimate(assumedShape(r)).Reported
}

func assumedShape(r *keyspace.Record) Shape {
	s := Shape{
		Key: KeyOf(r), Type: r.Type, Encoding: r.Encoding, Elements: r.Elements.Value,
		Member: Element{Length: assumedLength}, Value: Element{Length: assumedLength},
	}
	switch r.Type {
	case keyspace.String:
		s.Member = Element{Length: r.Elements.Value, Integer: r.Encoding == Int}
	case keyspace.SortedSet:
		s.Value = Element{Length: 10, Integer: true}
	}
	return s
}

// Used returns what a key really adds to used_memory, given its size as MEMORY USAGE reports
// it. Type, encoding and length make the answer closer where the record has them. It cannot
// see a stream's pending entries, which Redis before 8.4 overstates several times over.
func (m *Model) Used(r *keyspace.Record) int64 {
	if r.Used.Known {
		return r.Used.Value
	}
	overhead := m.Overhead(KeyOf(r))
	value := max(r.Bytes-overhead.Reported, 0)
	switch {
	case r.Encoding == Listpack, r.Encoding == Ziplist, r.Encoding == Intset:
		return overhead.Used + m.sizeClass(value)
	case r.Type == "", r.Encoding == Int:
		return overhead.Used + value
	}

	// Find a shape of the reported size. What MEMORY USAGE leaves out of it, it leaves out here.
	s := assumedShape(r)
	unknown := &s.Member.Length
	switch {
	case r.Type == keyspace.String:
	case !r.Elements.Known:
		unknown = &s.Elements
	case r.Type == keyspace.Hash, r.Type == keyspace.Stream:
		unknown = &s.Value.Length
	}
	if r.Type != keyspace.String || !r.Elements.Known {
		*unknown = int64(sort.Search(int(r.Bytes/max(s.Elements, 1)), func(n int) bool {
			*unknown = int64(n)
			return m.Estimate(s).Reported >= r.Bytes
		}))
	}
	like := m.Estimate(s)
	return r.Bytes + like.Used - like.Reported
}
