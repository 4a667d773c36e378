// Package scan reads a live server as a stream of records. The server's time is the limit,
// so it asks little: the size and the expiry of every key, and more only of large keys and a
// sample. It leaves idle times as they are.
package scan

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	defaultPatience = 15 * time.Second
	heartbeat       = 250 * time.Millisecond
)

// Scanner is a live server as a [keyspace.Source].
type Scanner struct {
	// Patience is how long a stream waits for a node that has stopped answering, before it
	// ends without it. A node that is loading its data is always waited for.
	Patience time.Duration

	topology *server.Topology
	throttle *server.Throttle
}

// New returns a scanner that keeps to the throttle, and to the time that each node has spare.
func New(topology *server.Topology, throttle *server.Throttle) *Scanner {
	return &Scanner{Patience: defaultPatience, topology: topology, throttle: throttle}
}

// Stream implements [keyspace.Source], on all primaries at once. A query without a database
// takes the target's, if it has one.
func (s *Scanner) Stream(ctx context.Context, query keyspace.Query, emit func(keyspace.Batch) error) error {
	if !query.DB.Known {
		query.DB = s.topology.Target.DB
	}
	if query.Selector == nil {
		query.Selector = &keyspace.Selector{}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &run{Scanner: s, query: query, emit: emit, stop: stop, missing: s.topology.Missing()}
	primaries, placement := s.topology.Nodes(), s.topology.Placement()
	for _, primary := range primaries {
		shard, err := r.newShard(ctx, primary, len(primaries))
		if err != nil {
			return err
		}
		r.shards = append(r.shards, shard)
	}

	beating, finish := context.WithCancel(ctx)
	var pulse sync.WaitGroup
	pulse.Go(func() {
		for server.Sleep(beating, heartbeat) == nil {
			r.report(nil)
		}
	})
	r.work(ctx)
	finish()
	pulse.Wait()

	var failure error
	if ctx.Err() == nil {
		failure = r.conclude(ctx, placement)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return failure
}

func (r *run) work(ctx context.Context) {
	r.recount(ctx)
	if keys, exact := r.query.Selector.Keys(r.databases()...); exact {
		r.lookUp(ctx, keys)
		return
	}
	total := int64(0)
	for _, shard := range r.shards {
		for _, count := range shard.keyCounts() {
			total += count
		}
	}
	var walking sync.WaitGroup
	for _, shard := range r.shards {
		walking.Go(func() { shard.walk(ctx, total) })
	}
	walking.Wait()
}

// recount brings the nodes' key counts up to date, without letting a stalled one hold up the rest.
func (r *run) recount(ctx context.Context) {
	waiting, counted := context.WithTimeout(ctx, time.Second)
	var reading sync.WaitGroup
	for _, shard := range r.shards {
		// A node that fails here is waited for when its work starts.
		reading.Go(func() { _, _ = shard.reader().Read(ctx, heartbeat) })
	}
	go func() {
		reading.Wait()
		counted()
	}()
	<-waiting.Done()
}

// databases returns those that the query covers.
func (r *run) databases() []int {
	all := map[int]int64{}
	for _, shard := range r.shards {
		maps.Copy(all, shard.keyCounts())
	}
	return slices.Sorted(maps.Keys(all))
}

// conclude emits the last batch, and says what the stream lacks.
func (r *run) conclude(ctx context.Context, placement server.Placement) error {
	var gaps []error
	for _, addr := range slices.Sorted(maps.Keys(r.missing)) {
		gaps = append(gaps, r.missing[addr])
	}
	failed, sampled := 0, false
	for _, shard := range r.shards {
		if shard.failure != nil {
			gaps, failed = append(gaps, shard.failure), failed+1
		}
		sampled = sampled || shard.sampled
	}
	if failed == len(r.shards) && r.examined == 0 {
		return errors.Join(gaps...)
	}
	if r.total == 0 && r.topology.Clustered() && r.topology.Refresh(ctx) == nil && r.topology.Placement() != placement {
		r.noteReshaped()
	}
	gaps = append(gaps, r.leftOut()...)
	r.complete = len(gaps) == 0 && !sampled
	r.report(nil)
	if len(gaps) > 0 {
		return &keyspace.PartialError{Cause: errors.Join(gaps...)}
	}
	return nil
}
