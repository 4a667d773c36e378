package scan

import (
	"cmp"
	"context"
	"iter"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// lookUp measures keys whose names are known, without a SCAN.
func (r *run) lookUp(ctx context.Context, keys iter.Seq[keyspace.Key]) {
	covered := func(key keyspace.Key) bool { return !r.query.DB.Known || key.DB == r.query.DB.Value }
	total := int64(0)
	for key := range keys {
		if covered(key) {
			total++
		}
	}
	r.update(func() { r.total = max(total, 1) })
	shardOf := map[*server.Node]*shard{}
	for _, s := range r.shards {
		shardOf[s.nodes.Load().primary] = s
		s.details.expect(total)
	}

	type place struct {
		shard *shard
		db    int
	}
	type pile struct {
		names []keyspace.Name
		bytes int64
	}
	piles := map[place]pile{}
	send := func(to place) {
		p := page{db: to.db, names: piles[to].names, examined: int64(len(piles[to].names))}
		delete(piles, to)
		if r.throttle.Wait(ctx, len(p.names)) == nil {
			to.shard.dispatch(ctx, p)
		}
	}
	for key := range keys {
		if !covered(key) || ctx.Err() != nil {
			continue
		}
		site, err := r.topology.Site(key)
		if err != nil {
			r.update(func() { r.strayed++ })
			continue
		}
		// Any shard can follow a key to a primary that is new since the start.
		to := place{cmp.Or(shardOf[site.Node], r.shards[0]), key.DB}
		p := pile{append(piles[to].names, key.Name), piles[to].bytes + int64(len(key.Name))}
		piles[to] = p
		if len(p.names) >= min(pageKeys, r.throttle.Step()) || p.bytes >= pageBudget(site.Node) {
			send(to)
		}
	}
	for to := range piles {
		send(to)
	}
	for _, s := range r.shards {
		s.measuring.Wait()
	}
}
