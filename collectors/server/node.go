package server

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Node is one server process. It is safe for concurrent use.
type Node struct {
	Addr string
	// Can is what the node permits. It does not change after connecting.
	Can Capabilities

	target   Target
	pool     pool
	governor governor
	refusals refusals
	// replaced is set while Sentinel names another node as the primary.
	replaced atomic.Bool
	// someSlot is a slot that the node served when it was last a primary.
	someSlot atomic.Int32

	// inFlight is shared by pipelines, and held whole by INFO.
	inFlight  *semaphore.Weighted
	usage     meter
	last      atomic.Pointer[Reading]
	roundTrip atomic.Int64
	// brink is the last reading that showed the node about to evict for the first time.
	brink atomic.Pointer[Reading]
}

func newNode(target Target, addr string) *Node {
	return &Node{
		Addr: addr, target: target, inFlight: semaphore.NewWeighted(maxConns),
		pool:     pool{slots: make(chan struct{}, maxConns)},
		refusals: refusals{counts: map[string]int{}},
		governor: governor{assessing: semaphore.NewWeighted(1), queue: newLanes(), running: newLanes()},
	}
}

func dialNode(ctx context.Context, target Target, addr string) (*Node, error) {
	node := newNode(target, addr)
	if err := node.greet(ctx); err != nil {
		node.pool.close()
		return nil, err
	}
	return node, nil
}

func (n *Node) greet(ctx context.Context) error {
	reading, err := n.Read(ctx, 0)
	switch {
	case StateOf(err) == HungUp && n.target.TLS.Enabled:
		return fmt.Errorf("%w on INFO: it may need a client certificate; if it is a proxy, use a backend node or a dump", err)
	case StateOf(err) == HungUp:
		return fmt.Errorf("%w on INFO: it may need --tls; if it is a proxy, use a backend node or a dump", err)
	case replyStarts(err, "NOPERM"):
		return fmt.Errorf("%s: this user may not run INFO: add +info to its ACL", n.Addr)
	case IsDenied(err):
		return fmt.Errorf("%s does not know INFO: if it is a proxy, use a backend node or a dump", n.Addr)
	case err != nil:
		return err
	case reading.Info["redis_mode"] == "sentinel" || reading.Info["server_mode"] == "sentinel":
		return fmt.Errorf("%s is a Sentinel: use --sentinel %[1]s --master NAME", n.Addr)
	}
	return n.probe(ctx)
}

// DB returns the place where commands for one database of this node go.
func (n *Node) DB(db int) Site { return Site{Node: n, DB: db} }

// Clustered reports whether the node is part of a cluster.
func (n *Node) Clustered() bool { return n.Last().Info["cluster_enabled"] == "1" }
