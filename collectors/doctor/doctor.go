package doctor

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// DefaultWindow is the time over which rates are judged.
const DefaultWindow = 5 * time.Second

// Doctor examines a live server or a dump. It is safe for concurrent use.
type Doctor struct {
	// prober and monitor are nil for a dump.
	prober   *prober
	monitor  *vitals.Monitor
	model    *footprint.Model
	censuses censuses
	snapshot atomic.Pointer[Snapshot]

	mu        sync.Mutex
	source    keyspace.Source
	cleaned   []Cleaned
	lists     map[string]lists
	look      *closeLook
	queues    []queue
	chronicle chronicle
}

// New returns a doctor for a live server. The caller runs the monitor.
func New(topology *server.Topology, monitor *vitals.Monitor) *Doctor {
	d := ForDump(footprint.FromInfo(topology.Nodes()[0].Last().Info))
	d.prober, d.monitor, d.source = &prober{topology: topology}, monitor, scan.New(topology, server.NewThrottle(0))
	return d
}

// ForDump returns a doctor that knows only what it is shown through [Doctor.Observe].
func ForDump(model *footprint.Model) *Doctor {
	d := &Doctor{model: model, lists: map[string]lists{}, look: &closeLook{}}
	d.snapshot.Store(&Snapshot{})
	return d
}

// Observe returns the source with the doctor looking on, so that one scan serves both. The
// doctor takes its own samples from it too, so that they obey its cap and its pause.
func (d *Doctor) Observe(source keyspace.Source) keyspace.Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.source = source
	return observed{source, &d.censuses}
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
		g.noKeys = newest.failure
	}
	latest, unseen, full, earliest := d.censuses.view()
	d.mu.Lock()
	defer d.mu.Unlock()
	e := &evidence{cleaned: d.cleaned, model: d.model, standing: d.Snapshot().Findings}
	if d.prober != nil {
		snapshot, topology := d.monitor.Snapshot(), d.prober.topology
		for _, status := range snapshot.Nodes {
			e.nodes = append(e.nodes, newNode(status, d.lists[status.Addr], window))
		}
		e.shell.target, g.missingNodes = topology.Target, snapshot.Missing
		g.noLengths = slices.ContainsFunc(topology.Nodes(), func(n *server.Node) bool { return !n.MayAskLengths() })
		g.noScores = d.prober.isDenied("zrange") || d.prober.isDenied("zcount")
	}
	// The start of a dump is no fair sample of it.
	if latest == nil || d.prober == nil && !latest.done {
		return e, g
	}
	look := d.look
	if d.prober == nil {
		look = lookAtDump(latest, d.model)
	}
	e.keys = &keys{
		Summary: latest.Summary, began: latest.began, locks: latest.locks, closeLook: look, queues: d.queues,
		large: look.current(latest.large), unseen: look.current(unseen),
	}
	slices.SortStableFunc(e.keys.large, largestFirst(func(r keyspace.Record) int64 { return r.Bytes }))
	if full != nil {
		e.keys.fullAt = full.began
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
