package doctor

import (
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// longName is where a name is too long for a lock, a queue or a typical key of its group.
const longName = 1024

// census sums up one pass over the keys, in bounded memory. It is safe for concurrent use.
type census struct {
	began time.Time

	mu       sync.Mutex
	tree     *keyspace.Tree
	progress keyspace.Progress
	// drawn is a sample in which a key's chance follows its size, so that every group that
	// holds much of the memory is in it.
	drawn, large, queues shortlist
	random               *rand.Rand
	locks                []*lockFamily
	kin                  map[kinship]*lockFamily
	// latest is nil when records have arrived since it was made.
	latest *count
}

// count is a census at one moment. It never changes.
type count struct {
	*keyspace.Summary
	began time.Time
	done  bool
	// failure is why the pass ended early, if it did.
	failure              error
	drawn, large, queues []keyspace.Record
	// drawnFrom is the size from which a key is certain to be drawn.
	drawnFrom float64
	locks     []lockFamily
}

func newCensus() *census {
	return &census{
		began: time.Now(), tree: keyspace.NewTree(0), kin: map[kinship]*lockFamily{}, random: rand.New(rand.NewPCG(1, 1)),
		drawn: shortlist{limit: 1024}, large: shortlist{limit: 16}, queues: shortlist{limit: 64},
	}
}

func (c *census) add(batch keyspace.Batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress, c.latest = batch.Progress, nil
	c.progress.Parts, c.progress.Notes = slices.Clone(batch.Progress.Parts), slices.Clone(batch.Progress.Notes)
	for i := range batch.Records {
		r := &batch.Records[i]
		c.tree.Add(r)
		if size := float64(r.Bytes); r.Type != keyspace.String && r.Elements.Value > bigElements {
			c.large.offer(r, max(size, bigBytes))
		} else if r.Bytes >= largeBytes {
			c.large.offer(r, size)
		}
		if len(r.Name) > longName {
			continue
		}
		c.drawn.offer(r, float64(r.Bytes)/(1-c.random.Float64()))
		if float64(r.Bytes) > c.queues.floor && mayBeDelayQueue(r) {
			c.queues.offer(r, float64(r.Bytes))
		}
		if keyspace.LooksLikeLock(r.Name) {
			c.addLock(r)
		}
	}
}

func (c *census) addLock(r *keyspace.Record) {
	kin := kinshipOf(r)
	if c.kin[kin] == nil {
		if len(c.locks) == maxLockFamilies {
			return
		}
		c.kin[kin] = &lockFamily{}
		c.locks = append(c.locks, c.kin[kin])
	}
	c.kin[kin].add(r)
}

func (c *census) finish(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.Complete = c.progress.Complete && err == nil
	c.latest = c.freeze()
	c.latest.done, c.latest.failure, c.tree = true, err, nil
}

func (c *census) count() *count {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		c.latest = c.freeze()
	}
	return c.latest
}

func (c *census) freeze() *count {
	frozen := &count{Summary: c.tree.Summary(c.progress), began: c.began, drawn: c.drawn.records(), large: c.large.records(), queues: c.queues.records()}
	frozen.drawnFrom = c.drawn.floor
	for _, family := range c.locks {
		frozen.locks = append(frozen.locks, *family)
	}
	return frozen
}

// usable reports whether enough keys have been seen to judge by.
func (c *count) usable() bool {
	const enough = 2000
	return c.Progress.Complete || c.Progress.Examined >= enough || c.done && c.Progress.Examined > 0
}
