package vitals

import (
	"cmp"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Status is the vitals of one node, or of all together. Its slices must not be changed.
type Status struct {
	// Addr is the node's address, or the target's name for the total.
	Addr string
	// State is empty ([server.Healthy]) while all is well.
	State server.State
	// Problem is the error behind the state, spelt, if there is one.
	Problem string
	// Stale is set while the server does not answer. Sample and Rates are then the last
	// ones, and Age says how old.
	Stale bool
	// Sample is never nil.
	Sample *Sample
	// Rates covers the last interval.
	Rates Rates
	// History has a point a second, oldest first: an hour for the total, ten minutes for a node.
	History []Point
	// Recent is a node's samples of the last minute, oldest first, none from before a restart or
	// a RESETSTAT. It ends with Sample, and is empty for the total.
	Recent []*Sample
}

// Age returns how old the figures are.
func (s *Status) Age() time.Duration { return time.Since(s.Sample.At) }

// Snapshot is the vitals at one moment. It does not change.
type Snapshot struct {
	// Total sums the nodes. Its state is that of the first node in trouble.
	Total Status
	// Nodes has those in trouble first, then the fullest.
	Nodes []Status
	// Missing lists, in order, the cluster's primaries that were never reached. Total leaves them out.
	Missing []string
}

func fullestFirst(a, b Status) int {
	rank := func(s Status) int {
		if s.State == server.Healthy {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)),
		cmp.Compare(b.Sample.Memory.Pressure().Value, a.Sample.Memory.Pressure().Value),
		cmp.Compare(b.Sample.Memory.Used.Value, a.Sample.Memory.Used.Value), cmp.Compare(a.Addr, b.Addr))
}

// totalOf sums nodes that are in order. A node that does not answer counts with its last
// sizes, but adds nothing to the rates.
func totalOf(nodes []Status) Status {
	first := nodes[0]
	total := Status{State: first.State, Problem: first.Problem, Stale: first.Stale, Sample: first.Sample, Rates: first.Rates}
	if len(nodes) == 1 {
		return total
	}
	sum := *first.Sample
	sum.Replication.Replicas = slices.Clone(sum.Replication.Replicas)
	sum.Databases = slices.Clone(sum.Databases)
	for _, node := range nodes[1:] {
		sum.add(node.Sample)
		switch {
		case node.Stale:
		case total.Stale || total.Rates.Window == 0:
			total.Stale, total.Rates = false, node.Rates
		case node.Rates.Window > 0:
			total.Rates.add(node.Rates)
		}
	}
	total.Sample = &sum
	return total
}

func plus[T int64 | float64](a *keyspace.Maybe[T], b keyspace.Maybe[T]) {
	if a.Known && b.Known {
		a.Value += b.Value
	} else {
		*a = keyspace.Maybe[T]{}
	}
}

func (r *Rates) add(other Rates) {
	plus(&r.Commands, other.Commands)
	plus(&r.Hits, other.Hits)
	plus(&r.Misses, other.Misses)
	plus(&r.Evictions, other.Evictions)
	plus(&r.Expiries, other.Expiries)
	plus(&r.OOMErrors, other.OOMErrors)
	plus(&r.MisconfErrors, other.MisconfErrors)
	plus(&r.Rejections, other.Rejections)
	r.Uncorrected = r.Uncorrected || other.Uncorrected
}

func (s *Sample) add(other *Sample) {
	if other.At.After(s.At) {
		s.At = other.At
	}
	if s.Policy != other.Policy {
		s.Policy = "mixed"
	}
	s.Memory.add(other.Memory)
	plus(&s.Clients, other.Clients)
	plus(&s.MaxClients, other.MaxClients)
	plus(&s.CachedScripts, other.CachedScripts)
	s.Replication.Replicas = append(s.Replication.Replicas, other.Replication.Replicas...)
	for _, db := range other.Databases {
		at, found := slices.BinarySearchFunc(s.Databases, db.Number, func(d Database, n int) int { return cmp.Compare(d.Number, n) })
		if found {
			s.Databases[at].add(db)
		} else {
			s.Databases = slices.Insert(s.Databases, at, db)
		}
	}
}

func (m *Memory) add(other Memory) {
	// One node without a limit leaves the whole without one.
	if m.Limited() != other.Limited() {
		m.Max.Value, other.Max.Value = 0, 0
	}
	plus(&m.Max, other.Max)
	plus(&m.Used, other.Used)
	plus(&m.Resident, other.Resident)
	plus(&m.Host, other.Host)
	plus(&m.Startup, other.Startup)
	plus(&m.Clients, other.Clients)
	plus(&m.Scripts, other.Scripts)
	plus(&m.ScriptEngine, other.ScriptEngine)
	plus(&m.Replication, other.Replication)
	plus(&m.Allocated, other.Allocated)
	plus(&m.Wasted, other.Wasted)
	plus(&m.Purgeable, other.Purgeable)
	m.Exempt += other.Exempt
	m.LazyFreePending += other.LazyFreePending
	m.Defragging = m.Defragging || other.Defragging
}

func (d *Database) add(other Database) {
	switch {
	case !d.AverageTTL.Known:
		d.AverageTTL = other.AverageTTL
	case other.AverageTTL.Known:
		weight := float64(other.Expires) / float64(d.Expires+other.Expires)
		d.AverageTTL.Value += time.Duration(weight * float64(other.AverageTTL.Value-d.AverageTTL.Value))
	}
	d.Keys += other.Keys
	d.Expires += other.Expires
}
