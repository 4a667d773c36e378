package server

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// askCluster learns the layout from one node, and connects to the primaries that are new.
func (t *Topology) askCluster(ctx context.Context, node *Node) error {
	asking, cancel := context.WithTimeout(ctx, askTimeout+4*node.RoundTrip())
	defer cancel()
	reply := redis.NewSliceCmd(ctx, "cluster", "slots")
	if err := node.DB(0).Exec(asking, reply); err != nil {
		return err
	} else if err := reply.Err(); err != nil {
		return fmt.Errorf("%s: CLUSTER SLOTS: %w", node.Addr, err)
	}
	ranges := parseSlots(reply.Val(), node.Addr)
	if len(ranges) == 0 {
		return fmt.Errorf("%s knows of no node that serves a slot", node.Addr)
	}
	next := &layout{owners: new([Slots]uint16)}
	for _, r := range ranges {
		next.assign(r.first, r.last, shard{addr: r.addrs[0], replicas: r.addrs[1:]})
	}
	var dialling sync.WaitGroup
	for i := range next.shards {
		shard := &next.shards[i]
		dialling.Go(func() { shard.node, shard.err = t.node(ctx, shard.addr) })
	}
	dialling.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	if !slices.ContainsFunc(next.shards, func(s shard) bool { return s.node != nil }) {
		return fmt.Errorf("no primary of the cluster can be reached (%w)", next.shards[0].err)
	}
	for _, r := range ranges {
		if primary := next.shards[next.owners[r.first]-1].node; primary != nil {
			primary.someSlot.Store(int32(r.first))
		}
	}
	t.layout.Store(next)
	return nil
}

type slotRange struct {
	first, last int
	// addrs holds the primary, and then its replicas.
	addrs []string
}

// parseSlots reads a CLUSTER SLOTS reply, passing over entries that make no sense.
func parseSlots(reply []any, asked string) []slotRange {
	var ranges []slotRange
	for _, entry := range reply {
		fields, _ := entry.([]any)
		if len(fields) < 3 {
			continue
		}
		first, _ := fields[0].(int64)
		last, _ := fields[1].(int64)
		r := slotRange{first: int(first), last: int(last)}
		for _, member := range fields[2:] {
			if endpoint, _ := member.([]any); len(endpoint) >= 2 {
				host, _ := endpoint[0].(string)
				port, _ := endpoint[1].(int64)
				r.addrs = append(r.addrs, announced(host, strconv.FormatInt(port, 10), asked))
			}
		}
		if 0 <= first && first <= last && last < Slots && len(r.addrs) > 0 {
			ranges = append(ranges, r)
		}
	}
	slices.SortFunc(ranges, func(a, b slotRange) int { return a.first - b.first })
	return ranges
}

// announced returns the address that a node gave for another. No host means its own.
func announced(host, port, asked string) string {
	own, _, _ := net.SplitHostPort(asked)
	return net.JoinHostPort(cmp.Or(host, own, "127.0.0.1"), port)
}
