package doctor

import (
	"context"
	"sync"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/survey"
)

// census is one survey, and the notable keys that went into it. It stands between the survey
// and its source. It is safe for concurrent use.
type census struct {
	source keyspace.Source
	survey *survey.Survey

	mu       sync.Mutex
	notables *notables
	latest   *count
}

// count is a census at one moment. It never changes.
type count struct {
	*survey.Snapshot
	drawn, large, queues []keyspace.Record
	// drawnFrom is the size from which a key is certain to be drawn.
	drawnFrom float64
	locks     []lockFamily
}

func newCensus(source keyspace.Source, options survey.Options) *census {
	c := &census{source: source, notables: newNotables()}
	c.survey = survey.New(c, options)
	return c
}

// Stream implements [keyspace.Source]. A survey streams again when it begins afresh.
func (c *census) Stream(ctx context.Context, query keyspace.Query, emit func(keyspace.Batch) error) error {
	c.mu.Lock()
	c.notables = newNotables()
	c.mu.Unlock()
	return c.source.Stream(ctx, query, func(batch keyspace.Batch) error {
		c.mu.Lock()
		for i := range batch.Records {
			c.notables.add(&batch.Records[i])
		}
		c.mu.Unlock()
		return emit(batch)
	})
}

// count returns the same pointer for as long as nothing has changed.
func (c *census) count() *count {
	c.mu.Lock()
	defer c.mu.Unlock()
	if snapshot, n := c.survey.Snapshot(), c.notables; c.latest == nil || c.latest.Snapshot != snapshot {
		c.latest = &count{Snapshot: snapshot, drawn: n.drawn.records(), large: n.large.records(), queues: n.queues.records()}
		c.latest.drawnFrom = n.drawn.floor
		for _, family := range n.locks {
			c.latest.locks = append(c.latest.locks, *family)
		}
	}
	return c.latest
}

// usable reports whether enough keys have been seen to judge by.
func (c *count) usable() bool {
	const enough = 2000
	return c.Progress.Complete || c.Progress.Examined >= enough || c.Done && c.Progress.Examined > 0
}
