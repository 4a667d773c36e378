package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/server"
)

const retryEvery = 500 * time.Millisecond

// run is the working state of a job.
type run struct {
	store *Store
	// job is the manifest as planned. Only its options and servers are used, and they do not change.
	job      manifest
	parent   *manifest
	servers  Servers
	throttle *server.Throttle
	reserve  int64

	folder folder
	log    *journal.Journal
	// values is the journal of the job that an undo reverses.
	values *journal.Journal
	// runIDs are the server processes that the job was confirmed for.
	runIDs map[string]bool
	// stopping ends when the job should start nothing new.
	stopping context.Context
	// tried is the first key that this run has not reached. A key before it that failed is not tried again.
	tried   journal.Index
	waiting atomic.Pointer[string]

	mu sync.Mutex
	// arriving is the memory that waves under way will add to each node.
	arriving map[*server.Node]int64
	// refusals holds what nodes have been found not to do.
	refusals map[refusal]bool
}

func newRun(p *Plan) *run {
	return &run{
		store: p.store, job: *p.manifest, parent: p.parent, servers: p.servers, reserve: p.reserve, folder: p.folder,
		throttle: server.NewThrottle(p.rate), runIDs: p.runIDs,
		arriving: map[*server.Node]int64{}, refusals: map[refusal]bool{},
	}
}

func (r *run) open(home folder) (err error) {
	r.folder = home
	if r.log, err = journal.Append(home.path(journalFile), r.job.Planned); err != nil || r.parent == nil {
		return err
	}
	if r.values, err = journal.Read(r.store.folderOf(r.parent.ID).path(journalFile), r.parent.Planned); err != nil {
		r.log.Close()
	}
	return err
}

func (r *run) closeFiles() {
	if r.log.Close(); r.values != nil {
		r.values.Close()
	}
}

func (r *run) waitFor(reason string) { r.waiting.Store(&reason) }

func (r *run) whyWaiting() string {
	if r.throttle.Paused() {
		return "paused"
	}
	if reason := r.waiting.Load(); reason != nil {
		return *reason
	}
	return ""
}

// all works through the plan, starting over after each fault that may pass. ctx ends when no
// wave should start, and waves when those under way must be cut short.
func (r *run) all(ctx, waves context.Context) error {
	if r.stopping = ctx; r.job.Fix != nil {
		return r.remedy(waves)
	}
	var stuck time.Time
	for {
		before, _ := r.log.Counts()
		err := r.pass(ctx, waves)
		if err == nil {
			err = r.tidyDestination(ctx)
		}
		if err == nil || ctx.Err() != nil || !r.mayPass(err) {
			return err
		}
		if after, _ := r.log.Counts(); after != before || stuck.IsZero() {
			stuck = time.Now()
		}
		if waited := time.Since(stuck); waited > r.store.patience || errors.Is(err, errNoRoom) && waited > r.store.patience/6 {
			return err
		}
		r.waitFor(cmp.Or(server.StateOf(err).Explain(), shownError(err)))
		if err := server.Sleep(ctx, retryEvery); err != nil {
			return err
		}
		for _, topology := range r.servers.all() {
			// If this fails, so does the next pass, and says why.
			_ = topology.Refresh(ctx)
		}
	}
}

// pass sends out, in waves, each key that has no verdict yet.
func (r *run) pass(ctx, waves context.Context) error {
	crew := crew{ended: make(chan error, maxWaves)}
	open := r.log.Open()
	var wave []*task
	var bytes int64
	limits := r.waveLimits()
	send := func() error {
		// The user may have lowered the rate since the wave was gathered.
		for len(wave) > 0 {
			keys := min(len(wave), r.throttle.Step())
			if err := r.admit(ctx, &crew, keys); err != nil {
				return err
			}
			tasks := wave[:min(keys, r.throttle.Step())]
			crew.start(func() error { return r.wave(waves, tasks) })
			wave, r.tried = wave[len(tasks):], max(r.tried, tasks[len(tasks)-1].Index+1)
		}
		wave, bytes, limits = nil, 0, r.waveLimits()
		return nil
	}
	tried, seen := r.tried, int64(0)
	for entry, err := range journal.Entries(r.folder.path(planFile)) {
		if err != nil {
			return crew.finish(err)
		}
		seen++
		earlier, inDoubt := open[entry.Index]
		if outcome := r.log.Verdict(entry.Index).Outcome; outcome != journal.Remaining && !inDoubt && (outcome != journal.Failed || entry.Index < tried) {
			continue
		}
		t := &task{Entry: entry}
		if r.job.Replace {
			t.lastCopy = r.log.Successor(entry.Index)
		}
		if inDoubt {
			t.earlier = new(earlier)
		}
		if wave, bytes = append(wave, t), bytes+int64(len(entry.Name)); r.readsValues() {
			bytes += entry.Bytes
		}
		if len(wave) >= limits.waveKeys || bytes >= limits.waveBytes {
			if err := send(); err != nil {
				return crew.finish(err)
			}
		}
	}
	if seen != r.job.Planned {
		return crew.finish(fmt.Errorf("the plan has %d keys, not %d: %w", seen, r.job.Planned, journal.ErrDamaged))
	}
	return crew.finish(send())
}

func (r *run) readsValues() bool { return !r.job.NoUndo || r.job.Action == Move }

// admit waits until a wave of that many keys may start.
func (r *run) admit(ctx context.Context, crew *crew, keys int) error {
	width := maxWaves
	for _, node := range r.servers.nodes() {
		width = min(width, node.Lanes())
	}
	if err := crew.makeRoom(width); err != nil {
		return err
	}
	for {
		if err := r.awaitHealth(ctx, nil); err != nil {
			return err
		}
		began := time.Now()
		if err := r.throttle.Wait(ctx, keys); err != nil || time.Since(began) < time.Second {
			return err
		}
		// The job was paused, so the server's health is stale.
		keys = 0
	}
}

func (r *run) waveLimits() limits {
	least := limitsOf(r.servers.Source.Nodes()[0])
	for _, node := range r.servers.nodes() {
		least.waveKeys = min(least.waveKeys, limitsOf(node).waveKeys, r.throttle.Step())
	}
	if r.job.Action != Undo && r.readsValues() && !r.servers.Source.Clustered() {
		least.waveKeys = min(least.waveKeys, maxWatched)
	}
	return least
}
