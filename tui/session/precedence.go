package session

import (
	"context"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const precedenceEvery = 50 * time.Millisecond

// background is the server as the scan reads it: after the work that the user is waiting for.
type background struct {
	keyspace.Source
	session *Session
}

// Stream implements [keyspace.Source].
func (b background) Stream(ctx context.Context, query keyspace.Query, emit func(keyspace.Batch) error) error {
	return b.Source.Stream(ctx, query, func(batch keyspace.Batch) error {
		for b.session.needsTheServer() {
			if err := server.Sleep(ctx, precedenceEvery); err != nil {
				return err
			}
		}
		return emit(batch)
	})
}

// needsTheServer reports whether a plan or a job could use all the time that the server has spare.
func (s *Session) needsTheServer() bool {
	if s.planning.Load() > 0 {
		return true
	}
	s.mu.Lock()
	job, topology := s.job, s.topology
	s.mu.Unlock()
	if job == nil || job.final.Load() != nil || job.Throttle().Paused() {
		return false
	}
	return job.Throttle().Rate() == 0 || slices.ContainsFunc(topology.Nodes(), (*server.Node).Yielding)
}
