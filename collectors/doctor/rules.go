package doctor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

// A rule looks at each node or, if its evidence is the keys alone, at the whole. It returns
// nil when all is well.
type rule struct {
	name    Rule
	perNode func(*evidence, *node) *Finding
	whole   func(*evidence) *Finding
}

// rules is in the order of blame: causes before their symptoms, clients and scripts before keys.
var rules = []rule{
	{name: ClientBuffers, perNode: clientBuffers},
	{name: ScriptCache, perNode: scriptCache},
	{name: NoTTLClog, perNode: noTTLClog},
	{name: Persistence, perNode: persistence},
	{name: WritesRefused, perNode: writesRefused},
	{name: Swapping, perNode: swapping},
	{name: QueueBacklog, whole: queueBacklog},
	{name: BigKey, whole: bigKey},
	{name: CacheTooSmall, perNode: cacheTooSmall},
	{name: Connections, perNode: connections},
	{name: Replication, perNode: replication},
	{name: Fragmentation, perNode: fragmentation},
	{name: Purgeable, perNode: purgeable},
	{name: Regrowth, whole: regrowth},
	{name: WillFill, perNode: willFill},
	{name: NoLimit, perNode: noLimit},
	{name: ForkRisk, perNode: forkRisk},
	{name: StuckLock, whole: stuckLock},
	{name: EvictableLocks, perNode: evictableLocks},
	{name: ExpiryStorm, whole: expiryStorm},
	{name: OddTTL, whole: oddTTL},
	{name: SmallStrings, whole: smallStrings},
	{name: Encoding, whole: encoding},
}

// diagnose applies every rule, and returns the findings with the worst first.
func diagnose(e *evidence) []Finding {
	var findings []Finding
	keep := func(r rule, f *Finding, addr string) {
		if f != nil {
			f.Rule, f.Node = r.name, addr
			findings = append(findings, *f)
		}
	}
	for _, r := range rules {
		switch {
		case r.whole != nil && e.keys != nil:
			keep(r, r.whole(e), "")
		case r.perNode != nil && len(e.nodes) == 1:
			keep(r, r.perNode(e, e.nodes[0]), "")
		case r.perNode != nil:
			for _, n := range e.nodes {
				keep(r, r.perNode(e, n), keyspace.Spell(n.Addr))
			}
		}
	}
	slices.SortStableFunc(findings, largestFirst(func(f Finding) Severity { return f.Severity }))
	return findings
}

// listed is how many groups, keys or clients a finding names.
const listed = 3

func first[T any](items []T, limit int) []T { return items[:min(limit, len(items))] }

func largestFirst[T any, N cmp.Ordered](size func(T) N) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(size(b), size(a)) }
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func percent(part, whole int64) string { return units.Percent(share(part, whole)) }

func perSecond(rate vitals.Rate) string {
	return units.Count(int64(math.Ceil(rate.Value))) + " a second"
}

// counted writes "1 key" or "2 keys".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return units.Count(n) + " " + noun
}

// raisedIf returns the severity one step worse if the condition holds.
func (s Severity) raisedIf(condition bool) Severity {
	if condition {
		return s + 1
	}
	return s
}

// note adds a line of evidence.
func (f *Finding) note(format string, args ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, args...))
}

// notePressure adds how full the node is, and what that costs the application.
func (f *Finding) notePressure(n *node) {
	if m := n.Sample.Memory; m.Limited() {
		f.note("%s of %s in use (%s), policy %s", units.Bytes(m.Counted()), units.Bytes(m.Max.Value), units.Percent(m.Pressure().Value), n.Sample.Policy)
	}
	if n.evicting() {
		f.note("evictions: %s", perSecond(n.rates.Evictions))
	}
	if n.rates.OOMErrors.Value > 0 {
		f.note("OOM errors: %s", perSecond(n.rates.OOMErrors))
	}
	if hits := n.rates.HitRate(); hits.Known && !n.rates.Uncorrected {
		f.note("hit rate: %s over %s", units.Percent(hits.Value), units.Duration(n.rates.Window))
	}
}

// nameOf spells a row briefly, with its database unless that is the first.
func nameOf(row keyspace.Row) string {
	const longest = 120
	name := ansi.Truncate(row.String(), longest, "...")
	if row.DB != 0 {
		name += fmt.Sprintf(" in db%d", row.DB)
	}
	return name
}

func nameOfKey(r keyspace.Record) string { return nameOf(keyspace.KeyRowOf(r)) }

func selectKeys(records ...keyspace.Record) *keyspace.Selector {
	names := keyspace.NewNameSet()
	for _, r := range records {
		names.Add(r.Name, keyspace.Some(r.DB))
	}
	return &keyspace.Selector{Names: names}
}
