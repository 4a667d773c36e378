package rdb

import (
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const streamIDSize = 16

func (s *skimmer) measureStream(kind byte, r *keyspace.Record) footprint.Cost {
	cost, nodes := s.model.StreamHead(), s.model.NewIDTree()
	var newest int64
	s.items(func() {
		t := s.textHeader()
		id := s.head(t, streamIDSize)
		if t.length != streamIDSize || !s.ok() {
			s.failf("a stream's node has no id")
			return
		}
		nodes.Add(footprint.StreamID(id))
		cost = cost.Plus(s.model.StreamNode(newest, false))
		newest = s.measurePacked(&streamLayout, r)
	})
	if newest > 0 {
		cost = cost.Plus(s.model.StreamNode(newest, true))
	}
	r.Elements = keyspace.Some(s.length())
	s.skipNumbers(2) // the last id
	if kind >= kindStream2 {
		s.skipNumbers(5) // the first id, the highest deleted id and the count of entries ever added
	}
	cost = cost.Plus(nodes.Cost()).Plus(s.measureGroups(kind))
	if kind >= kindStream4 {
		cost = cost.Plus(s.measureProducers())
	}
	return cost
}

func (s *skimmer) measureGroups(kind byte) (cost footprint.Cost) {
	var references footprint.Cost
	s.repeat(func() {
		s.skipText()
		s.skipNumbers(2) // the last id delivered
		if kind >= kindStream2 {
			s.number() // entries read
		}
		pending := s.model.NewIDTree()
		s.repeat(func() {
			pending.Add(footprint.StreamID(s.take(streamIDSize)))
			s.skip(8)  // when it was delivered
			s.number() // and how often
		})
		cost = cost.Plus(s.model.StreamGroup(&pending))
		if own := s.model.StreamReferences(&pending); own.Used > references.Used {
			references = own
		}
		s.repeat(func() { cost = cost.Plus(s.measureConsumer(kind)) })
		if kind >= kindStream5 {
			s.skip(streamIDSize * s.length()) // entries handed back to the group
		}
	})
	return cost.Plus(references)
}

func (s *skimmer) measureConsumer(kind byte) footprint.Cost {
	nameLength := s.skipText()
	s.skip(8) // when it was last seen
	if kind >= kindStream3 {
		s.skip(8) // and last active
	}
	pending := s.model.NewIDTree()
	s.repeat(func() { pending.Add(footprint.StreamID(s.take(streamIDSize))) })
	return s.model.StreamConsumer(nameLength, &pending)
}

// measureProducers reads what a stream remembers in order to refuse repeated entries.
func (s *skimmer) measureProducers() (cost footprint.Cost) {
	s.skipNumbers(2) // how long and how many it remembers
	s.repeat(func() {
		cost = cost.Plus(s.model.StreamProducer(s.skipText()))
		s.repeat(func() {
			cost = cost.Plus(s.model.StreamReceipt(s.skipText()))
			s.skipNumbers(2) // the entry's id
		})
	})
	s.skipNumbers(2) // counts of entries added and refused
	return cost
}

// overstates reports whether an item of a stream's node is one of the three counts at its
// start, and so large that hdt3213/rdb, which allocates by their product, must not see it.
func overstates(index int64, it item) bool {
	const maxCount = 1024
	return index < 3 && (it.number < 0 || it.number > maxCount)
}
