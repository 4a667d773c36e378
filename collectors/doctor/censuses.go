package doctor

import (
	"slices"
	"sync"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// censuses is the passes over the keys that still matter. It is safe for concurrent use.
type censuses struct {
	mu sync.Mutex
	// newest may be running. latest is the newest that can be judged by, full the newest that saw
	// every key, and earliest the first that ended.
	newest                 *census
	latest, full, earliest *count
}

// begin makes a pass the newest, after taking in the one before.
func (c *censuses) begin(pass *census) {
	c.update()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.newest = pass
}

// update takes in what the newest pass has seen, and returns that; nil if there has been none.
func (c *censuses) update() *count {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newest == nil {
		return nil
	}
	now := c.newest.count()
	if now.usable() {
		c.latest = now
		if now.Progress.Complete {
			c.full = now
		}
		if now.Done && c.earliest == nil {
			c.earliest = now
		}
	}
	return now
}

// view returns the latest count, with the rare keys that only the last full scan found added
// to its lists. unseen is the large ones among those.
func (c *censuses) view() (latest *count, unseen []keyspace.Record, full, earliest *count) {
	c.update()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.full == nil || c.full == c.latest {
		return c.latest, nil, c.full, c.earliest
	}
	missing := func(from, in []keyspace.Record) []keyspace.Record {
		return slices.DeleteFunc(slices.Clone(from), func(r keyspace.Record) bool {
			return slices.ContainsFunc(in, func(seen keyspace.Record) bool { return seen.Key() == r.Key() })
		})
	}
	joined := *c.latest
	unseen = missing(c.full.large, joined.large)
	joined.large = slices.Concat(joined.large, unseen)
	joined.queues = slices.Concat(joined.queues, missing(c.full.queues, joined.queues))
	if len(c.full.locks) > 0 {
		joined.locks = c.full.locks
	}
	return &joined, unseen, c.full, c.earliest
}
