package server

import (
	"context"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Topology is the set of nodes behind a target. It is safe for concurrent use.
type Topology struct {
	Target Target
	node   *Node
}

// Connect reaches the target, and learns its nodes and what they permit.
func Connect(ctx context.Context, target Target) (*Topology, error) {
	node, err := dialNode(ctx, target, target.Addr)
	if err != nil {
		return nil, err
	}
	return &Topology{Target: target, node: node}, nil
}

// Nodes returns the nodes that hold the keys: a cluster's primaries, or the one server.
func (t *Topology) Nodes() []*Node { return []*Node{t.node} }

// Clustered reports whether keys are bound to hash slots.
func (t *Topology) Clustered() bool { return t.node.Last().Info["cluster_enabled"] == "1" }

// Site returns where a key lives, as far as the topology knows.
func (t *Topology) Site(key keyspace.Key) (Site, error) { return t.node.DB(key.DB), nil }

// Close ends every connection.
func (t *Topology) Close() { t.node.close() }
