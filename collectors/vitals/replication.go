package vitals

import (
	"cmp"
	"net"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Replication is a node's links to its primary and its replicas.
type Replication struct {
	// Primary and LinkDown are set only on a replica.
	Primary  string
	LinkDown bool
	Replicas []Replica
	// Buffers is the memory that waits to be sent to replicas, beyond the backlog.
	Buffers int64
}

// Replica is one replica, as its primary sees it.
type Replica struct {
	Addr string `json:"addr"`
	// State is "online" once the first synchronisation is over.
	State string `json:"state"`
	// Lag is the time since its last acknowledgement.
	Lag time.Duration `json:"lag_ns"`
	// Behind is the bytes that it has not acknowledged.
	Behind Figure `json:"behind_bytes"`
}

func replicationOf(info server.Info) Replication {
	const longestLag = 365 * 24 * 3600
	r := Replication{Buffers: figure(info, "mem_clients_slaves").Value}
	if info.IsReplica() {
		r.Primary = keyspace.Spell(net.JoinHostPort(info["master_host"], info["master_port"]))
		r.LinkDown = info["master_link_status"] == "down"
	}
	sent, sentKnown := info.Count("master_repl_offset")
	for name := range info {
		if _, found := numbered(name, "slave"); !found {
			continue
		}
		fields := info.Nested(name)
		replica := Replica{
			Addr: keyspace.Spell(net.JoinHostPort(fields["ip"], fields["port"])), State: keyspace.Spell(fields["state"]),
			Lag: time.Duration(min(figure(fields, "lag").Value, longestLag)) * time.Second,
		}
		// An offset of 0 means that it has acknowledged nothing yet.
		if acknowledged, _ := fields.Count("offset"); sentKnown && replica.State == "online" && (acknowledged > 0 || sent == 0) {
			replica.Behind = keyspace.Some(max(0, sent-acknowledged))
		}
		r.Replicas = append(r.Replicas, replica)
	}
	slices.SortFunc(r.Replicas, func(a, b Replica) int { return cmp.Compare(a.Addr, b.Addr) })
	return r
}
