package actions

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// watchAhead starts watching a wave's keys before they are looked at, or returns nil where a
// transaction could not guard them: across a cluster's slots, against reads that end a key's
// idleness, or on a server with no memory to spare for it.
func (r *run) watchAhead(ctx context.Context, site server.Site, tasks []*task, c *change) (*watch, error) {
	if !c.reads || c.write == nil || c.side != journal.Source || site.Node.Clustered() || limitsOf(site.Node).tight ||
		stillCheckable(c.conditions, site, true).Idle > 0 {
		return nil, nil
	}
	w, err := r.watch(ctx, site, tasks...)
	if errors.Is(err, errNoWatch) || isRefusal(err) {
		return nil, nil
	}
	return w, err
}

// commitWrites writes all the tasks or, with [errAborted], none. It leaves active those that were written.
func (w *watch) commitWrites(ctx context.Context, tasks []*task, writeOf func(*task) write, can powers) error {
	if len(tasks) == 0 {
		return nil
	}
	var writes []*redis.Cmd
	if slices.ContainsFunc(tasks, func(t *task) bool { return writeOf(t).verb != remove }) {
		for _, t := range tasks {
			writes = append(writes, writeOf(t).command(ctx, t.Name, can))
		}
	} else {
		command, _ := write{verb: remove}.words(can)
		writes = append(writes, redis.NewCmd(ctx, withNames(command, tasks)...))
	}
	return awaiting(tasks, func() error {
		if err := w.commit(ctx, writes...); err != nil {
			return err
		}
		for i, t := range tasks {
			switch reply, err := writes[min(i, len(writes)-1)].Result(); {
			case err != nil:
				t.refused(err)
			case reply == int64(0) && writeOf(t).verb == hide:
				t.status = changed
			}
		}
		return nil
	})
}

// commitWrite writes one task, which stays active only if it was written.
func (w *watch) commitWrite(ctx context.Context, t *task, last write, can powers) error {
	switch err := w.commitWrites(ctx, []*task{t}, func(*task) write { return last }, can); {
	case errors.Is(err, errSpoiled):
		t.status = changed
	case replyHas(err, "OOM "):
		t.decide(journal.Failed, reasonOverLimit)
	case err != nil:
		return t.absorb(err)
	}
	return nil
}

// inTransaction is the guard of a server without scripts. One changed key spoils a whole
// transaction, and one cannot cross slots, so then each key gets its own.
func (r *run) inTransaction(ctx context.Context, site server.Site, tasks []*task, g guard, writeOf func(*task) write, can powers) error {
	attempt := func(tasks []*task, commit func(*watch) error) error {
		w, err := r.watch(ctx, site, tasks...)
		if err != nil {
			return err
		}
		defer w.close(ctx)
		if err := recheck(ctx, w.Site(), tasks, g); err != nil || len(actives(tasks)) == 0 {
			return err
		}
		return commit(w)
	}
	if len(tasks) > 1 && !site.Node.Clustered() {
		err := attempt(tasks, func(w *watch) error { return w.commitWrites(ctx, actives(tasks), writeOf, can) })
		if !errors.Is(err, errAborted) && !isRefusal(err) {
			return err
		}
	}
	for _, t := range actives(tasks) {
		if err := t.absorb(attempt([]*task{t}, func(w *watch) error { return w.commitWrite(ctx, t, writeOf(t), can) })); err != nil {
			return err
		}
	}
	return nil
}

// recheck looks at watched keys again, and marks those for which the guard no longer holds.
func recheck(ctx context.Context, site server.Site, tasks []*task, g guard) error {
	before := make([]keyspace.Record, len(tasks))
	for i, t := range tasks {
		before[i] = t.record
	}
	if err := look(ctx, site, tasks, g.conditions); err != nil {
		return err
	}
	for i, t := range tasks {
		if t.status == active && (t.record.Type != before[i].Type || !sameExpiry(site.Node, t.record.ExpiresAt, before[i].ExpiresAt)) {
			t.status = changed
		}
	}
	if !g.value {
		return nil
	}
	return readWhole(ctx, site, actives(tasks), func(t *task, _ journal.Form, data string) {
		if data != t.saved.Data {
			t.status = changed
		}
	})
}
