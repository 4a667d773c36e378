package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
)

const (
	// sampleKeys puts each group's share of the bytes within a point or two.
	sampleKeys = 20_000
	// A sample is taken again after at least the first of these if the keyspace has changed much,
	// and after the second if it has changed at all.
	resampleSoonest = 5 * time.Second
	resampleLatest  = time.Minute
	muchChange      = 0.1
	lookInterval    = 30 * time.Second
	// For this long after the start the doctor works four times as often, to fill the first screen.
	eagerFor = 2 * time.Second
)

// Run keeps the findings up to date until the context ends. The rules never wait for the
// server, so they go on while it stalls.
func (d *Doctor) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	if d.topology != nil {
		var s schedule
		work.Go(func() { repeat(ctx, func() { d.refreshLists(ctx) }) })
		work.Go(func() { repeat(ctx, func() { d.study(ctx, &s) }) })
	}
	var judged *count
	repeat(ctx, func() {
		// A dump's findings change only when a pass over it ends.
		if d.topology == nil {
			newest := d.censuses.update()
			if newest == nil || !newest.Done || newest == judged {
				return
			}
			judged = newest
		}
		d.judge(DefaultWindow)
	})
}

func repeat(ctx context.Context, step func()) {
	began := time.Now()
	for wait := vitals.FirstWindow / 2; server.Sleep(ctx, wait) == nil; {
		step()
		if wait = vitals.Interval; time.Since(began) < eagerFor {
			wait = vitals.FirstWindow
		}
	}
}

// refreshLists reads the lists of every node that answers.
func (d *Doctor) refreshLists(ctx context.Context) {
	var reads sync.WaitGroup
	statuses := d.monitor.Snapshot().Nodes
	for _, target := range d.topology.Nodes() {
		at := slices.IndexFunc(statuses, func(s vitals.Status) bool { return s.Addr == target.Addr })
		if at < 0 || statuses[at].Stale {
			continue
		}
		reads.Go(func() {
			d.mu.Lock()
			n := newNode(statuses[at], d.lists[target.Addr], 0)
			d.mu.Unlock()
			fresh := refresh(ctx, target, n)
			d.mu.Lock()
			defer d.mu.Unlock()
			d.lists[target.Addr] = fresh
		})
	}
	reads.Wait()
}

// schedule is what the doctor knew when it last sampled and looked.
type schedule struct {
	// vitals is from when the pass that began at began was first seen.
	began  time.Time
	vitals *vitals.Sample
	// ended is when that pass was seen to be over.
	ended time.Time
}

// study keeps the evidence about keys fresh, asking as little as it can.
func (d *Doctor) study(ctx context.Context, s *schedule) {
	total := d.monitor.Snapshot().Total
	if total.Stale {
		return
	}
	newest := d.censuses.update()
	if newest == nil || newest.Done && !s.ended.IsZero() && newest.Started.Equal(s.began) && d.outdated(newest, s, total.Sample) {
		_ = d.sample(ctx, keyspace.Query{Sample: sampleKeys}) // the census keeps the error
		newest = d.censuses.update()
	}
	if !newest.Started.Equal(s.began) {
		s.began, s.vitals, s.ended = newest.Started, total.Sample, time.Time{}
	}
	justEnded := newest.Done && s.ended.IsZero()
	if justEnded {
		s.ended = time.Now()
	}
	d.mu.Lock()
	lookedAt := d.look.at
	d.mu.Unlock()
	looks := justEnded || time.Since(lookedAt) >= lookInterval
	if looks {
		d.lookClosely(ctx)
	}
	d.soundQueues(ctx, looks)
}

// outdated reports whether a finished pass no longer describes the server.
func (d *Doctor) outdated(c *count, s *schedule, now *vitals.Sample) bool {
	age := time.Since(s.ended)
	if age < resampleSoonest || server.IsDenied(c.Err) {
		return false
	}
	keysThen, expiresThen := s.vitals.Keys()
	keys, expires := now.Keys()
	d.mu.Lock()
	cleanedSince := slices.ContainsFunc(d.cleaned, func(job Cleaned) bool { return job.At.After(c.Started) })
	d.mu.Unlock()
	growing := slices.ContainsFunc(d.Snapshot().Findings, func(f Finding) bool { return f.Rule == WillFill })
	switch {
	case c.Err != nil:
		return age >= lookInterval
	case cleanedSince, changedMuch(s.vitals, now):
		return true
	case growing:
		return age >= lookInterval/2
	}
	return age >= resampleLatest && (keys != keysThen || expires != expiresThen)
}

// changedMuch reports whether the data, or the number of keys without a TTL, is far from what it was.
func changedMuch(then, now *vitals.Sample) bool {
	keysThen, expiresThen := then.Keys()
	keys, expires := now.Keys()
	differs := func(a, b int64) bool { return share(max(a-b, b-a), max(a, b)) > muchChange }
	return differs(keys-expires, keysThen-expiresThen) || differs(max(now.Memory.Data(), 1<<20), max(then.Memory.Data(), 1<<20))
}

// sample runs a survey that nobody else reads.
func (d *Doctor) sample(ctx context.Context, query keyspace.Query) error {
	return d.Survey(survey.Options{Query: query}).Run(ctx)
}

// lookClosely keeps the last look if the server fails meanwhile.
func (d *Doctor) lookClosely(ctx context.Context) {
	latest, _, _, _ := d.censuses.view()
	if latest == nil {
		return
	}
	look, err := d.closeLookAt(ctx, latest)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		look = &closeLook{at: time.Now(), again: d.look.again, specimens: d.look.specimens}
	}
	d.look = look
}

// soundQueues measures the known delay queues again and, if asked, looks for new ones.
func (d *Doctor) soundQueues(ctx context.Context, findNew bool) {
	latest, _, _, _ := d.censuses.view()
	d.mu.Lock()
	look, earlier := d.look, d.queues
	d.mu.Unlock()
	var candidates []keyspace.Record
	for _, q := range earlier {
		candidates = append(candidates, q.Record)
	}
	if findNew && latest != nil {
		candidates = look.current(latest.queues)
	}
	if queues, err := d.soundEach(ctx, candidates, earlier); err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.queues = queues
	}
}
