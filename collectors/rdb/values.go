package rdb

import (
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

// The type bytes. From 22 up they are Redis's, except for kindValkeyHashTTL.
const (
	kindString            = 0
	kindLinkedList        = 1
	kindSet               = 2
	kindSortedSetText     = 3
	kindHash              = 4
	kindSortedSet         = 5
	kindEarlyModule       = 6
	kindModule            = 7
	kindUnused            = 8
	kindHashZipmap        = 9
	kindListZiplist       = 10
	kindIntset            = 11
	kindSortedSetZiplist  = 12
	kindHashZiplist       = 13
	kindQuicklistZiplists = 14
	kindStream1           = 15
	kindHashListpack      = 16
	kindSortedSetListpack = 17
	kindQuicklist         = 18
	kindStream2           = 19
	kindSetListpack       = 20
	kindStream3           = 21
	kindValkeyHashTTL     = 22
	kindEarlyHashTTL      = 22
	kindEarlyListpackTTL  = 23
	kindHashTTL           = 24
	kindListpackTTL       = 25
	kindStream4           = 26
	kindStream5           = 27
	kindArray             = 28
)

// layout is what a type byte says of a value.
type layout struct {
	typ      keyspace.Type
	encoding string
	// packing is set for a collection that is held in one string.
	packing *packing
	// stride items in a packed string make one element. Only the first texts of them are
	// names or values, and the rest scores or expiries.
	stride, texts int64
}

var layouts = [...]layout{
	kindString:            {typ: keyspace.String},
	kindLinkedList:        {typ: keyspace.List, encoding: "linkedlist"},
	kindSet:               {typ: keyspace.Set, encoding: footprint.Hashtable},
	kindSortedSetText:     {typ: keyspace.SortedSet, encoding: footprint.Skiplist},
	kindHash:              {typ: keyspace.Hash, encoding: footprint.Hashtable},
	kindSortedSet:         {typ: keyspace.SortedSet, encoding: footprint.Skiplist},
	kindModule:            {encoding: footprint.Raw},
	kindHashZipmap:        {keyspace.Hash, "zipmap", zipmap, 2, 2},
	kindListZiplist:       {keyspace.List, footprint.Ziplist, ziplist, 1, 1},
	kindIntset:            {keyspace.Set, footprint.Intset, intset, 1, 1},
	kindSortedSetZiplist:  {keyspace.SortedSet, footprint.Ziplist, ziplist, 2, 1},
	kindHashZiplist:       {keyspace.Hash, footprint.Ziplist, ziplist, 2, 2},
	kindQuicklistZiplists: {keyspace.List, footprint.Quicklist, ziplist, 1, 1},
	kindStream1:           streamLayout,
	kindHashListpack:      {keyspace.Hash, footprint.Listpack, listpack, 2, 2},
	kindSortedSetListpack: {keyspace.SortedSet, footprint.Listpack, listpack, 2, 1},
	kindQuicklist:         {keyspace.List, footprint.Quicklist, listpack, 1, 1},
	kindStream2:           streamLayout,
	kindSetListpack:       {keyspace.Set, footprint.Listpack, listpack, 1, 1},
	kindStream3:           streamLayout,
	kindEarlyHashTTL:      {typ: keyspace.Hash, encoding: footprint.Hashtable},
	kindEarlyListpackTTL:  {keyspace.Hash, footprint.ListpackEx, listpack, 3, 2},
	kindHashTTL:           {typ: keyspace.Hash, encoding: footprint.Hashtable},
	kindListpackTTL:       {keyspace.Hash, footprint.ListpackEx, listpack, 3, 2},
	kindStream4:           streamLayout,
	kindStream5:           streamLayout,
	kindArray:             {typ: "array", encoding: "sliced-array"},
}

var streamLayout = layout{keyspace.Stream, "stream", listpack, 1, 1}

// knows reports whether the type byte has a meaning in this dump's format.
func (s *skimmer) knows(kind byte) bool {
	if s.header.valkeyFormat() && kind > kindValkeyHashTTL {
		return false
	}
	return int(kind) < len(layouts) && kind != kindEarlyModule && kind != kindUnused
}

// measure reads a value of a known type, and fills in the rest of its record.
func (s *skimmer) measure(kind byte, r *keyspace.Record) {
	l := &layouts[kind]
	r.Type, r.Encoding = l.typ, l.encoding
	r.Elements, r.Largest = keyspace.Some[int64](0), keyspace.Some[int64](0)
	var cost footprint.Cost
	switch {
	case kind == kindString:
		s.measureString(r)
		return
	case kind == kindModule:
		cost = s.measureModule(r)
	case kind == kindArray:
		cost = s.measureArray(r)
	case l.typ == keyspace.Stream:
		cost = s.measureStream(kind, r)
	case l.encoding == footprint.Quicklist:
		cost = s.measureQuicklist(kind, r)
	case l.encoding == footprint.ListpackEx:
		if kind == kindListpackTTL {
			s.skip(8) // the earliest expiry
		}
		cost = s.model.PackedWithExpiries(s.measurePacked(l, r))
	case l.packing != nil:
		cost = s.model.Packed(s.measurePacked(l, r))
	case l.typ == keyspace.Hash:
		cost = s.measureHash(kind, r)
	default:
		cost = s.measureMembers(kind, r)
	}
	cost = cost.Plus(s.model.Overhead(footprint.KeyOf(r)))
	r.Bytes, r.Used = cost.Reported, keyspace.Some(cost.Used)
}

func (s *skimmer) measureString(r *keyspace.Record) {
	t := s.textHeader()
	value := footprint.Element{Length: t.length, Integer: t.form == integer}
	if t.form == plain && t.length > 0 && t.length <= maxDigits {
		value.Integer = isInteger(s.take(t.length))
	} else {
		s.skip(t.stored)
	}
	cost, encoding := s.model.StringKey(footprint.KeyOf(r), value)
	r.Bytes, r.Used = cost.Reported, keyspace.Some(cost.Used)
	r.Encoding, r.Elements.Value, r.Largest.Value = encoding, t.length, t.length
}
