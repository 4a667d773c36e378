package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

// patience bounds each step that waits for the server's spare time, a full scan excepted.
const patience = 10 * time.Second

// Examine watches a server for the window, and returns the findings once. It is used in place
// of Run. Unless a survey has been run already, it reads a sample of the keys, or all of them
// if full is set. The findings stand even with an error, which says what was missed.
func (d *Doctor) Examine(ctx context.Context, window time.Duration, db keyspace.Maybe[int], full bool) (*Snapshot, error) {
	query := keyspace.Query{DB: db, Sample: sampleKeys}
	if full || d.topology == nil {
		query.Sample = 0
	}
	if d.topology == nil {
		err := d.sampleOnce(ctx, query)
		return d.judge(window), err
	}

	end, before := time.Now().Add(window), d.monitor.Snapshot().Total.Sample
	watching, stop := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		repeat(watching, func() {
			d.refreshLists(ctx)
			d.judge(window)
		})
	}()
	err := d.sampleOnce(ctx, query)
	looking, looked := context.WithTimeout(ctx, patience)
	d.lookClosely(looking)
	d.soundQueues(looking, true)
	looked()
	rest := time.Until(end)
	if len(d.queues) > 0 {
		rest = max(rest, vitals.Interval)
	}
	_ = server.Sleep(ctx, rest)
	stop()
	<-watched

	// Too short a last interval would make the monitor's rates noise.
	if total := d.monitor.Snapshot().Total; total.Rates.Window == 0 || total.Age() > vitals.FirstWindow {
		d.monitor.Poll(ctx)
	}
	d.soundQueues(ctx, false)
	d.refreshLists(ctx)
	// A second look tells which group grows, and stops a group that has gone from being blamed.
	growing := slices.ContainsFunc(d.judge(window).Findings, func(f Finding) bool { return f.Rule == WillFill })
	if err == nil && (growing || changedMuch(before, d.monitor.Snapshot().Total.Sample)) {
		err = d.sampleInTime(ctx, query)
	}
	for _, n := range d.monitor.Snapshot().Nodes {
		if n.Stale {
			err = cmp.Or(err, fmt.Errorf("%s: %s", n.Addr, n.State.Explain()))
		}
	}
	return d.judge(window), cmp.Or(ctx.Err(), err)
}

func (d *Doctor) sampleOnce(ctx context.Context, query keyspace.Query) error {
	if newest := d.censuses.update(); newest != nil && newest.Done {
		return newest.Err
	}
	return d.sampleInTime(ctx, query)
}

// sampleInTime settles for a smaller sample from a server that has no time to spare.
func (d *Doctor) sampleInTime(ctx context.Context, query keyspace.Query) error {
	if query.Sample == 0 {
		return d.sample(ctx, query)
	}
	sampling, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := d.sample(sampling, query)
	if err == nil || sampling.Err() == nil || ctx.Err() != nil {
		return err
	}
	if seen := d.censuses.update(); !seen.usable() {
		return fmt.Errorf("no keys could be read in %s: %s", units.Duration(patience), cmp.Or(seen.Progress.Waiting, "the server has no time to spare"))
	}
	return nil
}
