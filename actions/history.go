package actions

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/server"
)

// List returns every job, newest first. A job that cannot be read is named in the error, and
// the others are still returned.
func (s *Store) List() ([]Summary, error) { return s.list(func(*manifest) bool { return true }) }

// ListOn is [Store.List] for the jobs that were run on the given server.
func (s *Store) ListOn(topology *server.Topology) ([]Summary, error) {
	return s.list(func(m *manifest) bool { return m.Source.mayBe(topology) })
}

func (s *Store) list(wanted func(*manifest) bool) ([]Summary, error) {
	manifests, err := s.manifests()
	jobs := []Summary{}
	for _, m := range manifests {
		if wanted(m) {
			jobs = append(jobs, m.Summary)
		}
	}
	return jobs, err
}

func (s *Store) manifests() ([]*manifest, error) {
	entries, err := os.ReadDir(s.jobsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var manifests []*manifest
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if m, failure := s.current(ID(entry.Name())); failure != nil {
			err = errors.Join(err, failure)
		} else {
			manifests = append(manifests, m)
		}
	}
	slices.SortFunc(manifests, func(a, b *manifest) int { return b.Started.Compare(a.Started) })
	return manifests, err
}

// current reads a job's manifest, bringing it up to date if its process died.
func (s *Store) current(id ID) (*manifest, error) {
	m, err := s.load(id)
	if err != nil {
		return nil, err
	}
	folder := s.folderOf(id)
	if m.State == Running {
		if lock, locked := folder.tryLock(); locked {
			defer func() { _ = lock.Close() }()
			if m, err = s.load(id); err != nil {
				return nil, err
			}
			if err := folder.recount(m); err != nil {
				return nil, err
			}
		}
	}
	m.DiskBytes = folder.size()
	return m, nil
}

// recount takes from the journal the counts of a job that is locked by the caller but marked
// as running, which means that its process died.
func (f folder) recount(m *manifest) error {
	if m.State != Running {
		return nil
	}
	log, err := journal.Read(f.path(journalFile), m.Planned)
	if err != nil {
		return err
	}
	defer log.Close()
	m.tally(log)
	m.State, m.Cause, m.Ended = Stopped, "rdtop was killed or lost its terminal", time.Now()
	if stat, err := os.Stat(f.path(journalFile)); err == nil {
		m.Ended = stat.ModTime()
	}
	// An undo tidies up after its last key, so it may not have finished.
	if m.Remaining == 0 && m.Action != Undo {
		m.State, m.Cause = Done, ""
	}
	// On a full disk the next reader counts again.
	_ = f.writeManifest(m)
	return nil
}

func (s *Summary) tally(log *journal.Journal) {
	s.Counts, s.DoneBytes = log.Counts()
	s.Remarked, s.Held = log.Remarked(), 0
	for _, open := range log.Open() {
		if open.Held != "" {
			s.Held++
		}
	}
}

// Found is a past job with the servers that it ran on. They have no password.
type Found struct {
	Summary
	Source server.Target
	// Destination is set for a move, and for the undo of one.
	Destination *server.Target
	// Elsewhere is set for an undo whose Source is not the server of the job that it reverses.
	Elsewhere bool
}

// Find returns one job.
func (s *Store) Find(id ID) (Found, error) {
	m, err := s.current(id)
	if err != nil {
		return Found{}, err
	}
	found := Found{Summary: m.Summary, Source: m.Source.Target, Elsewhere: m.Elsewhere}
	if m.Destination != nil {
		found.Destination = &m.Destination.Target
	}
	return found, nil
}

// Problems yields the keys of a job that were skipped or failed, or that have a remark.
func (s *Store) Problems(id ID) iter.Seq2[Problem, error] {
	return func(yield func(Problem, error) bool) {
		m, err := s.load(id)
		if err == nil && m.State != Running && m.Remarked == 0 {
			return
		}
		var log *journal.Journal
		if err == nil {
			log, err = journal.Read(s.folderOf(id).path(journalFile), m.Planned)
		}
		if err != nil {
			yield(Problem{}, err)
			return
		}
		defer log.Close()
		for entry, err := range journal.Entries(s.folderOf(id).path(planFile)) {
			verdict := log.Verdict(entry.Index)
			if (err != nil || verdict.Remarkable()) && !yield(Problem{entry.Key, verdict.Outcome, verdict.Reason}, err) {
				return
			}
		}
	}
}

// Prune removes a job and its undo log for good. It refuses while that would strand something.
func (s *Store) Prune(ctx context.Context, id ID) error {
	m, lock, err := s.claim(ctx, id)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if m.Held > 0 && m.State != Undone {
		return fmt.Errorf("job %s may have left a key under a holding name: resume or undo it first", id)
	}
	// Out of the jobs folder first, so that a crash leaves no half-removed job.
	doomed := folder(s.plansDir()).path(string(id))
	if err := os.Rename(string(s.folderOf(id)), doomed); err != nil {
		return err
	}
	return os.RemoveAll(doomed)
}
