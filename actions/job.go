package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// grace is how long a stopped job waits for the waves under way. Cutting them short loses
	// nothing, but leaves their keys to be settled.
	grace = 5 * time.Second
	// reportEvery is how often job.json is brought up to date, for other processes to see.
	reportEvery = time.Second
)

// errStopped is the cause of a job that the user or a signal stopped.
var errStopped = errors.New("stopped by the user or a signal")

// Job is a plan being carried out.
type Job struct {
	run   *run
	stop  context.CancelFunc
	ended chan struct{}
	err   error

	mu       sync.Mutex
	manifest *manifest
}

// Start begins the job, which runs until it is done, [Job.Stop] is called or the context
// ends. Whether or not it succeeds, the plan cannot be used again.
func (p *Plan) Start(ctx context.Context) (*Job, error) {
	defer p.Discard()
	if p.locks == nil {
		return nil, errors.New("the plan has been started or discarded")
	}
	r := newRun(p)
	if err := r.preflight(ctx); err != nil {
		return nil, err
	}
	if err := p.file(ctx); err != nil {
		return nil, fmt.Errorf("recording the job: %w", err)
	}
	if err := r.open(p.folder); err != nil {
		return nil, err
	}
	j := &Job{run: r, manifest: p.manifest, ended: make(chan struct{})}
	ctx, j.stop = context.WithCancel(ctx)
	go j.work(ctx, p.locks, p.parent)
	p.locks = nil
	return j, nil
}

// file puts the plan among the jobs, durably, before anything is written to a server.
func (p *Plan) file(ctx context.Context) error {
	m := p.manifest
	m.State, m.Cause, m.Ended, m.DiskBytes, m.Rate = Running, "", time.Time{}, 0, p.rate
	if p.parent != nil && !m.Elsewhere {
		p.parent.UndoneBy = m.ID
		if err := p.store.folderOf(m.Undoes).writeManifest(p.parent); err != nil {
			return err
		}
	}
	if p.resumed {
		if m.Source = bind(ctx, p.servers.Source); p.servers.Destination != nil {
			m.Destination = new(bind(ctx, p.servers.Destination))
		}
		return p.folder.writeManifest(m)
	}
	m.Who, m.Started, m.MemoryBefore = whoAmI(), time.Now(), usedMemory(p.servers.Source)
	m.MemoryAfter = m.MemoryBefore
	if err := errors.Join(journal.Create(p.folder.path(journalFile)), p.folder.writeManifest(m)); err != nil {
		return err
	}
	home := p.store.folderOf(m.ID)
	if err := os.Rename(string(p.folder), string(home)); err != nil {
		return err
	}
	p.folder = home
	return errors.Join(syncPath(p.store.jobsDir()), syncPath(p.store.dir), syncPath(filepath.Dir(p.store.dir)))
}

func whoAmI() string {
	name := "unknown"
	if me, err := user.Current(); err == nil {
		name = me.Username
	}
	host, _ := os.Hostname()
	return keyspace.Spell(name + "@" + host)
}

func (j *Job) work(ctx context.Context, locks []*flock.Flock, parent *manifest) {
	defer close(j.ended)
	defer release(locks)
	defer j.run.closeFiles()
	defer j.stop()

	waves, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, abort) })
	result := make(chan error, 1)
	go func() { result <- j.run.all(ctx, waves) }()

	for tick := time.NewTicker(reportEvery); ; {
		select {
		case <-tick.C:
			// The journal is the record. A copy that cannot be written is only stale.
			_ = j.report(j.run.log, nil)
		case err := <-result:
			if err != nil && ctx.Err() != nil {
				err = errStopped
			}
			j.err = j.conclude(waves, err, parent)
			return
		}
	}
}

// report brings the manifest up to date, and writes it.
func (j *Job) report(log *journal.Journal, change func(*manifest)) error {
	j.mu.Lock()
	m := j.manifest
	before := m.Remaining
	m.tally(log)
	m.Rate = j.run.throttle.Rate()
	m.Pace, m.MemoryAfter = float64(before-m.Remaining)/reportEvery.Seconds(), usedMemory(j.run.servers.Source)
	if change != nil {
		change(m)
	}
	copied := *m
	j.mu.Unlock()
	return j.run.folder.writeManifest(&copied)
}

func (j *Job) conclude(ctx context.Context, cause error, parent *manifest) error {
	log := j.run.log
	if err := log.Sync(); err != nil {
		cause = cmp.Or(cause, err)
		// Only the verdicts that reached the disk count.
		if written, err := journal.Read(j.run.folder.path(journalFile), j.run.job.Planned); err == nil {
			defer written.Close()
			log = written
		}
	}
	if cause == nil {
		awaitFreeing(ctx, j.run.servers.Source)
	}
	err := j.report(log, func(m *manifest) {
		m.State, m.Ended, m.Pace = Done, time.Now(), 0
		if cause != nil {
			m.State, m.Cause = Stopped, shownError(cause)
		}
	})
	if m := j.manifest; cause == nil && parent != nil && m.inPlace() && m.Failed == 0 {
		parent.State = Undone
		err = errors.Join(err, j.run.store.folderOf(parent.ID).writeManifest(parent))
	}
	if cause != nil {
		return cause
	}
	return err
}

// awaitFreeing gives the nodes a moment to free large values in the background, so that their
// last readings show what the job did.
func awaitFreeing(ctx context.Context, topology *server.Topology) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, node := range topology.Nodes() {
		for {
			reading, err := node.Read(ctx, 0)
			if err != nil {
				break
			}
			if pending, _ := reading.Info.Count("lazyfree_pending_objects"); pending == 0 || server.Sleep(ctx, 10*time.Millisecond) != nil {
				break
			}
		}
	}
}

// Snapshot returns the job as it is now. It does no I/O.
func (j *Job) Snapshot() Summary {
	j.mu.Lock()
	summary := j.manifest.Summary
	j.mu.Unlock()
	if summary.State == Running {
		summary.Counts, summary.DoneBytes = j.run.log.Counts()
		summary.Waiting = j.run.whyWaiting()
	}
	return summary
}

// Throttle changes the job's rate, and pauses it.
func (j *Job) Throttle() *server.Throttle { return j.run.throttle }

// Stop asks the job to finish the waves under way, and to start no more. It does not wait.
func (j *Job) Stop() { j.stop() }

// Ended is closed when the job has ended, and its files are flushed and unlocked.
func (j *Job) Ended() <-chan struct{} { return j.ended }

// Wait returns when the job has ended. The error is why it stopped early, if it did.
func (j *Job) Wait() error {
	<-j.ended
	return j.err
}

// shownError spells an error's text. Names in it that are spelt already stay as they are.
func shownError(err error) string { return keyspace.ParseName(err.Error()).String() }
