// Package session runs the workers behind the screens: the connection, the monitor, the scan,
// the doctor and the job. It knows nothing of terminals.
package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
)

const (
	redialEvery = 500 * time.Millisecond
	// scanPatience lets a scan outlast a restart. The screen says meanwhile what it waits for.
	scanPatience = time.Hour
	// On closing, a job gets jobGrace to end its batch, and the other workers workerGrace.
	// The journal makes it safe to leave sooner.
	jobGrace    = 6 * time.Second
	workerGrace = 200 * time.Millisecond
)

// Options say what to look at. With both a dump and a target, the keys come from the dump, and
// plans are made on the target.
type Options struct {
	Target *server.Target
	Dump   *rdb.Dump
	// DB limits the keys to one database.
	DB keyspace.Maybe[int]
	// ScanRate caps the scan, in keys a second; 0 is no cap.
	ScanRate int
	Store    *actions.Store
	// Destination reads where the user wants keys moved to, and StoredDestination gives a past
	// job's destination its password again.
	Destination       func(text string) (server.Target, error)
	StoredDestination func(server.Target) (server.Target, error)
}

// Session is safe for concurrent use. Methods that take a context do I/O; the others do none.
type Session struct {
	options  Options
	ctx      context.Context
	end      context.CancelCauseFunc
	workers  sync.WaitGroup
	throttle *server.Throttle
	// listing keeps an older reading of the history from replacing a newer one.
	listing sync.Mutex
	// planning counts the plans being made.
	planning atomic.Int32

	mu sync.Mutex
	// trouble says why there is no connection yet.
	trouble  string
	topology *server.Topology
	monitor  *vitals.Monitor
	doctor   *doctor.Doctor
	source   source
	scan     *scanning
	history  *History
	job      *running
	// passwords are those of the destinations reached so far, for undoing a move.
	passwords map[login]server.Secret
}

// source is a live server or a dump.
type source interface {
	keyspace.Source
	Inspect(context.Context, keyspace.Key) (keyspace.Inspection, error)
}

// Start returns at once, and connects in the background.
func Start(ctx context.Context, options Options) *Session {
	s := &Session{options: options, throttle: server.NewThrottle(options.ScanRate), history: &History{}, passwords: map[login]server.Secret{}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	if options.Dump != nil {
		s.source, s.doctor = options.Dump, doctor.ForDump(options.Dump.Header().Model(), options.Dump)
		s.Rescan()
		s.workers.Go(func() { s.doctor.Run(s.ctx) })
	}
	if options.Target != nil {
		s.workers.Go(s.watchServer)
	}
	return s
}

func (s *Session) watchServer() {
	topology, err := s.connect()
	if err != nil {
		s.end(err)
		return
	}
	monitor := vitals.NewMonitor(topology)
	s.mu.Lock()
	s.topology, s.monitor = topology, monitor
	if s.options.Dump == nil {
		scanner := scan.New(topology, s.throttle)
		examiner := doctor.New(topology, monitor, background{scanner, s})
		scanner.Patience = scanPatience
		s.source, s.doctor = scanner, examiner
		s.rescan()
		s.workers.Go(func() { examiner.Run(s.ctx) })
	}
	s.mu.Unlock()
	s.workers.Go(s.watchHistory)
	monitor.Run(s.ctx)
}

// connect gives up at once on a wrong address or login. A server that is there but cannot serve
// is tried until it can, even through a restart.
func (s *Session) connect() (*server.Topology, error) {
	for first := true; ; first = false {
		topology, err := server.Connect(s.ctx, *s.options.Target)
		state := server.StateOf(err)
		if state == server.Healthy || state == server.LoginRefused || first && (state == server.Unreachable || state == server.HungUp) {
			return topology, err
		}
		s.mu.Lock()
		s.trouble = state.Explain()
		s.mu.Unlock()
		if err := server.Sleep(s.ctx, redialEvery); err != nil {
			return nil, err
		}
	}
}

// Context ends with the session. Its cause is the error that ended it, if one did.
func (s *Session) Context() context.Context { return s.ctx }

// Close stops the workers, and returns the job that was running, if one was.
func (s *Session) Close() (stopped *actions.Summary) {
	s.mu.Lock()
	job, topology := s.job, s.topology
	s.mu.Unlock()
	interrupted := job != nil && job.final.Load() == nil
	s.end(nil)
	if interrupted {
		waitFor(job.Ended(), jobGrace)
		stopped = new(job.Snapshot())
	}
	idle := make(chan struct{})
	go func() {
		s.workers.Wait()
		close(idle)
	}()
	waitFor(idle, workerGrace)
	if topology != nil {
		topology.Close()
	}
	return stopped
}

func waitFor(done <-chan struct{}, atMost time.Duration) {
	select {
	case <-done:
	case <-time.After(atMost):
	}
}

// Name names the server, the dump or both, for people.
func (s *Session) Name() string {
	switch o := s.options; {
	case o.Dump == nil:
		return o.Target.String()
	case o.Target != nil:
		return o.Dump.String() + " -> " + o.Target.String()
	}
	return s.options.Dump.String()
}

// Live reports whether there is a server, connected yet or not.
func (s *Session) Live() bool { return s.options.Target != nil }

// ReadOnly reports whether writing to the server is ruled out.
func (s *Session) ReadOnly() bool { return s.Live() && s.options.Target.ReadOnly }

// Dump returns the dump that the keys come from, or nil.
func (s *Session) Dump() *rdb.Dump { return s.options.Dump }

// DB returns the database in which a typed name is looked up.
func (s *Session) DB() int { return s.options.DB.Value }
