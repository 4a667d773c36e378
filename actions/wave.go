package actions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// maxChanges is how often a key may change under a job before it is left alone.
	maxChanges = 4
	maxRounds  = 10
)

// Reasons that more than one step can give.
const (
	reasonChanging  = "it kept changing"
	reasonNoMatch   = "it no longer matches"
	reasonCollision = "the name exists at the destination"
	reasonFull      = "the destination is full"
	reasonOverLimit = "this server refuses the transaction that would guard it while over maxmemory: free some memory, then resume"
	reasonRanOut    = "its TTL has run out"
	reasonDamaged   = "its saved value is damaged"
)

// wave takes some keys to their verdicts, in as many rounds as changes and redirects need.
func (r *run) wave(ctx context.Context, tasks []*task) (err error) {
	defer func() {
		r.record(tasks)
		if _, failure := r.log.Flush(); err == nil {
			err = failure
		}
	}()
	for round, left := 0, tasks; len(left) > 0; round++ {
		if err := server.Sleep(r.stopping, time.Duration(round*round)*time.Millisecond); round > 0 && err != nil {
			return err
		}
		if err := r.route(ctx, left, r.homeOf, func(t *task) *server.Site { return &t.site }); err != nil {
			return err
		}
		for site, group := range groupBy(left, func(t *task) server.Site { return t.site }) {
			if err := r.step(ctx, site, group); err != nil {
				return err
			}
		}
		if left, err = unfinished(left, round); err != nil {
			return err
		}
	}
	return nil
}

// unfinished readies for another round the tasks that need one.
func unfinished(tasks []*task, round int) (again []*task, err error) {
	for _, t := range tasks {
		if t.status == changed {
			if t.changes++; t.changes == maxChanges {
				t.skip(reasonChanging)
			}
		}
		if t.hidden && t.status != halted {
			// Only settling may touch it now.
			t.halt(cmp.Or(t.cause, errors.New(t.verdict.Reason)))
		}
		switch {
		case t.status == decided:
		case t.status == halted, t.status == redirected && round >= maxRounds:
			err = t.cause
		default:
			t.status, t.large, t.saved, t.fingerprint, t.remark = active, false, journal.Saved{}, "", ""
			t.fetched, t.occupied, t.staged, t.arrived = false, false, false, false
			again = append(again, t)
		}
	}
	return again, err
}

func (r *run) step(ctx context.Context, site server.Site, tasks []*task) error {
	act := r.alter
	if r.job.Action == Undo {
		act = r.restore
	}
	err := act(ctx, site, tasks)
	// After a stop every write has had its answer. After a fault, only settling can tell what to take back.
	if err == nil || errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return cmp.Or(r.tidy(ctx, tasks), err)
	}
	return err
}

func (r *run) alter(ctx context.Context, site server.Site, tasks []*task) error {
	change := r.changeFor(r.job.Action)
	for _, t := range tasks {
		if t.earlier != nil {
			if err := t.absorb(r.settle(ctx, t, change)); err != nil {
				// A verdict now would close the key with its working names unswept.
				t.halt(err)
				return err
			}
		}
	}
	return r.apply(ctx, site, actives(tasks), change)
}

// homeOf returns the topology and key that a task acts on.
func (r *run) homeOf(t *task) (*server.Topology, keyspace.Key) {
	if t.Origin.Side == journal.Destination && !r.job.Elsewhere {
		return r.servers.Destination, t.Key
	}
	return r.servers.Source, t.Key
}

// route fills in a site of each active task: from the topology, or by asking once that was wrong.
func (r *run) route(ctx context.Context, tasks []*task, keyOf func(*task) (*server.Topology, keyspace.Key), siteOf func(*task) *server.Site) error {
	for _, t := range actives(tasks) {
		topology, key := keyOf(t)
		if topology == nil {
			t.decide(journal.Failed, "it belongs on the move's destination, which could not be reached")
			continue
		}
		site, err := topology.Site(key)
		if t.stray || err != nil {
			site, err = topology.Locate(ctx, key)
		}
		if *siteOf(t) = site; errors.Is(err, server.ErrOtherNode) {
			t.decide(journal.Failed, err.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// record writes the wave's verdicts. A key that may have been written, and has none, stays
// open for the next pass to settle.
func (r *run) record(tasks []*task) {
	type batch struct {
		bytes int64
		keys  []journal.Index
	}
	batches := map[journal.Verdict]*batch{}
	for _, t := range tasks {
		inDoubt := t.earlier != nil || t.maybeWritten
		verdict := t.verdict
		switch {
		case t.hidden, t.untidy(), t.status != decided && inDoubt:
			continue
		case t.status != decided:
			verdict = journal.Verdict{}
		case inDoubt && r.job.Action != Undo:
			verdict = r.allowingForDoubt(t)
		}
		if batches[verdict] == nil {
			batches[verdict] = &batch{}
		}
		b := batches[verdict]
		b.bytes, b.keys = b.bytes+t.Bytes, append(b.keys, t.Index)
	}
	for verdict, b := range batches {
		r.log.Decide(verdict, b.bytes, b.keys)
	}
}

// allowingForDoubt keeps within an undo's reach the value of a key that an unanswered write
// may have changed, and keeps a later run from trying a key that may have been recreated.
func (r *run) allowingForDoubt(t *task) journal.Verdict {
	verdict := t.verdict
	saved := t.place != journal.Place{} || t.earlier != nil && t.earlier.Saved != journal.Place{}
	switch {
	case verdict.Outcome == journal.Gone && !r.job.Copy && (saved || r.job.NoUndo),
		verdict.Reason == journal.Untouched && saved:
		return journal.Verdict{Outcome: journal.Done}
	case verdict.Outcome == journal.Skipped, verdict.Outcome == journal.Failed:
		return journal.Verdict{Outcome: journal.Skipped, Reason: verdict.Reason, InDoubt: true}
	}
	return verdict
}
