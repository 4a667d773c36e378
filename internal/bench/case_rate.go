package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/rdtop/rdtop/internal/units"
)

// tally is how many victims had gone at some moment between asked and answered.
type tally struct {
	asked, answered time.Time
	gone            int64
}

// rate watches a paced delete from the server's side.
func (r *rig) rate() error {
	rate := max(r.data.victimKeys*2/scaled[int64](r, 3, 10), 1)
	job := r.job(fmt.Sprint("delete --rate ", rate), r.victimsGone)
	var means, peaks []float64
	for range r.runs {
		if err := r.spoil(job); err != nil {
			return err
		}
		ctx, stop := context.WithCancel(r.ctx)
		watched := make(chan []tally)
		go func() { watched <- r.tallyUntil(ctx) }()
		result, err := r.execute(r.ctx, job.args...)
		stop()
		tallies := <-watched
		if err == nil {
			err = job.check(result)
		}
		if err != nil {
			return err
		}
		means, peaks = append(means, meanRate(tallies)), append(peaks, peakRate(tallies))
	}
	line := func(what string, figure float64, goal goal) row {
		return row{
			name: job.name + ": " + what, ours: units.Count(int64(math.Round(figure))) + " keys/s",
			result: fmt.Sprintf("%.1f%% of the rate", 100*figure/float64(rate)), goal: goal,
		}
	}
	mean, peak := median(means), percentile(peaks, 100)
	r.out.add(
		line("mean", mean, goal{"within 10%", math.Abs(mean/float64(rate)-1) / 0.1}),
		line("most over a second or more", peak, atMost("100%", peak, float64(rate))))
	return nil
}

func (r *rig) tallyUntil(ctx context.Context) (tallies []tally) {
	for more := true; more; {
		more = pause(ctx, 5*time.Millisecond) == nil
		asked, gone := time.Now(), r.data.firstKeys-r.held()
		tallies = append(tallies, tally{asked, time.Now(), gone})
	}
	return tallies
}

// meanRate runs from the first batch to the last, and so leaves out the first batch's keys.
func meanRate(tallies []tally) float64 {
	var first, last tally
	for _, t := range tallies {
		if first.gone == 0 {
			first = t
		}
		if t.gone > last.gone {
			last = t
		}
	}
	if last.gone == first.gone {
		return 0
	}
	return float64(last.gone-first.gone) / last.answered.Sub(first.answered).Seconds()
}

// peakRate takes each span at its longest, so that a slow poll cannot inflate it.
func peakRate(tallies []tally) (peak float64) {
	for i, from := range tallies {
		for _, to := range tallies[i:] {
			peak = max(peak, float64(to.gone-from.gone)/max(to.answered.Sub(from.asked).Seconds(), 1))
		}
	}
	return peak
}
