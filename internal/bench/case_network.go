package main

import (
	"net"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/proxy"
)

const roundTrip = 2 * time.Millisecond

// proxies are closed together.
type proxies []*proxy.Proxy

// before puts a proxy before a server, and returns its address.
func (all *proxies) before(s *sandbox.Server, delay time.Duration) (string, error) {
	p, err := proxy.Start(s.Addr)
	if err != nil {
		return "", err
	}
	if *all = append(*all, p); delay > 0 {
		err = p.Delay(delay)
	}
	return p.Addr, err
}

func (all *proxies) close() {
	for _, p := range *all {
		p.Close()
	}
}

// network scans across a delay: one server, and three shards that hold the same keys.
func (r *rig) network() error {
	var open proxies
	defer open.close()
	nearAddr, err := open.before(r.server, 0)
	if err != nil {
		return err
	}
	farAddr, err := open.before(r.server, roundTrip)
	if err != nil {
		return err
	}
	near, far := r.fullScan("no delay, same proxy", nearAddr), r.fullScan("scan, 2 ms away", farAddr)
	sharded := &contender{name: "scan of three shards, 2 ms away"}
	switch {
	case len(r.data.databases) > 1:
		sharded.absent = "a cluster has one database"
	case strings.HasPrefix(r.info("server")["redis_version"], "6."):
		sharded.absent = "Redis 6 cannot announce a proxy's port once it runs"
	default:
		cluster, err := sandbox.StartCluster(r.ctx, sandbox.Options{Binary: r.binary}, 3, false)
		if err != nil {
			return err
		}
		defer cluster.Close()
		addr, err := r.loadAndDistance(cluster, &open)
		if err != nil {
			return err
		}
		sharded = r.fullScan(sharded.name, addr)
	}
	if err := r.race(near, far, sharded); err != nil {
		return err
	}
	r.out.add(noSlower(far, near.name, near.wall, 1.5))
	if sharded.absent == "" {
		r.out.add(noSlower(sharded, "one server", far.wall, 1))
	} else {
		r.out.add(row{name: sharded.name, against: sharded.absent})
	}
	return nil
}

// loadAndDistance fills a cluster, and has each node announce a delaying proxy as its address.
func (r *rig) loadAndDistance(cluster *sandbox.Cluster, open *proxies) (string, error) {
	if err := load(r.ctx, cluster.Client.Pipeline(), r.data.commands); err != nil {
		return "", err
	}
	var addrs []string
	for _, node := range cluster.Primaries {
		addr, err := open.before(node, roundTrip)
		if err != nil {
			return "", err
		}
		_, port, _ := net.SplitHostPort(addr)
		if err := node.Client.ConfigSet(r.ctx, "cluster-announce-port", port).Err(); err != nil {
			return "", err
		}
		addrs = append(addrs, addr)
	}
	direct := func(slots redis.ClusterSlot) bool { return !slices.Contains(addrs, slots.Nodes[0].Addr) }
	return addrs[0], r.await("the shards to announce their proxies", 20*time.Millisecond, func() bool {
		return !slices.ContainsFunc(cluster.Primaries, func(node *sandbox.Server) bool {
			return slices.ContainsFunc(node.Client.ClusterSlots(r.ctx).Val(), direct) //nolint:staticcheck // It is what rdtop asks.
		})
	})
}
