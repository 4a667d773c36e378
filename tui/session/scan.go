package session

import (
	"context"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/survey"
)

// ranked is how many of the biggest keys are kept, overall and of each type.
const ranked = 200

// scanning is one pass over the keys.
type scanning struct {
	*survey.Survey
	stop context.CancelFunc
	// earlier is the last pass that reached its end.
	earlier *keyspace.Summary
	// interim stands in until this pass has keys, so that the rows do not blink away.
	interim *survey.Snapshot
}

// snapshot returns the keys to show, and why the pass is not advancing, if it is not.
func (s *scanning) snapshot() (keys *survey.Snapshot, waiting string) {
	now := s.Snapshot()
	if s.interim == nil || now.Done || now.Keys > 0 {
		return now, now.Progress.Waiting
	}
	return s.interim, now.Progress.Waiting
}

// Rescan starts the scan afresh.
func (s *Session) Rescan() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.throttle.SetPaused(false)
	s.rescan()
}

func (s *Session) rescan() {
	ctx, stop := context.WithCancel(s.ctx)
	next := &scanning{stop: stop}
	if last := s.scan; last != nil {
		last.stop()
		before, _ := last.snapshot()
		if next.earlier = last.earlier; before.Progress.Complete {
			next.earlier = before.Summary
		}
		rows := *before.Summary
		rows.Progress = keyspace.Progress{Modelled: rows.Progress.Modelled}
		next.interim = &survey.Snapshot{Summary: &rows, Started: before.Started}
	}
	next.Survey = s.doctor.Survey(survey.Options{Query: keyspace.Query{DB: s.options.DB}, Top: ranked, Earlier: next.earlier})
	s.scan = next
	// The snapshot carries the error.
	s.workers.Go(func() { _ = next.Run(ctx) })
}

// ScanThrottle paces the scan of a live server.
func (s *Session) ScanThrottle() *server.Throttle { return s.throttle }

// Inspect takes a close look at one key.
func (s *Session) Inspect(ctx context.Context, key keyspace.Key) (keyspace.Inspection, error) {
	return s.keys().Inspect(ctx, key)
}

func (s *Session) keys() source {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.source
}
