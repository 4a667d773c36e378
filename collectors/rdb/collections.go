package rdb

import (
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

// element passes over one string of a collection, and returns its length.
func (s *skimmer) element(r *keyspace.Record) int64 {
	length := s.skipText()
	r.Largest.Value = max(r.Largest.Value, length)
	return length
}

// measurePacked adds a packed string's elements to the record, and returns its size.
func (s *skimmer) measurePacked(l *layout, r *keyspace.Record) int64 {
	t, p := s.textHeader(), l.packing
	// A header counts only so far, so a string with room for more items is read whole.
	mayOverflow := t.length >= 2*0xffff || p == zipmap
	whole := (s.thorough || mayOverflow) && t.length <= maxHeld
	limit := int64(p.headerSize)
	if whole {
		limit = maxHeld
	}
	packed := s.head(t, limit)

	var items int64
	var known, sound bool
	if len(packed) >= p.headerSize {
		items, known, sound = p.count(packed[:p.headerSize], t.length)
	}
	s.exotic = s.exotic || !known || !whole
	if sound && whole {
		found, fills := p.walk(packed, func(index int64, it item) {
			if index%l.stride < l.texts {
				r.Largest.Value = max(r.Largest.Value, it.length)
			}
			s.exotic = s.exotic || it.exotic || l.typ == keyspace.Stream && overstates(index, it)
		})
		items, known, sound = found, true, fills && (!known || found == items)
	}
	if !sound || known && items%l.stride != 0 {
		s.failf("a %s is corrupt", p.name)
	}
	r.Elements.Value += items / l.stride
	r.Elements.Known = r.Elements.Known && known
	r.Largest.Known = r.Largest.Known && whole
	return t.length
}

func (s *skimmer) measureQuicklist(kind byte, r *keyspace.Record) (cost footprint.Cost) {
	const plainNode, packedNode = 1, 2
	var size int64
	container := uint64(packedNode)
	nodes := s.items(func() {
		if kind == kindQuicklist {
			container = s.number()
		}
		switch container {
		case packedNode:
			size = s.measurePacked(&layouts[kind], r)
		case plainNode:
			size = s.element(r)
			r.Elements.Value++
			s.tape.endAfterItem()
		default:
			s.failf("a list has no node of kind %d", container)
		}
		cost = cost.Plus(s.model.ListNode(size))
	})
	if nodes == 1 && container == packedNode && s.model.PacksLists() {
		r.Encoding = footprint.Listpack
		return s.model.Packed(size)
	}
	return cost.Plus(s.model.ListHead())
}

// measureMembers reads a set, a sorted set or a linked list.
func (s *skimmer) measureMembers(kind byte, r *keyspace.Record) (cost footprint.Cost) {
	r.Elements.Value = s.items(func() {
		switch length := s.element(r); r.Type {
		case keyspace.Set:
			cost = cost.Plus(s.model.SetMember(length))
		case keyspace.SortedSet:
			s.skipScore(kind)
			cost = cost.Plus(s.model.SortedMember(length))
		default:
			cost = cost.Plus(s.model.ListNode(length))
		}
	})
	switch r.Type {
	case keyspace.Set:
		return cost.Plus(s.model.SetTable(r.Elements.Value))
	case keyspace.SortedSet:
		return cost.Plus(s.model.SortedTable(r.Elements.Value))
	default:
		return cost.Plus(s.model.ListHead())
	}
}

func (s *skimmer) skipScore(kind byte) {
	const notANumber = 253 // and above it the two infinities, which have no digits either
	if kind == kindSortedSet {
		s.skip(8)
	} else if digits := s.byte(); digits < notANumber {
		s.skip(int64(digits))
	}
}

func (s *skimmer) measureHash(kind byte, r *keyspace.Record) (cost footprint.Cost) {
	expiryLast := kind == kindValkeyHashTTL && s.header.valkeyFormat()
	expiryFirst := kind != kindHash && !expiryLast
	if kind == kindHashTTL {
		s.skip(8) // the earliest expiry, from which the others are counted
	}
	r.Elements.Value = s.items(func() {
		hasTTL := expiryFirst && s.number() != 0
		field, value := s.element(r), s.element(r)
		hasTTL = hasTTL || expiryLast && int64(s.uint64()) >= 0
		cost = cost.Plus(s.model.HashField(field, value, hasTTL))
	})
	return cost.Plus(s.model.HashTable(r.Elements.Value))
}

func (s *skimmer) measureArray(r *keyspace.Record) footprint.Cost {
	const longText, whole, float, shortText = 0, 1, 2, 3
	cost := s.model.ArrayHead()
	r.Elements.Value = s.length()
	if hasCursor := s.number() != 0; hasCursor {
		s.number()
	}
	for i := int64(0); i < r.Elements.Value && s.ok(); i++ {
		s.number() // the index
		var length int64
		switch tag := s.number(); tag {
		case longText, shortText:
			length = s.element(r)
		case whole, float:
			s.skip(8)
		default:
			s.failf("an array has no element of kind %d", tag)
		}
		cost = cost.Plus(s.model.ArrayElement(length))
	}
	return cost
}
