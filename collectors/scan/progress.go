package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// run is one stream.
type run struct {
	*Scanner
	query   keyspace.Query
	shards  []*shard
	missing map[string]error
	// stop ends the stream when emit fails.
	stop context.CancelCauseFunc

	// mu guards what follows, the parts, and each call of emit.
	mu       sync.Mutex
	emit     func(keyspace.Batch) error
	parts    []*part
	examined int64
	// total is the number of keys to look up, if the selector names them.
	total int64
	// forbidden and strayed count keys that could not be measured.
	forbidden, strayed            int64
	complete, mayRepeat, modelled bool
	restarted                     bool
	notes                         []string
}

// part is one database of one shard.
type part struct {
	keyspace.Part
	// most is the highest number of keys that the database has held.
	most int64
}

// report emits records, which may be none, with the progress so far.
func (r *run) report(records []keyspace.Record) { r.advance(page{}, records) }

// advance counts a page as examined, and emits its records.
func (r *run) advance(done page, records []keyspace.Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.emit == nil {
		return
	}
	r.examined += done.examined
	if done.part != nil {
		done.part.Examined += done.examined
	}
	if err := r.emit(keyspace.Batch{Records: records, Progress: r.progress()}); err != nil {
		r.emit = nil
		r.stop(err)
	}
}

func (r *run) progress() keyspace.Progress {
	progress := keyspace.Progress{
		Examined: r.examined, Complete: r.complete, MayRepeat: r.mayRepeat, Restarted: r.restarted, Modelled: r.modelled,
		Notes: slices.Clip(r.notes), Parts: make([]keyspace.Part, 0, len(r.parts)),
	}
	expected := r.total
	for _, part := range r.parts {
		if part.Expected > 0 {
			progress.Parts = append(progress.Parts, part.Part)
			expected += part.Expected
		}
	}
	if r.complete {
		progress.Fraction = keyspace.Some(1.0)
		return progress
	}
	if expected > 0 {
		progress.Fraction = keyspace.Some(min(1, float64(r.examined)/float64(expected)))
	}
	if r.throttle.Paused() {
		progress.Waiting = "paused"
	}
	for _, shard := range r.shards {
		progress.Waiting = cmp.Or(progress.Waiting, shard.waiting())
	}
	return progress
}

// update changes the run's state between two batches.
func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *run) note(text string) {
	r.update(func() {
		if !slices.Contains(r.notes, text) {
			r.notes = append(r.notes, text)
		}
	})
}

// noteRepeats says why some keys may have been counted twice.
func (r *run) noteRepeats(why string) {
	r.note(why)
	r.update(func() { r.mayRepeat = true })
}

func (r *run) noteReshaped() {
	r.noteRepeats("keys moved between nodes during the scan, so some may be missed or counted twice")
}

// leftOut describes the keys that were listed but could not be measured.
func (r *run) leftOut() (gaps []error) {
	if r.forbidden > 0 {
		gaps = append(gaps, fmt.Errorf("%d keys were left out: this user's ACL denies them, or names like them; select the permitted ones with --prefix", r.forbidden))
	}
	if r.strayed > 0 {
		gaps = append(gaps, fmt.Errorf("%d keys were left out: they belong to a node that was not reached", r.strayed))
	}
	return gaps
}
