package actions

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

func destinationOf(t *task) server.Site { return t.to }

func (r *run) routeToDestination(ctx context.Context, tasks []*task) error {
	to := r.servers.Destination
	return r.route(ctx, tasks, func(t *task) (*server.Topology, keyspace.Key) {
		return to, keyspace.Key{DB: dbOn(to, t.DB), Name: t.Name}
	}, func(t *task) *server.Site { return &t.to })
}

// findOccupied notes which names exist at the site that the values would go to.
func findOccupied(ctx context.Context, site server.Site, tasks []*task) error {
	return ask(ctx, site, tasks, func(t *task) *redis.IntCmd {
		return redis.NewIntCmd(ctx, "exists", string(t.Name))
	}, func(t *task, exists *redis.IntCmd) { t.occupied = exists.Val() == 1 })
}

// admitToMove leaves at the source the keys whose name is taken, or for which there is no room.
func (r *run) admitToMove(ctx context.Context, tasks []*task) (func(), error) {
	var claims []func()
	finish := func() {
		for _, free := range claims {
			free()
		}
	}
	if err := r.routeToDestination(ctx, tasks); err != nil {
		return nil, err
	}
	for site, group := range groupBy(tasks, destinationOf) {
		// Without --replace, the write of a small string finds out for itself.
		asked := pick(group, func(t *task) bool {
			return r.job.Replace || t.record.Type != keyspace.String || t.record.Bytes > leastLargeBytes
		})
		if err := findOccupied(ctx, site, asked); err != nil {
			finish()
			return nil, err
		}
		for _, t := range actives(group) {
			if t.occupied && !r.job.Replace {
				t.skip(reasonCollision)
			}
		}
		group = actives(group)
		fitting, free, err := r.claimRoom(ctx, site.Node, group)
		if err != nil {
			finish()
			return nil, err
		}
		claims = append(claims, free)
		for _, t := range group[len(fitting):] {
			t.decide(journal.Failed, reasonFull)
		}
	}
	return finish, nil
}

// deliver puts the values under their names at the destination.
func (r *run) deliver(ctx context.Context, tasks []*task) error {
	for site, group := range groupBy(tasks, destinationOf) {
		small := pick(group, func(t *task) bool { return !t.large && !t.hidden })
		if err := r.send(ctx, site, small); err != nil {
			return err
		}
		// What send handed back to be read in chunks is delivered later.
		group = pick(group, func(t *task) bool { return t.status == active && t.staged })
		if err := r.replace(ctx, site, pick(group, func(t *task) bool { return t.occupied })); err != nil {
			return err
		}
		if err := r.publish(ctx, site, pick(group, func(t *task) bool { return t.status == active && t.staged })); err != nil {
			return err
		}
	}
	return nil
}

// replace overwrites keys at the destination with staged values, saving what they held first.
func (r *run) replace(ctx context.Context, site server.Site, tasks []*task) error {
	c := &change{side: journal.Destination, reads: !r.job.NoUndo, keeps: !r.job.NoUndo}
	c.write = func(old *task) write {
		if old.large {
			// RENAME would free it in the foreground.
			return write{verb: remove}
		}
		return write{verb: overwrite, other: r.working(site, old.Name, building)}
	}
	olds := make([]*task, len(tasks))
	for i, t := range tasks {
		if olds[i] = (&task{Entry: t.Entry, site: site}); !c.keeps {
			continue
		}
		if t.sum() == "" {
			// What cannot be decoded can still be read where it is staged.
			var err error
			if t.fingerprint, err = liveFingerprint(ctx, site, r.working(site, t.Name, building), t.saved.Type); err != nil {
				return err
			}
		}
		r.log.Succeed(t.Index, t.fingerprint)
	}
	err := r.apply(ctx, site, olds, c)
	for i, old := range olds {
		t, written := tasks[i], old.status == decided && old.verdict.Outcome == journal.Done
		// A retry replaces the copy from the round before, which is no value of the destination's.
		ours := t.lastCopy != "" && old.place != (journal.Place{}) && old.sum() == t.lastCopy
		if ours || !written && !old.maybeWritten && old.place != (journal.Place{}) {
			r.log.Void(t.Index, old.place)
		}
		switch {
		case written && !old.large:
			t.staged, t.arrived = false, true
		case written, old.status == decided && old.verdict.Outcome == journal.Gone:
			// The name is free, and the value is published like any other.
		case old.status != active:
			t.status, t.verdict, t.cause, t.stray = old.status, old.verdict, old.cause, t.stray || old.stray
		}
	}
	return err
}
