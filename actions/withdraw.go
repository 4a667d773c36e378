package actions

import (
	"context"
	"errors"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// untidy reports whether something of ours may be at the destination that should not stay.
func (t *task) untidy() bool {
	return t.touched && (t.staged || t.status != decided || t.verdict.Outcome != journal.Done)
}

// tidy takes back what was written for keys that did not make it: a staged value, or a copy
// whose source has changed since. A copy that replaced another value stays.
func (r *run) tidy(ctx context.Context, tasks []*task) error {
	for _, t := range tasks {
		if !t.untidy() || t.maybeWritten {
			continue
		}
		if err := r.takeBack(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) takeBack(ctx context.Context, t *task) error {
	topology := r.servers.Destination
	if r.job.Action == Undo {
		topology, _ = r.homeOf(t)
	}
	if t.staged {
		if err := r.sweepStaged(ctx, topology, keyspace.Key{DB: t.to.DB, Name: t.Name}); err != nil {
			return err
		}
	}
	if t.arrived && t.occupied {
		t.lastCopy = t.sum()
	} else if t.arrived && !t.hidden && r.job.Action == Move {
		if withdrawn, err := r.withdraw(ctx, topology, keyspace.Key{DB: t.to.DB, Name: t.Name}, t.likeness()); err != nil {
			return err
		} else if !withdrawn && t.status == changed {
			t.skip("it changed during the move, and the destination keeps the copy from before")
		}
	}
	t.touched = false
	return nil
}

// sweepStaged removes what was being built or drained for a key.
func (r *run) sweepStaged(ctx context.Context, topology *server.Topology, key keyspace.Key) error {
	for _, purpose := range []string{building, draining} {
		working := keyspace.Key{DB: key.DB, Name: r.working(topology.Nodes()[0].DB(key.DB), key.Name, purpose)}
		site, err := topology.Locate(ctx, working)
		if err == nil {
			err = r.sweep(ctx, site, working.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withdraw removes a key from the destination if it still holds the value that the job put
// there, and reports whether the name is free.
func (r *run) withdraw(ctx context.Context, topology *server.Topology, key keyspace.Key, isOurs likeness) (free bool, err error) {
	site, err := topology.Locate(ctx, key)
	if err != nil {
		return false, err
	}
	copied := &task{Entry: journal.Entry{Key: key}, site: site}
	w, err := r.watch(ctx, site, copied)
	if errors.Is(err, errNoWatch) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer w.close(ctx)
	var exists bool
	if copied.record, exists, err = lookAt(ctx, w.Site(), key.Name); !exists {
		return err == nil, err
	}
	if ours, err := isOurs(ctx, w.Site(), copied.record); !ours {
		return false, err
	}
	err = r.commitLarge(ctx, w, copied, &change{write: func(*task) write { return write{verb: remove} }}, guard{})
	return err == nil && copied.status == active, err
}

// settleDestination clears what an interrupted wave left at the destination. If the source
// is still there, under the given name, a copy of it is withdrawn so that the move can start afresh.
func (r *run) settleDestination(ctx context.Context, t *task, source keyspace.Name) error {
	to := r.servers.Destination
	key := keyspace.Key{DB: dbOn(to, t.DB), Name: t.Name}
	if err := r.sweepStaged(ctx, to, key); err != nil || t.status != active {
		return err
	}
	site, err := to.Locate(ctx, key)
	if err != nil {
		return err
	}
	there, exists, err := lookAt(ctx, site, t.Name)
	if !exists {
		return err
	}
	for _, place := range t.earlier.Replaced {
		// A value that is still there was not replaced, and is about to be saved again.
		if old, err := r.log.Load(place); err == nil {
			if same, err := holdsSaved(ctx, site, there, r.log, &old, place); err != nil {
				return err
			} else if same {
				r.log.Void(t.Index, place)
				return nil
			}
		}
	}
	sum, err := liveFingerprint(ctx, t.site, source, t.record.Type)
	if err == nil {
		_, err = r.withdraw(ctx, to, key, hasFingerprint(sum))
	}
	return err
}

// tidyDestination clears, at the end of an undo, what an interrupted move left half-built.
func (r *run) tidyDestination(ctx context.Context) error {
	to := r.servers.Destination
	if r.job.Action != Undo || to == nil {
		return nil
	}
	open := r.values.Open()
	for entry, err := range journal.Entries(r.store.folderOf(r.parent.ID).path(planFile)) {
		if _, isOpen := open[entry.Index]; isOpen && err == nil {
			err = r.sweepStaged(ctx, to, keyspace.Key{DB: dbOn(to, entry.DB), Name: entry.Name})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
