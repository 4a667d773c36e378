package footprint

// StreamID is a stream entry's id as the radix trees store it: two big-endian numbers.
type StreamID [idSize]byte

const (
	idSize = 16
	// openNodeSize is the room that the server sets aside for a stream's newest node.
	openNodeSize = 4096
)

// IDTree measures the radix tree that holds some stream ids, without building it.
type IDTree struct {
	model *Model
	ids   int64
	last  StreamID
	// forks are the branching nodes on the path to the last id, which may yet gain children.
	forks [idSize]struct{ depth, children int64 }
	open  int
	nodes int64
	bytes int64
}

// NewIDTree returns an empty tree.
func (m *Model) NewIDTree() IDTree { return IDTree{model: m} }

// Add counts an id. Ids must come in ascending order.
func (t *IDTree) Add(id StreamID) {
	var shared int64
	for shared < idSize-1 && id[shared] == t.last[shared] {
		shared++
	}
	if t.ids > 0 {
		t.closeBelow(shared)
		if t.open == 0 || t.forks[t.open-1].depth < shared {
			t.forks[t.open].depth, t.forks[t.open].children = shared, 1
			t.open++
		}
		t.forks[t.open-1].children++
	}
	t.ids++
	t.last = id
}

// closeBelow counts the nodes on the path to the last id that lie deeper than depth.
func (t *IDTree) closeBelow(depth int64) {
	t.count(0, 1)
	below := int64(idSize)
	for ; t.open > 0 && t.forks[t.open-1].depth > depth; t.open-- {
		fork := t.forks[t.open-1]
		t.countRun(below - fork.depth - 1)
		t.count(fork.children, fork.children)
		below = fork.depth
	}
	t.countRun(below - depth - 1)
}

// countRun counts the node that holds a run of bytes with no branch in it.
func (t *IDTree) countRun(length int64) {
	if length > 0 {
		t.count(length, 1)
	}
}

func (t *IDTree) count(letters, pointers int64) {
	t.nodes++
	t.bytes += t.model.sizeClass((4+letters+7)&^7 + pointers*pointerSize)
}

// Cost returns the cost of the tree as it stands.
func (t *IDTree) Cost() Cost {
	whole := *t
	if whole.ids == 0 {
		whole.count(0, 0)
	} else {
		whole.closeBelow(-1)
	}
	if t.model.measuresTrees {
		return Cost{32 + whole.bytes, 32 + whole.bytes}
	}
	// Older servers charge a flat rate for each node, many times its true size.
	return Cost{whole.ids*idSize + whole.nodes*244, t.model.sizeClass(24) + whole.bytes}
}

// StreamHead is what a stream costs besides its nodes, their tree and its groups.
func (m *Model) StreamHead() Cost {
	switch {
	case m.ziplists:
		return m.nominal(40)
	case m.tracksSizes:
		return m.nominal(160)
	default:
		return m.nominal(80)
	}
}

// StreamNode is one listpack of a stream's entries.
func (m *Model) StreamNode(size int64, newest bool) Cost {
	cost := m.block(size)
	if newest && size < openNodeSize {
		cost.Used = openNodeSize
		if !m.ziplists && !m.tracksSizes {
			cost.Reported = openNodeSize
		}
	}
	return cost
}

// StreamGroup is a consumer group with its pending entries, and without its consumers.
func (m *Model) StreamGroup(pending *IDTree) Cost {
	const names = 104 // the group's place in the tree of groups, and its own tree of consumers
	if m.tracksSizes {
		return pending.Cost().Plus(m.measured(64).Times(1 + pending.ids)).
			Plus(m.hidden(24).Times(pending.ids)).Plus(Cost{names, names})
	}
	return pending.Cost().Plus(m.nominal(40)).Plus(m.nominal(24).Times(pending.ids)).Plus(Cost{Used: names})
}

// StreamReferences is the index from pending entries to their groups, which newer servers
// keep. The largest group's pending entries stand in for those of all groups.
func (m *Model) StreamReferences(pending *IDTree) Cost {
	if !m.tracksSizes || pending.ids == 0 {
		return Cost{}
	}
	return pending.Cost().Plus(m.hidden(48).Times(pending.ids))
}

// StreamConsumer is one consumer with its own tree of pending entries.
func (m *Model) StreamConsumer(nameLength int64, pending *IDTree) Cost {
	const place = 32 // in the group's tree of consumers
	cost := pending.Cost().Plus(m.nominal(32))
	if m.tracksSizes {
		return cost.Plus(m.text(nameLength)).Plus(Cost{place, place})
	}
	return cost.Plus(Cost{nameLength, m.text(nameLength).Used + place})
}

// StreamProducer is a writer whose entries a stream remembers, in order to refuse repeats.
func (m *Model) StreamProducer(nameLength int64) Cost { return m.measured(64 + nameLength) }

// StreamReceipt is one such entry, under an id of that length that its writer chose.
func (m *Model) StreamReceipt(idLength int64) Cost {
	return m.nominal(32 + idLength).Plus(m.hidden(bareEntrySize))
}
