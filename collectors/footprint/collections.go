package footprint

// The methods in this file price the parts of a value. A key costs the sum of its parts and
// its [Model.Overhead].

// Packed is a collection held in one listpack, ziplist or intset of that many bytes.
func (m *Model) Packed(size int64) Cost { return m.block(size) }

// PackedWithExpiries is a hash with field TTLs, held in one listpack.
func (m *Model) PackedWithExpiries(size int64) Cost {
	if m.tracksSizes {
		return m.nominal(24).Plus(m.block(size))
	}
	return m.nominal(32).Plus(m.block(size))
}

// PacksLists reports whether a list of one node does without the structure around it.
func (m *Model) PacksLists() bool { return m.packsSets }

// ListHead is what a list of nodes costs besides them.
func (m *Model) ListHead() Cost {
	if m.tracksSizes {
		return m.nominal(48)
	}
	return m.nominal(40)
}

// ListNode is one node of a list, with that many bytes of items.
func (m *Model) ListNode(size int64) Cost {
	if m.ziplists {
		return m.nominal(32).Plus(m.block(size))
	}
	return m.nominal(40).Plus(m.block(size))
}

// SetTable is what a hashtable set costs besides its members.
func (m *Model) SetTable(members int64) Cost { return m.table(members, m.packsSets) }

// SetMember is one member of a hashtable set.
func (m *Model) SetMember(length int64) Cost { return m.text(length) }

// HashTable is what a hashtable hash costs besides its fields and values.
func (m *Model) HashTable(fields int64) Cost { return m.table(fields, m.fieldWithValue) }

// HashField is one field of a hashtable hash, with its value.
func (m *Model) HashField(field, value int64, hasTTL bool) Cost {
	size, expiry, index := textSize(field), int64(0), Cost{}
	if hasTTL {
		size, expiry = fullTextSize(field), 16
		if m.buckets {
			expiry, index = expirySize, Cost{Used: 12}
		}
	}
	switch together := expiry + size + fullTextSize(value); {
	case !m.fieldWithValue:
		return m.measured(expiry + size).Plus(m.text(value))
	case together > 128:
		return index.Plus(m.measured(expiry + pointerSize + fullTextSize(field))).Plus(m.text(value))
	case m.tracksSizes:
		return m.nominal(together)
	default:
		return index.Plus(m.measured(together))
	}
}

const (
	levelSize = 16
	maxLevels = 32
)

// SortedTable is what a skiplist sorted set costs besides its members.
func (m *Model) SortedTable(members int64) Cost {
	const head = 24 + maxLevels*levelSize
	cost := m.table(members, m.memberInNode).Plus(m.nominal(16))
	if m.memberInNode && m.buckets {
		return cost.Plus(m.nominal(head - pointerSize))
	}
	return cost.Plus(m.nominal(32)).Plus(m.measured(head))
}

// SortedMember is one member of a skiplist sorted set. A node's height is random, each level
// a quarter as likely as the one below, so this is an average.
func (m *Model) SortedMember(length int64) Cost {
	node, member := int64(24), m.text(length)
	if m.memberInNode {
		node, member = 16+textSize(length), Cost{}
		if m.buckets {
			node++
		}
	}
	var sum int64
	for level, in256 := range [...]int64{192, 48, 12, 3, 1} {
		sum += in256 * m.sizeClass(node+int64(level+1)*levelSize)
	}
	average := (sum + 128) / 256
	return member.Plus(Cost{average, average})
}

// ArrayHead is what an array costs besides its elements.
func (m *Model) ArrayHead() Cost { return m.measured(160) }

// ArrayElement is one slot of an array, with the string that it points to if it is too long
// to fit in the slot.
func (m *Model) ArrayElement(length int64) Cost {
	slot := Cost{pointerSize, pointerSize}
	if length < pointerSize {
		return slot
	}
	return slot.Plus(m.measured(2 + length))
}

// Opaque is a module's value, of which only the size in a dump is known.
func (m *Model) Opaque(serialised int64) Cost { return m.measured(16).Plus(m.measured(serialised)) }
