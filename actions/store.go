package actions

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/rdtop/rdtop/collectors/server"
)

// ErrBusy means that another rdtop is working on the job.
var ErrBusy = errors.New("it is in use by another rdtop")

// Store is the folder in which jobs live. It is created when the first plan is made.
type Store struct {
	dir       string
	diskSpace func(path string) (free, total int64, err error)
	// patience is how long a job that makes no progress waits for a fault to pass.
	patience time.Duration

	mu     sync.Mutex
	powers map[*server.Node]powers
}

// OpenStore returns the store in $XDG_STATE_HOME/rdtop, by default ~/.local/state/rdtop.
func OpenStore() (*Store, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("no place for jobs: set XDG_STATE_HOME: %w", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return StoreAt(filepath.Join(state, "rdtop")), nil
}

// StoreAt returns the store in the given folder.
func StoreAt(dir string) *Store {
	return &Store{dir: dir, diskSpace: diskSpace, patience: 30 * time.Second, powers: map[*server.Node]powers{}}
}

func (s *Store) jobsDir() string  { return filepath.Join(s.dir, "jobs") }
func (s *Store) plansDir() string { return filepath.Join(s.dir, "plans") }

func (s *Store) folderOf(id ID) folder { return folder(filepath.Join(s.jobsDir(), string(id))) }

func (s *Store) load(id ID) (*manifest, error) {
	m, err := s.folderOf(id).readManifest()
	if errors.Is(err, fs.ErrNotExist) || err == nil && m.ID != id {
		return nil, fmt.Errorf("there is no job %q in %s: `rdtop jobs` lists them", id, s.dir)
	}
	return m, err
}

func (f folder) tryLock() (*flock.Flock, bool) {
	lock := flock.New(f.path(lockFile), flock.SetPermissions(0o600))
	locked, _ := lock.TryLock()
	return lock, locked
}

// claim locks a job and reads its manifest. It waits a moment, since listing locks jobs too.
func (s *Store) claim(ctx context.Context, id ID) (*manifest, *flock.Flock, error) {
	if _, err := s.load(id); err != nil {
		return nil, nil, err
	}
	lock, locked := s.folderOf(id).tryLock()
	if !locked {
		ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		if locked, err := lock.TryLockContext(ctx, 20*time.Millisecond); !locked {
			if ctx.Err() != nil {
				err = ErrBusy
			}
			return nil, nil, fmt.Errorf("job %s: %w", id, err)
		}
	}
	m, err := s.load(id)
	if err == nil {
		err = s.folderOf(id).recount(m)
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return m, lock, nil
}

// draft makes the locked folder of a new plan.
func (s *Store) draft() (ID, folder, *flock.Flock, error) {
	for _, dir := range []string{s.dir, s.plansDir(), s.jobsDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", "", nil, err
		}
		if err := os.Chmod(dir, 0o700); err != nil {
			return "", "", nil, err
		}
	}
	s.sweepDrafts()
	for {
		id := newID()
		if _, err := os.Stat(string(s.folderOf(id))); err == nil {
			continue
		}
		draft := folder(filepath.Join(s.plansDir(), string(id)))
		if err := os.Mkdir(string(draft), 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", "", nil, err
		}
		lock := flock.New(draft.path(lockFile), flock.SetPermissions(0o600))
		return id, draft, lock, lock.Lock()
	}
}

// sweepDrafts removes plans that a killed rdtop never started. They hold no values.
func (s *Store) sweepDrafts() {
	drafts, _ := os.ReadDir(s.plansDir())
	for _, entry := range drafts {
		if stat, err := entry.Info(); err != nil || time.Since(stat.ModTime()) < time.Minute {
			continue
		}
		draft := folder(filepath.Join(s.plansDir(), entry.Name()))
		if lock, locked := draft.tryLock(); locked {
			_ = os.RemoveAll(string(draft))
			_ = lock.Close()
		}
	}
}
