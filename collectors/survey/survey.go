// Package survey runs a source of keys into a tree, and offers snapshots while it does.
package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// maxFreshStarts keeps a server that crashes again and again from holding a survey for ever.
const maxFreshStarts = 2

var errRestarted = errors.New("a node began again")

// Options say what to survey.
type Options struct {
	Query keyspace.Query
	// Top is how many of the biggest keys to rank, up to [keyspace.MaxTop].
	Top int
	// Earlier, if set, is what the rows of each level are compared with.
	Earlier *keyspace.Summary
}

// Survey reads a source once. It is safe for concurrent use.
type Survey struct {
	source  keyspace.Source
	options Options

	mu          sync.Mutex
	tree        *keyspace.Tree
	progress    keyspace.Progress
	started     time.Time
	freshStarts int
	// latest is nil when records have arrived since it was taken.
	latest *Snapshot
}

// Snapshot is a survey at one moment. It never changes.
type Snapshot struct {
	*keyspace.Summary
	Started time.Time
	Elapsed time.Duration
	// Done is set once the survey has ended, and Err if it ended early. What was read is kept.
	Done bool
	Err  error
}

// New returns a survey that has not started.
func New(source keyspace.Source, options Options) *Survey {
	return &Survey{source: source, options: options, tree: keyspace.NewTree(options.Top), started: time.Now()}
}

// Run reads the source until it ends, fails or the context ends. Call it once.
// If a node restarts, so does the survey, since the tree cannot tell which keys it has seen.
// After too many restarts it goes on, and ends with the error of [Repeats].
func (s *Survey) Run(ctx context.Context) error {
	err := errRestarted
	for errors.Is(err, errRestarted) {
		err = s.source.Stream(ctx, s.options.Query, s.add)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.CutShort = errors.As(err, new(*keyspace.PartialError)) && s.options.Query.Sample == 0
	err = cmp.Or(err, Repeats(s.progress))
	s.progress.Complete = s.progress.Complete && err == nil
	s.latest = s.snapshot()
	s.latest.Done, s.latest.Err, s.tree = true, err, nil
	return err
}

// Repeats returns an error if keys are certain to have come twice, so that such a result is
// never taken for a clean one.
func Repeats(progress keyspace.Progress) error {
	if !progress.Restarted {
		return nil
	}
	return &keyspace.PartialError{Cause: errors.New("a server restarted or failed over during the scan, so some keys came twice")}
}

func (s *Survey) add(batch keyspace.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if batch.Progress.Restarted && s.freshStarts < maxFreshStarts {
		s.freshStarts++
		s.tree, s.progress, s.latest = keyspace.NewTree(s.options.Top), keyspace.Progress{}, nil
		return errRestarted
	}
	for i := range batch.Records {
		s.tree.Add(&batch.Records[i])
	}
	s.progress, s.latest = batch.Progress, nil
	// The batch's slices are the source's to reuse.
	s.progress.Parts, s.progress.Notes = slices.Clone(batch.Progress.Parts), slices.Clone(batch.Progress.Notes)
	if s.freshStarts > 0 {
		s.progress.Notes = append(s.progress.Notes, "a server restarted or failed over, so the count was begun afresh")
	}
	return nil
}

// Snapshot returns what is known now. It does no I/O, is never nil, and is the same pointer
// for as long as nothing has changed.
func (s *Survey) Snapshot() *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest == nil {
		s.latest = s.snapshot()
	}
	return s.latest
}

func (s *Survey) snapshot() *Snapshot {
	return &Snapshot{Summary: s.tree.Summary(s.progress).Since(s.options.Earlier), Started: s.started, Elapsed: time.Since(s.started)}
}

// Remaining estimates how much longer the survey will take.
func (s *Snapshot) Remaining() keyspace.Maybe[time.Duration] {
	if s.Done {
		return keyspace.Some(time.Duration(0))
	}
	return s.Progress.Remaining(s.Elapsed)
}
