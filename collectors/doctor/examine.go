package doctor

import (
	"context"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// Examine watches a server for the window, and returns the findings once. It is used in place
// of Run. Unless a scan has been observed already, it reads a sample of the keys, or all of them
// if full is set. The findings stand even with an error, which says why keys were missed.
func (d *Doctor) Examine(ctx context.Context, window time.Duration, db keyspace.Maybe[int], full bool) (*Snapshot, error) {
	query := keyspace.Query{DB: db, Sample: sampleKeys}
	if full || d.prober == nil {
		query.Sample = 0
	}
	if d.prober == nil {
		err := d.sampleOnce(ctx, query)
		return d.judge(window), err
	}

	end := time.Now().Add(window)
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
	d.lookClosely(ctx)
	d.soundQueues(ctx, true)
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
	// A second look tells which group grows.
	if slices.ContainsFunc(d.judge(window).Findings, func(f Finding) bool { return f.Rule == WillFill }) && err == nil {
		err = d.sample(ctx, query)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return d.judge(window), err
}

func (d *Doctor) sampleOnce(ctx context.Context, query keyspace.Query) error {
	if newest := d.censuses.update(); newest != nil && newest.done {
		return newest.failure
	}
	return d.sample(ctx, query)
}
