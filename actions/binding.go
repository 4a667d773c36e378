package actions

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// binding ties a job to its server, so that it never runs against another.
type binding struct {
	Target server.Target `json:"target"`
	Nodes  []identity    `json:"nodes"`
	// Seen is when the nodes were last known to run, and Skew their clock less ours, in milliseconds.
	Seen time.Time `json:"seen"`
	Skew int64     `json:"skew_ms"`
}

type identity struct {
	Addr  string `json:"addr"`
	RunID string `json:"run_id"`
	// History is the replication id, which a promoted replica remembers.
	History string `json:"replid"`
	Dir     string `json:"dir,omitempty"`
}

func bind(ctx context.Context, topology *server.Topology) binding {
	b := binding{Target: topology.Target, Seen: time.Now()}
	for _, node := range topology.Nodes() {
		reading := node.Last()
		earliest, _ := reading.Clock()
		b.Skew = earliest - time.Now().UnixMilli() - 1
		b.Nodes = append(b.Nodes, identity{
			Addr: node.Addr, RunID: reading.Info["run_id"], History: reading.Info["master_replid"], Dir: setting(ctx, node, "dir"),
		})
	}
	return b
}

// setting returns a parameter of the node's configuration, or nothing where that is hidden.
func setting(ctx context.Context, node *server.Node, name string) string {
	value, _ := lookUpSetting(ctx, node, name)
	return value
}

func lookUpSetting(ctx context.Context, node *server.Node, name string) (value string, known bool) {
	get := redis.NewMapStringStringCmd(ctx, "config", "get", name)
	if node.DB(0).Try(ctx, get) != nil {
		return "", false
	}
	value, known = get.Val()[name]
	return value, known
}

// kinship is how a node relates to those that a job was bound to.
type kinship int

const (
	stranger kinship = iota
	restarted
	promoted
	itself
)

func (b *binding) kinshipOf(node *server.Node, dir string) (best kinship) {
	info := node.Last().Info
	uptime, _ := info.Count("uptime_in_seconds")
	// A server that was already up when ours was last seen is another one behind the same address.
	young := time.Duration(uptime-2)*time.Second <= time.Since(b.Seen)
	for _, known := range b.Nodes {
		switch {
		case known.RunID == info["run_id"] && (known.RunID != "" || known.Addr == node.Addr):
			return itself
		case strings.Trim(known.History, "0") != "" && (known.History == info["master_replid"] || known.History == info["master_replid2"]):
			best = promoted
		case known.Addr == node.Addr && young && (known.Dir == dir || known.Dir == "" || dir == ""):
			best = max(best, restarted)
		}
	}
	return best
}

// mayBe reports, without asking the server, whether the topology could be the bound one.
func (b *binding) mayBe(topology *server.Topology) bool {
	return slices.ContainsFunc(topology.Nodes(), func(node *server.Node) bool { return b.kinshipOf(node, "") != stranger })
}

// recognise refuses any server but the bound one. If that has restarted or failed over, it
// returns a warning for the user to confirm.
func (b *binding) recognise(ctx context.Context, topology *server.Topology) (warning string, err error) {
	if err := refresh(ctx, topology); err != nil {
		return "", err
	}
	closest, furthest := stranger, itself
	for _, node := range topology.Nodes() {
		kin := b.kinshipOf(node, setting(ctx, node, "dir"))
		closest, furthest = max(closest, kin), min(furthest, kin)
	}
	switch {
	case closest == stranger:
		return "", fmt.Errorf("%s is not the server that this job ran on (%s)", topology.Target, b.Target)
	case furthest == itself:
		return "", nil
	case furthest == restarted:
		return fmt.Sprintf("%s has restarted since the job ran, and may have gone back to older data", topology.Target), nil
	}
	return fmt.Sprintf("%s has failed over or restarted since the job ran, and may lack its last writes", topology.Target), nil
}

// refresh learns the topology and each node's state anew. In a cluster it passes over nodes
// that do not answer: their keys stop the job when it reaches them.
func refresh(ctx context.Context, topology *server.Topology) error {
	if err := topology.Refresh(ctx); err != nil {
		return err
	}
	for _, node := range topology.Nodes() {
		if _, err := node.Read(ctx, 0); err != nil && !topology.Clustered() {
			return err
		}
	}
	return nil
}

// checkWritable refuses a target that no job may write to.
func checkWritable(topology *server.Topology) error {
	if topology.Target.ReadOnly {
		return fmt.Errorf("%s: %w", topology.Target, server.ErrReadOnly)
	}
	for _, node := range topology.Nodes() {
		if info := node.Last().Info; info.IsReplica() {
			return fmt.Errorf("%s is a replica: run the job on its primary, %s", node.Addr, primaryOf(info))
		}
	}
	return nil
}

func primaryOf(replica server.Info) string {
	return keyspace.Spell(net.JoinHostPort(replica["master_host"], replica["master_port"]))
}

// usedMemory sums the latest readings of the nodes.
func usedMemory(topology *server.Topology) (total int64) {
	for _, node := range topology.Nodes() {
		used, _ := node.Last().Info.Count("used_memory")
		total += used
	}
	return total
}
