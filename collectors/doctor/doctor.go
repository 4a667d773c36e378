package doctor

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// DefaultWindow is the time over which rates are judged.
const DefaultWindow = 5 * time.Second

// Doctor examines a live server or a dump. It is safe for concurrent use.
type Doctor struct {
	// topology and monitor are nil for a dump.
	topology *server.Topology
	monitor  *vitals.Monitor
	model    *footprint.Model
	source   keyspace.Source
	censuses censuses
	snapshot atomic.Pointer[Snapshot]

	mu        sync.Mutex
	cleaned   []Cleaned
	lists     map[string]lists
	look      *closeLook
	queues    []queue
	chronicle chronicle
}

// New returns a doctor for a live server, whose keys come from the source. The caller runs the monitor.
func New(topology *server.Topology, monitor *vitals.Monitor, source keyspace.Source) *Doctor {
	d := ForDump(footprint.FromInfo(topology.Nodes()[0].Last().Info), source)
	d.topology, d.monitor = topology, monitor
	return d
}

// ForDump returns a doctor that knows only the keys.
func ForDump(model *footprint.Model, source keyspace.Source) *Doctor {
	d := &Doctor{model: model, source: source, lists: map[string]lists{}, look: &closeLook{}}
	d.snapshot.Store(&Snapshot{})
	return d
}

// Survey returns a survey of the doctor's source, for the caller to run. The doctor judges by
// it, so that one scan and one tree serve both. The query must have no selector.
func (d *Doctor) Survey(options survey.Options) *survey.Survey {
	pass := newCensus(d.source, options)
	d.censuses.begin(pass)
	return pass.survey
}

// SetCleaned says which jobs have lately cleaned this server.
func (d *Doctor) SetCleaned(cleaned []Cleaned) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cleaned = slices.Clone(cleaned)
}

// Snapshot returns the latest findings. It does no I/O, and is never nil.
func (d *Doctor) Snapshot() *Snapshot { return d.snapshot.Load() }

// gather puts together what is known now. It does no I/O.
func (d *Doctor) gather(window time.Duration) (*evidence, gaps) {
	var g gaps
	if newest := d.censuses.update(); newest != nil {
		g.noKeys = newest.Err
	}
	latest, unseen, full, earliest := d.censuses.view()
	d.mu.Lock()
	defer d.mu.Unlock()
	e := &evidence{cleaned: d.cleaned, model: d.model, standing: d.Snapshot().Findings}
	if d.topology != nil {
		snapshot := d.monitor.Snapshot()
		for _, status := range snapshot.Nodes {
			e.nodes = append(e.nodes, newNode(status, d.lists[status.Addr], window))
		}
		e.shell.target, g.missingNodes = d.topology.Target, snapshot.Missing
		for _, n := range d.topology.Nodes() {
			g.noLengths = cmp.Or(g.noLengths, n.WhyNoLengths())
			g.noScores = g.noScores || n.Refuses("zrange") || n.Refuses("zcount")
			g.touches = g.touches || !n.Can.NoTouch
		}
	}
	// The start of a dump is no fair sample of it.
	if latest == nil || d.topology == nil && !latest.Done {
		return e, g
	}
	look := d.look
	if d.topology == nil {
		look = lookAtDump(latest, d.model)
	}
	e.keys = &keys{
		Summary: latest.Summary, began: latest.Started, locks: latest.locks, closeLook: look, queues: d.queues,
		large: look.current(latest.large), unseen: look.current(unseen),
	}
	slices.SortStableFunc(e.keys.large, largestFirst(func(r keyspace.Record) int64 { return r.Bytes }))
	if full != nil {
		e.keys.fullAt = full.Started
	}
	if earliest != nil && earliest.Summary != latest.Summary {
		e.keys.earlier = earliest.Summary
	}
	return e, g
}

// judge applies the rules to what is known now, and publishes the result.
func (d *Doctor) judge(window time.Duration) *Snapshot {
	e, g := d.gather(window)
	s := &Snapshot{At: time.Now(), Findings: diagnose(e), Basis: basis(e, g)}
	s.Unchecked = unchecked(e, g, s.Findings)
	if len(e.nodes) == 0 {
		s.ClientsMissing, s.SlowLogMissing = "a dump has no clients", "a dump has no slow log"
	}
	for _, n := range e.nodes {
		s.Clients, s.Hosts, s.SlowLog = append(s.Clients, n.clients...), append(s.Hosts, n.hosts...), append(s.SlowLog, n.slowLog...)
		s.ClientsMissing, s.SlowLogMissing = cmp.Or(s.ClientsMissing, n.clientsMissing), cmp.Or(s.SlowLogMissing, n.slowLogMissing)
		for _, replica := range n.Sample.Replication.Replicas {
			s.Replicas = append(s.Replicas, Replica{keyspace.Spell(n.Addr), replica})
		}
	}
	slices.SortFunc(s.Clients, largestClientFirst)
	slices.SortStableFunc(s.SlowLog, func(a, b SlowCommand) int { return b.At.Compare(a.At) })
	s.Clients, s.Hosts = first(s.Clients, rowsKept), first(mergeHosts(s.Hosts), rowsKept)

	d.mu.Lock()
	defer d.mu.Unlock()
	s.History = d.chronicle.record(s.Findings, s.At)
	d.snapshot.Store(s)
	return s
}
