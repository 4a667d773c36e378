package server

import (
	"fmt"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// layout says which primary holds which keys. It does not change once it is published.
type layout struct {
	shards []shard
	// owners holds for each slot its shard's index plus one. It is nil if one node holds all.
	owners *[Slots]uint16
}

type shard struct {
	addr string
	// node is nil if the primary could not be reached, and err then says why.
	node     *Node
	err      error
	replicas []string
}

func layoutOf(node *Node) *layout { return &layout{shards: []shard{{addr: node.Addr, node: node}}} }

func (l *layout) owner(name keyspace.Name) (*Node, error) {
	if l.owners == nil {
		return l.shards[0].node, nil
	}
	slot := Slot(name)
	if l.owners[slot] == 0 {
		return nil, fmt.Errorf("no node serves slot %d", slot)
	}
	shard := &l.shards[l.owners[slot]-1]
	return shard.node, shard.err
}

func (l *layout) shardAt(addr string) int {
	return slices.IndexFunc(l.shards, func(s shard) bool { return s.addr == addr })
}

// assign gives a range of slots to a shard, adding the shard if it is new.
func (l *layout) assign(first, last int, to shard) {
	index := l.shardAt(to.addr)
	if index < 0 {
		index, l.shards = len(l.shards), append(l.shards, to)
	} else if to.node != nil {
		l.shards[index].node, l.shards[index].err = to.node, nil
	}
	for slot := first; slot <= last; slot++ {
		l.owners[slot] = uint16(index + 1)
	}
}

func (l *layout) replicasOf(primary *Node) []string {
	if index := l.shardAt(primary.Addr); index >= 0 {
		return l.shards[index].replicas
	}
	return nil
}

// addresses lists every known node, those most likely to answer first.
func (l *layout) addresses() []string {
	var reached, others []string
	for _, shard := range l.shards {
		if shard.node != nil {
			reached = append(reached, shard.addr)
		} else {
			others = append(others, shard.addr)
		}
		others = append(others, shard.replicas...)
	}
	return append(reached, others...)
}

// Successor returns the primary that holds the keys of a node now. That is the node itself,
// unless one of its replicas has taken over.
func (t *Topology) Successor(node *Node) *Node {
	current := t.layout.Load()
	if current.owners == nil {
		return current.shards[0].node
	}
	if current.shardAt(node.Addr) < 0 {
		if heir := current.owners[node.someSlot.Load()]; heir != 0 && current.shards[heir-1].node != nil {
			return current.shards[heir-1].node
		}
	}
	return node
}

// Placement says which shard has each slot. It is only for comparing: two differ if a slot
// moved in between.
type Placement [Slots]uint16

// Placement returns the slots' present placement.
func (t *Topology) Placement() Placement {
	if owners := t.layout.Load().owners; owners != nil {
		return *owners
	}
	return Placement{}
}
