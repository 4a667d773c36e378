package doctor

import (
	"fmt"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	nearlyFull  = 0.9
	atTheLimit  = 0.99
	cloggedFrom = 0.5
	// A clog that stands passes only well below where it began, since a slow clean-up hovers there.
	stillFull, stillClogged = 0.7, 0.4
	poorHitRate             = 0.8
	// A hit rate means little below this many lookups a second.
	leastTraffic = 50
	// A cache whose hit rate climbs this much within the window is still warming up.
	warmingUp = 0.1
)

// pinned returns the share of a node's memory that its keys without a TTL hold, counting their
// places in the key table, which MEMORY USAGE leaves out.
// If INFO shows that many have gone since they were counted, it goes by the part that is left.
func pinned(e *evidence, n *node, sum keyspace.Tally) float64 {
	bytes := sum.Bytes + sum.Keys*e.model.IndexShare(keyWithoutTTL)
	keys, expires := n.Sample.Keys()
	if left := share(keys-expires, sum.Keys); left < 1-muchChange {
		bytes = int64(left * float64(bytes))
	}
	return share(min(bytes, n.Sample.Memory.Data()), n.Sample.Memory.Counted())
}

func mayBeClogged(n *node) bool { return n.volatile() && (n.filledTo(nearlyFull) || n.evicting()) }

func noTTLClog(e *evidence, n *node) *Finding {
	stands := slices.ContainsFunc(e.standing, func(f Finding) bool { return f.Rule == NoTTLClog && (f.Node == "" || f.Node == n.Addr) }) &&
		n.volatile() && n.filledTo(stillFull)
	if e.keys == nil || !mayBeClogged(n) && !stands {
		return nil
	}
	rows, sum := e.keys.withoutTTL(n)
	held := pinned(e, n, sum)
	if held < stillClogged || held < cloggedFrom && !stands {
		return nil
	}
	top, which := rows[0], "Most are"
	if share(top.Bytes, sum.Bytes) < 0.5 || top.Keys == 1 {
		which = "The largest is"
	}
	f := &Finding{
		Severity: Warning.raisedIf(n.evicting() || n.rates.OOMErrors.Value > 0),
		Summary: fmt.Sprintf("Keys without a TTL hold %s of memory, and %s cannot evict them. %s %s.",
			units.Percent(held), n.Sample.Policy, which, nameOf(top)),
		Remedy:   "Move them to a persistent server, delete them or give them a TTL. Then fix the code that writes them without one.",
		Selector: top.Selector(),
	}
	for _, row := range first(rows, listed) {
		f.note("%s: %s in %s without a TTL", nameOf(row), e.keys.size(row.Bytes), counted(row.Keys, "key"))
	}
	f.notePressure(n)
	if name := keyspace.ParseName(top.String()); !keyspace.LooksLikeQueue(name) && !keyspace.LooksLikeLock(name) {
		f.Commands = slices.Concat(e.shell.job("move", top, "--no-ttl", "--to", "OTHER-HOST:6379"), e.shell.job("delete", top, "--no-ttl"))
	}
	return f
}

func writesRefused(e *evidence, n *node) *Finding {
	s := n.Sample
	_, expires := s.Keys()
	why := ""
	switch {
	case s.Policy == "noeviction":
		why = ", and noeviction frees nothing"
	case n.volatile() && expires == 0:
		why = ", and no key has a TTL for " + s.Policy + " to evict"
	}
	f := &Finding{Remedy: "Delete or move data that is not needed here. Raise maxmemory only if the host has room."}
	switch {
	case n.rates.OOMErrors.Value > 0:
		f.Severity, f.Summary = Critical, fmt.Sprintf("The server refuses writes, %s: it is at maxmemory%s.", perSecond(n.rates.OOMErrors), why)
	case why != "" && n.filledTo(atTheLimit) && !s.IsReplica: // a replica ignores maxmemory
		f.Severity, f.Summary = Warning.raisedIf(n.filledTo(1)), "The server has no room for more writes: it is at maxmemory"+why+"."
	default:
		return nil
	}
	f.notePressure(n)
	f.Selector = &keyspace.Selector{}
	f.suggestMoreMemory(e, n)
	return f
}

// suggestMoreMemory offers a limit that is a quarter higher, if the host could still fork then.
func (f *Finding) suggestMoreMemory(e *evidence, n *node) {
	m := n.Sample.Memory
	if !m.Limited() || m.Host.Value == 0 {
		return
	}
	f.note("the host has %s in all", units.Bytes(m.Host.Value))
	if raised := max(m.Max.Value, m.Counted()) * 5 / 4; share(raised, m.Host.Value) <= safeHostShare {
		f.Commands = e.shell.configSet(n.Addr, Setting{"maxmemory", megabytes(raised)})
	}
}

func megabytes(bytes int64) string { return fmt.Sprint(bytes>>20+1, "mb") }

func cacheTooSmall(e *evidence, n *node) *Finding {
	hits := n.rates.HitRate()
	if !n.evicting() || !hits.Known || hits.Value >= poorHitRate || n.rates.Uncorrected ||
		n.rates.Hits.Value+n.rates.Misses.Value < leastTraffic || n.rates.Window < vitals.Interval/2 {
		return nil
	}
	middle := n.window[len(n.window)/2]
	early, late := vitals.Between(n.window[0], middle).HitRate(), vitals.Between(middle, n.Sample).HitRate()
	if early.Known && late.Value > early.Value+warmingUp || !n.filledTo(nearlyFull) {
		return nil
	}
	if clientBuffers(e, n) != nil || scriptCache(e, n) != nil || n.volatile() && (e.keys == nil || noTTLClog(e, n) != nil) {
		return nil
	}
	f := &Finding{
		Severity: Warning,
		Summary:  fmt.Sprintf("The cache is too small for what is read: it evicts %s, and the hit rate is %s.", perSecond(n.rates.Evictions), units.Percent(hits.Value)),
		Remedy:   "Give it more memory or store smaller values. If a few keys get most reads, an LFU policy keeps them better than LRU.",
		Selector: &keyspace.Selector{},
	}
	f.notePressure(n)
	f.suggestMoreMemory(e, n)
	return f
}

// size writes bytes that a scan found, marked if they are an estimate.
func (k *keys) size(bytes int64) string {
	if k.Estimated() || k.Progress.Modelled {
		return "about " + units.Bytes(bytes)
	}
	return units.Bytes(bytes)
}
