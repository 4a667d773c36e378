package vitals

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// Interval is the time between polls.
	Interval = time.Second
	// FirstWindow is short, so that the first screen has rates.
	FirstWindow = 250 * time.Millisecond

	stalledAfter = 2 * time.Second
	recentLimit  = 61
	nodePoints   = 600
	totalPoints  = 3600
)

// Monitor polls every node of a topology. It is safe for concurrent use.
type Monitor struct {
	topology *server.Topology

	mu      sync.Mutex
	nodes   map[*server.Node]*watched
	history []Point
}

type watched struct {
	status Status
	// asked is when the poll now in flight began, or zero.
	asked time.Time
}

// NewMonitor starts from the readings taken while connecting, so it has figures at once.
func NewMonitor(topology *server.Topology) *Monitor {
	m := &Monitor{topology: topology}
	m.followTopology()
	return m
}

// Run polls until the context ends. It outlasts any failure of the server.
func (m *Monitor) Run(ctx context.Context) {
	for wait := FirstWindow; server.Sleep(ctx, wait) == nil; {
		began := time.Now()
		m.Poll(ctx)
		wait = Interval - time.Since(began)
	}
}

// Poll asks every node once, and adds a point to the history. It waits at most an [Interval],
// so that one stalled node does not hold up the others.
func (m *Monitor) Poll(ctx context.Context) {
	m.mu.Lock()
	m.followTopology()
	var polls sync.WaitGroup
	for node, w := range m.nodes {
		if w.asked.IsZero() {
			w.asked = time.Now()
			polls.Go(func() { m.ask(ctx, node, w) })
		}
	}
	m.mu.Unlock()

	waiting, answered := context.WithTimeout(ctx, Interval)
	go func() {
		polls.Wait()
		answered()
	}()
	<-waiting.Done()
	if ctx.Err() == nil {
		m.record()
	}
}

// followTopology takes up the nodes that a failover brought, and drops those that left.
func (m *Monitor) followTopology() {
	nodes := map[*server.Node]*watched{}
	for _, node := range m.topology.Nodes() {
		if nodes[node] = m.nodes[node]; nodes[node] == nil {
			nodes[node] = &watched{status: Status{Addr: node.Addr}}
			nodes[node].accept(NewSample(node.Last()))
		}
	}
	m.nodes = nodes
}

func (m *Monitor) ask(ctx context.Context, node *server.Node, w *watched) {
	reading, err := node.Read(ctx, 0)
	m.mu.Lock()
	defer m.mu.Unlock()
	w.asked = time.Time{}
	switch {
	case err == nil:
		w.accept(NewSample(reading))
	case ctx.Err() == nil:
		w.status.State, w.status.Problem, w.status.Stale = cmp.Or(server.StateOf(err), server.Unreachable), keyspace.Spell(err.Error()), true
	}
}

func (w *watched) accept(sample *Sample) {
	s := &w.status
	if s.Sample != nil {
		if s.Rates = Between(s.Sample, sample); !sample.follows(s.Sample) {
			s.Recent = nil
		}
	}
	s.Sample, s.State, s.Problem, s.Stale = sample, sample.state, "", false
	s.Recent = appendBounded(s.Recent, sample, recentLimit)
}

func (m *Monitor) record() {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	point := func(s *Status) Point {
		if s.Stale || now.Sub(s.Sample.At) > stalledAfter {
			return Point{At: now}
		}
		return pointOf(now, s.Sample, s.Rates)
	}
	for _, w := range m.nodes {
		w.status.History = appendBounded(w.status.History, point(&w.status), nodePoints)
	}
	m.history = appendBounded(m.history, point(&m.snapshot().Total), totalPoints)
}

// Snapshot returns the latest vitals. It does no I/O.
func (m *Monitor) Snapshot() *Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.snapshot()
}

func (m *Monitor) snapshot() *Snapshot {
	nodes := make([]Status, 0, len(m.nodes))
	for _, w := range m.nodes {
		status := w.status
		if !status.Stale && !w.asked.IsZero() && time.Since(w.asked) > stalledAfter {
			status.State, status.Stale = server.Stalled, true
		}
		nodes = append(nodes, status)
	}
	slices.SortFunc(nodes, fullestFirst)
	total := totalOf(nodes)
	total.Addr, total.History = m.topology.Target.String(), m.history
	return &Snapshot{Total: total, Nodes: nodes, Missing: slices.Sorted(maps.Keys(m.topology.Missing()))}
}
