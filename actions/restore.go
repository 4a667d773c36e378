package actions

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

const reasonTaken = "the name has been written since; --add-prefix restores the value beside it"

// restore is one step of an undo. It never overwrites a key that the job did not write.
func (r *run) restore(ctx context.Context, site server.Site, tasks []*task) error {
	for _, t := range tasks {
		t.to = site
		if err := t.absorb(r.recall(ctx, t)); err != nil {
			return err
		}
	}
	if err := findOccupied(ctx, site, actives(tasks)); err != nil {
		return err
	}
	occupied := pick(tasks, func(t *task) bool { return t.status == active && t.occupied })
	if err := r.clearWay(ctx, site, occupied); err != nil {
		return err
	}
	for _, t := range actives(tasks) {
		if _, passed := r.expiryThere(t); passed {
			t.decide(journal.Gone, reasonRanOut)
		}
	}
	waiting := actives(tasks)
	fitting, free, err := r.claimRoom(ctx, site.Node, waiting)
	if err != nil {
		return err
	}
	defer free()
	for _, t := range waiting[len(fitting):] {
		r.noRoom(t)
	}
	err = r.putBack(ctx, site, fitting)
	for _, t := range fitting {
		if t.status == decided && t.verdict.Reason == reasonFull {
			r.noRoom(t)
		}
	}
	return err
}

// recall finds a task's value: in the undo log, or still on the server under a holding name.
func (r *run) recall(ctx context.Context, t *task) (err error) {
	if (t.Origin.InDoubt || t.Origin.Successor != "") && r.job.inPlace() {
		if err := r.sweepLeftovers(ctx, t); err != nil {
			return err
		}
	}
	if t.earlier != nil {
		topology, key := r.homeOf(t)
		if err := r.sweepStaged(ctx, topology, key); err != nil {
			return err
		}
	}
	if t.Origin.Held != "" && !r.job.Elsewhere {
		if err := r.recallHeld(ctx, t); err != nil || t.status != active {
			return err
		}
	}
	if t.place = t.Origin.Saved; t.place == (journal.Place{}) {
		switch {
		case t.Origin.Held == "":
			t.decide(journal.Failed, reasonDamaged)
		case r.job.Elsewhere:
			t.decide(journal.Failed, "it was never saved, and may be on its own server as "+t.Origin.Held.String())
		default:
			t.decide(journal.Done, journal.Untouched)
		}
		return nil
	}
	if t.saved, err = r.values.Load(t.place); errors.Is(err, journal.ErrDamaged) {
		t.decide(journal.Failed, reasonDamaged)
		return nil
	}
	t.record = keyspace.Record{Name: t.Name, Type: t.saved.Type, Bytes: t.saved.Bytes, ExpiresAt: t.saved.ExpiresAt}
	return err
}

// recallHeld gives a key that a crash left under its holding name the name that the undo wants.
func (r *run) recallHeld(ctx context.Context, t *task) error {
	held := keyspace.Key{DB: t.DB, Name: t.Origin.Held}
	from, err := r.servers.Source.Locate(ctx, held)
	if err != nil {
		return err
	}
	record, exists, err := lookAt(ctx, from, held.Name)
	if !exists {
		return err
	}
	if t.record = record; from.Node.Clustered() && server.Slot(held.Name) != server.Slot(t.Name) {
		err = r.stageLarge(ctx, t, value.Read(ctx, from, held.Name, record.Type, batchLimit(from.Node)))
		if err == nil {
			err = r.publish(ctx, t.to, actives([]*task{t}))
		}
		if err == nil && t.arrived {
			err = r.sweep(ctx, from, held.Name)
			succeed([]*task{t})
		}
		return err
	}
	rename := redis.NewIntCmd(ctx, string(hide), string(held.Name), string(t.Name))
	switch err := do(ctx, from, rename); {
	case err != nil:
		return err
	case rename.Val() == 1:
		t.decide(journal.Done, "")
	case t.Origin.Saved == (journal.Place{}):
		t.decide(journal.Failed, reasonTaken+"; until then it stays on the server as "+held.Name.String())
	default:
		// The undo log has the value too.
		return r.sweep(ctx, from, held.Name)
	}
	return nil
}

// clearWay handles names that exist. A task stays active only if its name has been freed.
func (r *run) clearWay(ctx context.Context, site server.Site, tasks []*task) error {
	if r.parent.Action == Expire && r.job.inPlace() {
		return r.restoreTTLs(ctx, site, tasks)
	}
	for _, t := range tasks {
		if err := t.absorb(r.clearName(ctx, t)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) clearName(ctx context.Context, t *task) error {
	if t.Origin.InDoubt || t.earlier != nil {
		// The job may never have written it, or this undo may have already.
		record, exists, err := lookAt(ctx, t.site, t.Name)
		if t.occupied = exists; !exists {
			return err
		}
		if same, err := holdsSaved(ctx, t.site, record, r.values, &t.saved, t.place); err != nil {
			return err
		} else if same {
			t.decide(journal.Done, "")
			return nil
		}
	}
	if t.Origin.Successor != "" && r.job.inPlace() {
		free, err := r.withdraw(ctx, r.servers.Destination, t.Key, hasFingerprint(t.Origin.Successor))
		if t.occupied = !free; free || err != nil {
			return err
		}
	}
	t.skip(reasonTaken)
	return nil
}

// restoreTTLs gives back their old expiry to keys that still have the one that the job set.
func (r *run) restoreTTLs(ctx context.Context, site server.Site, tasks []*task) error {
	if err := look(ctx, site, tasks, keyspace.Conditions{}); err != nil {
		return err
	}
	for _, t := range actives(tasks) {
		switch expiry := t.record.ExpiresAt; {
		case sameExpiry(site.Node, expiry, t.saved.GivenExpiry):
		case sameExpiry(site.Node, expiry, t.saved.ExpiresAt):
			t.decide(journal.Done, journal.Untouched)
		default:
			t.skip("its TTL has been set since")
		}
	}
	err := r.guarded(ctx, site, nil, actives(tasks), guard{}, func(t *task) write {
		if t.saved.ExpiresAt == 0 {
			return write{verb: persist}
		}
		return write{verb: expireAt, instant: t.saved.ExpiresAt}
	})
	for _, t := range tasks {
		if t.status == decided && t.verdict.Outcome == journal.Gone {
			// It went just now, so the next round puts its value back.
			t.status = changed
		}
	}
	if err == nil {
		succeed(tasks)
	}
	return err
}

// putBack writes values whose names are free.
func (r *run) putBack(ctx context.Context, site server.Site, tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	r.intend(site, tasks)
	if _, err := r.log.Flush(); err != nil {
		return err
	}
	if err := r.send(ctx, site, pick(tasks, func(t *task) bool { return t.saved.Form != journal.Chunked })); err != nil {
		return err
	}
	for _, t := range pick(tasks, func(t *task) bool { return t.saved.Form == journal.Chunked }) {
		if err := r.stageLarge(ctx, t, r.paced(chunksOf(r.values, &t.saved, t.place), nil)); errors.Is(err, journal.ErrDamaged) {
			t.decide(journal.Failed, reasonDamaged)
		} else if err = t.absorb(err); err != nil {
			return err
		}
	}
	if err := r.publish(ctx, site, pick(tasks, func(t *task) bool { return t.status == active && t.staged })); err != nil {
		return err
	}
	succeed(tasks)
	return nil
}
