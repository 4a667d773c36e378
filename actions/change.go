package actions

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

type chunks = iter.Seq2[value.Chunk, error]

// change is one way to save a key and then write it. Delete, expire and move are changes, and
// so is the overwriting of a key at a move's destination.
type change struct {
	side       journal.Side
	conditions keyspace.Conditions
	// reads: the write happens only if the key still has the value that was read.
	// keeps: that value goes to the undo log first.
	reads, keeps bool
	// removes is set if the write takes the key away, so that it may be renamed before.
	removes bool

	// admit, if set, decides the keys that need no write. The function it returns runs at the end.
	admit func(context.Context, []*task) (func(), error)
	// stage, if set, takes in a large value as it is read.
	stage func(context.Context, *task, chunks) error
	// deliver, if set, runs once the keys are in the journal, and before the write.
	deliver func(context.Context, []*task) error
	// write is nil for a copy.
	write func(*task) write
}

func (r *run) changeFor(action Action) *change {
	c := &change{conditions: r.job.Conditions, reads: r.readsValues(), keeps: !r.job.NoUndo && !r.job.Copy}
	switch {
	case action == Expire:
		c.admit = r.admitToExpire
		c.write = func(t *task) write { return write{verb: expireAt, instant: t.saved.GivenExpiry} }
	case !r.job.Copy:
		c.removes = true
		c.write = func(*task) write { return write{verb: remove} }
	}
	if action == Move {
		c.admit, c.stage, c.deliver = r.admitToMove, r.stageLarge, r.deliver
	}
	return c
}

// needsSizes reports whether large values must be told from small ones.
func (c *change) needsSizes(can powers) bool {
	return c.reads || c.side == journal.Destination || c.removes && !can.unlink
}

// isBlind reports whether the change is a delete that depends on nothing about its keys.
func (c *change) isBlind(can powers) bool {
	return c.removes && !c.needsSizes(can) && c.conditions == keyspace.Conditions{}
}

// apply carries out a change on the keys of one site. A value reaches the undo log before
// its write reaches the server, so a crash at any point loses nothing.
func (r *run) apply(ctx context.Context, site server.Site, tasks []*task, c *change) error {
	if len(tasks) == 0 {
		return nil
	}
	can, err := r.powersAt(ctx, site, tasks[0].Name)
	if err != nil {
		return err
	}
	if c.isBlind(can) {
		return r.removeBlindly(ctx, site, tasks)
	}
	w, err := r.watchAhead(ctx, site, tasks, c)
	if err != nil {
		return err
	}
	defer w.close(ctx)
	if err := examine(ctx, w.siteOr(site), tasks, c.conditions, c.reads); err != nil {
		return err
	}
	if c.admit != nil {
		finish, err := c.admit(ctx, actives(tasks))
		if err != nil {
			return err
		}
		defer finish()
	}
	sized := c.needsSizes(can)
	if sized {
		if err := findLarge(ctx, w.siteOr(site), actives(tasks), can.dump || !c.reads); err != nil {
			return err
		}
	}
	small := pick(tasks, func(t *task) bool { return t.status == active && !t.large })
	if err := r.applyToSmall(ctx, site, w, small, c, sized); err != nil {
		return err
	}
	w.close(ctx)
	for _, t := range pick(tasks, func(t *task) bool { return t.status == active && t.large }) {
		if err := t.absorb(r.applyToLarge(ctx, t, c)); err != nil {
			return err
		}
	}
	return nil
}

// applyToSmall handles values that are read whole. It may find that some must be read in
// chunks after all, and marks those large. w, which may be nil, has watched them since
// before they were looked at.
func (r *run) applyToSmall(ctx context.Context, site server.Site, w *watch, tasks []*task, c *change, touched bool) error {
	cost, limit := costOfName, func() int64 { return 4 * limitsOf(site.Node).waveBytes }
	if c.reads {
		cost = costOfValue
	}
	for batch := range batches(tasks, cost, limit) {
		if c.reads {
			if err := fetch(ctx, w.siteOr(site), batch); err != nil {
				return err
			}
		}
		if err := r.enter(site, actives(batch), c); err != nil {
			return err
		}
		// The copies can travel while the disk syncs: only the write takes anything away.
		var syncing errgroup.Group
		var err error
		if syncing.Go(r.log.Sync); c.deliver != nil {
			err = c.deliver(ctx, actives(batch))
		}
		if err := cmp.Or(syncing.Wait(), err); err != nil {
			return err
		}
		ready := pick(batch, func(t *task) bool { return t.status == active && !t.large })
		if c.write != nil {
			guard := guard{conditions: stillCheckable(c.conditions, site, touched), value: c.reads}
			if err := r.guarded(ctx, site, w, ready, guard, c.write); err != nil {
				return err
			}
		}
		succeed(ready)
	}
	return nil
}

func succeed(tasks []*task) {
	for _, t := range actives(tasks) {
		t.decide(journal.Done, t.remark)
	}
}

// stillCheckable drops the idle condition once our own reading has reset the idle time.
func stillCheckable(conditions keyspace.Conditions, site server.Site, touched bool) keyspace.Conditions {
	if touched && !site.Node.Can.NoTouch {
		conditions.Idle = 0
	}
	return conditions
}

// enter adds to the journal what must be there before the keys are written: their values, or
// at least the fact that they may have been. The caller syncs it.
func (r *run) enter(site server.Site, tasks []*task, c *change) error {
	if len(tasks) == 0 {
		return nil
	}
	var bytes int64
	for _, t := range tasks {
		saved := &t.saved
		saved.Index, saved.Side, saved.Key = t.Index, c.side, keyspace.Key{DB: site.DB, Name: t.Name}
		saved.Type, saved.Bytes, saved.ExpiresAt = t.record.Type, t.record.Bytes, t.record.ExpiresAt
		if r.job.Action == Expire {
			saved.GivenExpiry = r.newExpiry(t)
		}
		bytes += int64(len(saved.Data)+len(t.Name)) + recordOverhead
	}
	if !c.keeps {
		r.intend(site, tasks)
	} else if err := r.checkDisk(bytes); err != nil {
		return err
	} else {
		for _, t := range tasks {
			t.place = r.log.Save(&t.saved)
		}
	}
	_, err := r.log.Flush()
	return err
}

func (r *run) intend(site server.Site, tasks []*task) {
	keys := make([]journal.Index, len(tasks))
	for i, t := range tasks {
		keys[i] = t.Index
	}
	now, _ := site.Node.Last().Clock()
	r.log.Intend(now, keys)
}
