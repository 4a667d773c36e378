package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	sentinelPoll = time.Second
	clusterPoll  = 3 * time.Second
	// askTimeout is how long one node may take to describe the others.
	askTimeout = 2 * time.Second
)

// Topology is the set of nodes behind a target. It follows failovers and resharding by
// itself, and is safe for concurrent use.
type Topology struct {
	Target Target

	layout     atomic.Pointer[layout]
	refreshing *semaphore.Weighted
	sentinels  []*Node
	stop       context.CancelFunc
	following  sync.WaitGroup

	mu    sync.Mutex
	nodes map[string]*Node
}

// Connect reaches the target, and learns its nodes and what they permit. Of a cluster, it
// needs to reach only some: see [Topology.Missing].
func Connect(ctx context.Context, target Target) (*Topology, error) {
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	t := &Topology{Target: target, refreshing: semaphore.NewWeighted(1), stop: stop, nodes: map[string]*Node{}}
	if err := t.discover(ctx); err != nil {
		t.Close()
		return nil, err
	}
	if target.Master != "" {
		t.following.Go(func() { t.follow(background, sentinelPoll) })
	} else if t.layout.Load().owners != nil {
		t.following.Go(func() { t.follow(background, clusterPoll) })
	}
	return t, nil
}

func (t *Topology) discover(ctx context.Context) error {
	if t.Target.Master != "" {
		return t.askSentinels(ctx)
	}
	seed, err := t.node(ctx, t.Target.Addr)
	if err != nil {
		return err
	}
	if !seed.Clustered() || t.Target.OneNode {
		t.layout.Store(layoutOf(seed))
		return nil
	}
	if err := t.askCluster(ctx, seed); err != nil {
		return fmt.Errorf("%w; --node works on %s alone", err, seed.Addr)
	}
	if t.layout.Load().shardAt(seed.Addr) < 0 {
		// It is a replica, or a primary under another name. Its connection is not needed.
		seed.pool.close()
		delete(t.nodes, seed.Addr)
	}
	return nil
}

func (t *Topology) follow(ctx context.Context, interval time.Duration) {
	for Sleep(ctx, interval) == nil {
		// The old layout stands until some node can tell a newer one.
		_ = t.Refresh(ctx)
	}
}

// Refresh learns the current primaries now, from the Sentinels or the cluster.
func (t *Topology) Refresh(ctx context.Context) error {
	if err := t.refreshing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.refreshing.Release(1)
	if t.Target.Master != "" {
		return t.askSentinels(ctx)
	}
	current := t.layout.Load()
	if current.owners == nil {
		return nil
	}
	var failure error
	for _, addr := range current.addresses() {
		node, err := t.node(ctx, addr)
		if err == nil {
			err = t.askCluster(ctx, node)
		}
		if err == nil {
			return nil
		}
		failure = err
	}
	return failure
}

// node returns the node at an address, connecting to it the first time.
func (t *Topology) node(ctx context.Context, addr string) (*Node, error) {
	t.mu.Lock()
	known := t.nodes[addr]
	t.mu.Unlock()
	if known != nil {
		return known, nil
	}
	target := t.Target
	if addr != target.Addr {
		target.Network = "tcp"
	}
	node, err := dialNode(ctx, target, addr)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.nodes == nil:
		node.pool.close()
		return nil, errors.New("the connection was closed")
	case t.nodes[addr] != nil:
		node.pool.close()
	default:
		t.nodes[addr] = node
	}
	return t.nodes[addr], nil
}

// Nodes returns the nodes that hold the keys: a cluster's primaries in the order of their
// slots, or the one server. There is at least one. After a failover they are others.
func (t *Topology) Nodes() []*Node {
	var nodes []*Node
	for _, shard := range t.layout.Load().shards {
		if shard.node != nil {
			nodes = append(nodes, shard.node)
		}
	}
	return nodes
}

// Missing returns, by address, why primaries that [Topology.Nodes] leaves out could not be reached.
func (t *Topology) Missing() map[string]error {
	missing := map[string]error{}
	for _, shard := range t.layout.Load().shards {
		if shard.node == nil {
			missing[shard.addr] = shard.err
		}
	}
	return missing
}

// Clustered reports whether keys are bound to hash slots.
func (t *Topology) Clustered() bool { return t.Nodes()[0].Clustered() }

// Site returns where a key lives, as far as the topology knows.
func (t *Topology) Site(key keyspace.Key) (Site, error) {
	node, err := t.layout.Load().owner(key.Name)
	return Site{Node: node, DB: key.DB}, err
}

// Close ends every connection.
func (t *Topology) Close() {
	t.stop()
	t.following.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, node := range t.nodes {
		node.pool.close()
	}
	for _, sentinel := range t.sentinels {
		sentinel.pool.close()
	}
	t.nodes = nil
}
