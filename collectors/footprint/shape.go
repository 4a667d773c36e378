package footprint

import (
	"cmp"
	"encoding/binary"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Shape describes a key whose elements are all alike.
type Shape struct {
	Key
	Type keyspace.Type
	// Encoding is as OBJECT ENCODING names it; listpack and ziplist stand for each other. Left
	// empty, it is what a server with default settings would choose. A string's always is.
	Encoding string
	// Elements is the number of items in a collection.
	Elements int64
	// Member is a string's value, a list's item, a set's or sorted set's member, or a field of
	// a hash or a stream entry.
	Member Element
	// Value is a field's value, or a sorted set's score.
	Value Element
}

// The default limits of the compact encodings.
const (
	packedHashFields = 512
	packedMembers    = 128
	packedLength     = 64
	intsetMembers    = 512
	listNodeSize     = 8192
	streamNodeItems  = 100
)

// Estimate returns the whole cost of a key of that shape. A type that is not a core type is
// priced as its elements' bytes.
func (m *Model) Estimate(s Shape) Cost {
	if s.Type == keyspace.String {
		cost, _ := m.StringKey(s.Key, s.Member)
		return cost
	}
	return m.Overhead(s.Key).Plus(m.collection(s))
}

// DefaultEncoding returns the encoding that a server with default settings gives to the shape.
func (m *Model) DefaultEncoding(s Shape) string {
	packed, short := Listpack, max(s.Member.Length, s.Value.Length) <= packedLength
	if m.ziplists {
		packed = Ziplist
	}
	choose := func(fits bool, otherwise string) string {
		if fits {
			return packed
		}
		return otherwise
	}
	switch s.Type {
	case keyspace.String:
		_, encoding := m.StringKey(s.Key, s.Member)
		return encoding
	case keyspace.Hash:
		return choose(short && s.Elements <= packedHashFields, Hashtable)
	case keyspace.SortedSet:
		return choose(short && s.Elements <= packedMembers, Skiplist)
	case keyspace.Set:
		if s.Member.Integer && s.Elements <= intsetMembers {
			return Intset
		}
		return choose(m.packsSets && short && s.Elements <= packedMembers, Hashtable)
	case keyspace.List:
		return choose(m.packsSets && m.packSize(s.Elements, packedSize(s.Member)) <= listNodeSize, Quicklist)
	default:
		return string(s.Type)
	}
}

func (m *Model) collection(s Shape) Cost {
	item := packedSize(s.Member)
	if s.Type == keyspace.Hash || s.Type == keyspace.SortedSet {
		item += packedSize(s.Value)
	}
	switch encoding := cmp.Or(s.Encoding, m.DefaultEncoding(s)); {
	case encoding == Intset:
		return m.Packed(8 + s.Elements*intsetWidth(s.Member.Length))
	case encoding == Listpack, encoding == Ziplist:
		return m.Packed(m.packSize(s.Elements, item))
	case encoding == ListpackEx:
		return m.PackedWithExpiries(m.packSize(s.Elements, item+10))
	case s.Type == keyspace.Hash:
		return m.HashTable(s.Elements).Plus(m.HashField(s.Member.Length, s.Value.Length, false).Times(s.Elements))
	case s.Type == keyspace.Set:
		return m.SetTable(s.Elements).Plus(m.SetMember(s.Member.Length).Times(s.Elements))
	case s.Type == keyspace.SortedSet:
		return m.SortedTable(s.Elements).Plus(m.SortedMember(s.Member.Length).Times(s.Elements))
	case s.Type == keyspace.List:
		return m.list(s.Elements, item)
	case s.Type == keyspace.Stream:
		return m.stream(s)
	default:
		return m.Opaque(s.Elements * item)
	}
}

func (m *Model) list(items, itemSize int64) Cost {
	perNode := max((listNodeSize-m.packSize(0, 0))/itemSize, 1)
	cost := m.ListHead().Plus(m.ListNode(m.packSize(perNode, itemSize)).Times(items / perNode))
	if rest := items % perNode; rest > 0 {
		cost = cost.Plus(m.ListNode(m.packSize(rest, itemSize)))
	}
	return cost
}

// stream prices entries of one field each, added a millisecond apart, with no groups.
func (m *Model) stream(s Shape) Cost {
	const framing, treeSample = 8, 64
	entry, header := framing+packedSize(s.Value), m.packSize(1, framing+packedSize(s.Member))
	perNode := min(max((openNodeSize-header)/entry, 1), streamNodeItems)
	full := max(s.Elements-1, 0) / perNode
	tree := m.NewIDTree()
	for node := range min(full+1, treeSample) {
		var id StreamID
		binary.BigEndian.PutUint64(id[:], uint64(node*perNode))
		tree.Add(id)
	}
	index := tree.Cost().Times(full + 1)
	return m.StreamHead().Plus(Cost{index.Reported / tree.ids, index.Used / tree.ids}).
		Plus(m.StreamNode(header+perNode*entry, false).Times(full)).
		Plus(m.StreamNode(header+(s.Elements-full*perNode)*entry, true))
}

// packSize is a listpack or ziplist of like items.
func (m *Model) packSize(items, itemSize int64) int64 {
	if m.ziplists {
		return 11 + items*itemSize
	}
	return 7 + items*itemSize
}

// packedSize is an element inside a listpack. Ten digits are taken for a Unix time, which
// fits 32 bits.
func packedSize(e Element) int64 {
	switch {
	case e.Integer && e.Length <= 10:
		return [...]int64{2, 2, 2, 3, 4, 5, 5, 5, 6, 6, 6}[e.Length]
	case e.Integer:
		return 10
	case e.Length < 64:
		return e.Length + 2
	case e.Length < 126:
		return e.Length + 3
	case e.Length < 4096:
		return e.Length + 4
	default:
		return e.Length + 7
	}
}

func intsetWidth(digits int64) int64 {
	switch {
	case digits <= 4:
		return 2
	case digits <= 10:
		return 4
	default:
		return 8
	}
}
