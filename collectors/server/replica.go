package server

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"strconv"
)

// Reader returns the node to scan for a primary's keys: the primary itself or, if the target
// asks for it, a replica that is in step. It never falls back on the primary.
func (t *Topology) Reader(ctx context.Context, primary *Node) (*Node, error) {
	if !t.Target.ScanReplica || primary.Last().Info.IsReplica() {
		return primary, nil
	}
	reading, err := primary.Read(ctx, 0)
	if err != nil {
		return nil, err
	}
	candidates := t.layout.Load().replicasOf(primary)
	if len(candidates) == 0 {
		for addr := range reading.Info.onlineReplicas() {
			candidates = append(candidates, addr)
		}
	}
	err = errors.New("none is online")
	for _, addr := range candidates {
		var replica *Node
		if replica, err = t.replicaAt(ctx, addr, reading.Info); err == nil {
			return replica, nil
		}
	}
	return nil, fmt.Errorf("%s has no replica to scan: %s", primary.Addr, err.Error())
}

func (t *Topology) replicaAt(ctx context.Context, addr string, primary Info) (*Node, error) {
	replica, err := t.node(ctx, addr)
	if err != nil {
		return nil, err
	}
	reading, err := replica.Read(ctx, 0)
	switch {
	case err != nil:
		return nil, err
	// Seen through a port forward, the address can belong to some other server.
	case reading.Info["master_link_status"] != "up" || reading.Info["master_replid"] != primary["master_replid"]:
		return nil, fmt.Errorf("%s is not in step with it", addr)
	case replica.Clustered() && !replica.Can.replicaReads:
		return nil, fmt.Errorf("%s does not permit READONLY", addr)
	}
	return replica, nil
}

// onlineReplicas yields the address and the fields of each replica that has finished its sync.
func (i Info) onlineReplicas() iter.Seq2[string, Info] {
	return func(yield func(string, Info) bool) {
		for index := 0; i["slave"+strconv.Itoa(index)] != ""; index++ {
			replica := i.Nested("slave" + strconv.Itoa(index))
			if replica["state"] == "online" && !yield(net.JoinHostPort(replica["ip"], replica["port"]), replica) {
				return
			}
		}
	}
}
