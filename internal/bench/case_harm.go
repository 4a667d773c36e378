package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdtop/rdtop/internal/units"
)

// harm shows what an application loses to a scan and to a job, at their default settings.
func (r *rig) harm() error {
	rate, err := r.halfCapacity()
	if err != nil {
		return err
	}
	trials := []struct {
		*contender
		ours bool
		runs []service
	}{
		{contender: r.fullScan("scan", r.server.Addr), ours: true},
		{contender: r.cliScan("--memkeys")},
		{contender: r.cliScan("--keystats --count 1000")},
		{contender: r.job("delete", r.victimsGone), ours: true},
		{contender: r.xargs("--scan", "unlink", r.victimsGone)},
	}
	var quiet []service
	for range r.runs {
		alone, err := r.serveFor(scaled(r, 100*time.Millisecond, 2*time.Second), rate)
		if err := errors.Join(err, r.restore()); err != nil {
			return err
		}
		quiet = append(quiet, alone)
		for i, trial := range trials {
			if trial.absent != "" {
				continue
			}
			got, err := r.serveDuring(trial.contender, rate)
			if err != nil {
				return fmt.Errorf("%s: %w", trial.name, err)
			}
			trials[i].runs = append(trials[i].runs, got)
		}
	}
	base := typical(quiet)
	r.out.add(row{name: "harm: the application alone", against: fmt.Sprintf("%s commands/s, p99 %s, server %s busy",
		units.Short(int64(base.throughput)), units.Duration(base.p99), units.Percent(base.busy))})
	for _, trial := range trials {
		if trial.absent != "" {
			continue
		}
		got := typical(trial.runs)
		lost, added := max(1-got.throughput/base.throughput, 0), max(got.p99-base.p99, 0)
		share, delay := fmt.Sprintf("%.1f%%", 100*lost), units.Duration(added)
		if trial.ours {
			r.out.add(
				row{name: "harm of " + trial.name + ": throughput lost", ours: share, goal: atMost("10%", lost, 0.1)},
				row{name: "harm of " + trial.name + ": p99 added", ours: delay, goal: within(added, 2*time.Millisecond)})
		} else {
			r.out.add(row{name: "harm of a peer", against: fmt.Sprintf("%s: %s lost, %s added", trial.name, share, delay)})
		}
	}
	return nil
}

// serveDuring runs the application while a command runs. It interrupts the command once that has
// been scanning, or for a job deleting, for a few seconds.
func (r *rig) serveDuring(c *contender, rate float64) (service, error) {
	if c.before != nil {
		if err := c.before(c); err != nil {
			return service{}, err
		}
	}
	scansBefore := r.scans()
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	go func() {
		for begun := false; !begun && pause(ctx, 20*time.Millisecond) == nil; {
			begun = c.before == nil && r.scans() > scansBefore || c.before != nil && r.held() < r.data.firstKeys
		}
		_ = pause(ctx, 3*time.Second)
		stop()
	}()
	var got service
	served := make(chan error)
	go func() {
		var err error
		got, err = r.serve(ctx, rate)
		served <- err
	}()
	result, err := r.execute(ctx, c.args...)
	interrupted := ctx.Err() != nil
	stop()
	if servingErr := <-served; servingErr != nil || interrupted {
		return got, servingErr
	}
	if err != nil {
		return got, err
	}
	return got, c.check(result)
}

func typical(runs []service) service {
	var throughputs, busy []float64
	var p99s []time.Duration
	for _, run := range runs {
		throughputs, busy, p99s = append(throughputs, run.throughput), append(busy, run.busy), append(p99s, run.p99)
	}
	return service{median(throughputs), median(busy), median(p99s)}
}
