package session

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/server"
)

// historyEvery is how soon the jobs of another rdtop show up.
const historyEvery = 10 * time.Second

// Job is a job of this session at one moment, with the user's hand on it.
type Job struct {
	actions.Summary
	// Began is when this session started or resumed it.
	Began time.Time
	// Headline is that of its plan, and is set once it has ended.
	Headline string
	Paused   bool
	Rate     int

	Throttle *server.Throttle
	Stop     func()
}

// History is the jobs on disk that were run on this server, newest first.
type History struct {
	Jobs []actions.Summary
	// Err names the jobs that could not be read.
	Err error
}

// Jobs returns the history, with this session's running job as it stands now.
func (s Snapshot) Jobs() []actions.Summary {
	if s.Job == nil || s.Job.State != actions.Running {
		return s.History.Jobs
	}
	others := slices.DeleteFunc(slices.Clone(s.History.Jobs), func(job actions.Summary) bool { return job.ID == s.Job.ID })
	return slices.Insert(others, 0, s.Job.Summary)
}

type running struct {
	*actions.Job
	began time.Time
	// final is set once the job has ended and the history holds it.
	final atomic.Pointer[Job]
}

func (r *running) snapshot() *Job {
	if final := r.final.Load(); final != nil {
		return final
	}
	throttle := r.Throttle()
	job := &Job{Summary: r.Snapshot(), Began: r.began, Paused: throttle.Paused(), Rate: throttle.Rate(), Throttle: throttle, Stop: r.Stop}
	job.State = actions.Running
	return job
}

// run sees a job through, then has the screens catch up with what it changed.
func (s *Session) run(p *Proposal) {
	headline := p.Headline()
	job, err := p.Start(s.ctx)
	if err != nil {
		p.started <- err
		return
	}
	r := &running{Job: job, began: time.Now()}
	s.mu.Lock()
	s.job = r
	s.mu.Unlock()
	p.started <- nil

	// The summary carries the cause of a failure.
	_ = job.Wait()
	if s.ctx.Err() != nil {
		return
	}
	s.readHistory()
	summary := job.Snapshot()
	if s.Dump() == nil && summary.Action != actions.Remedy && summary.Done > 0 {
		s.Rescan()
	}
	if summary.Action == actions.Remedy && summary.Done == 0 {
		// A remedy is one step, so that step's reason is the job's.
		if problems, _ := s.Problems(s.ctx, summary.ID, 1); len(problems) > 0 {
			summary.Cause = problems[0].Reason
		}
	}
	r.final.Store(&Job{Summary: summary, Began: r.began, Headline: headline})
}

func (s *Session) watchHistory() {
	for s.readHistory(); server.Sleep(s.ctx, historyEvery) == nil; {
		s.readHistory()
	}
}

func (s *Session) readHistory() {
	s.listing.Lock()
	defer s.listing.Unlock()
	jobs, err := s.options.Store.ListOn(s.topology)
	s.doctor.SetCleaned(s.options.Store.Cleaned(s.topology))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = &History{Jobs: jobs, Err: err}
}

// Problems returns up to limit of the keys that a job skipped or failed on.
func (s *Session) Problems(ctx context.Context, id actions.ID, limit int) ([]actions.Problem, error) {
	return First(ctx, s.options.Store.Problems(id), limit)
}

// First collects the start of a sequence that is read from disk.
func First[T any](ctx context.Context, all iter.Seq2[T, error], limit int) (first []T, _ error) {
	for item, err := range all {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if first = append(first, item); len(first) == limit {
			break
		}
	}
	return first, nil
}
