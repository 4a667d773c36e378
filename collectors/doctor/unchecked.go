package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// gaps is what the server would not tell, besides what its lists say.
type gaps struct {
	// noKeys is why no keys could be read.
	noKeys error
	// noLengths is why lengths are not read, if they are not.
	noLengths string
	// noScores is set where queues cannot be read, and touches where that resets their idle times.
	noScores, touches bool
	missingNodes      []string
}

// unchecked lists each rule that found nothing, but lacked the evidence to be sure.
func unchecked(e *evidence, g gaps, findings []Finding) []Unchecked {
	var open []Unchecked
	for _, r := range rules {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == r.name }) {
			continue
		}
		var why string
		switch {
		case len(e.nodes) == 0 && (r.perNode != nil || r.name == QueueBacklog || r.name == Regrowth):
			why = "it needs a live server"
		case r.whole != nil || r.name == EvictableLocks && slices.ContainsFunc(e.nodes, (*node).evicting):
			why = openForKeys(e, g, r.name)
		}
		for _, n := range e.nodes {
			why = cmp.Or(why, openForNode(e, n, r.name))
		}
		if why == "" && r.perNode != nil && len(g.missingNodes) > 0 {
			why = "not reached: " + keyspace.Spell(strings.Join(g.missingNodes, ", "))
		}
		if why != "" {
			open = append(open, Unchecked{r.name, why})
		}
	}
	return open
}

func openForKeys(e *evidence, g gaps, name Rule) string {
	k := e.keys
	switch {
	case k == nil && g.noKeys != nil:
		return "the keys could not be read: " + keyspace.ParseName(g.noKeys.Error()).String()
	case k == nil:
		return "no keys have been read yet"
	case k.fullAt.IsZero() && slices.Contains([]Rule{BigKey, StuckLock, EvictableLocks, QueueBacklog}, name):
		if len(e.nodes) == 0 {
			return "only part of the dump could be read"
		}
		return "a sample cannot rule out a rare key; a full scan (--full) can"
	}
	switch name {
	case BigKey:
		if slices.ContainsFunc(k.large, func(r keyspace.Record) bool { return r.Type != keyspace.String && !r.Elements.Known }) {
			return g.noLengths
		}
	case QueueBacklog:
		if g.noScores {
			return "ZRANGE or ZCOUNT is denied"
		}
		if slices.ContainsFunc(k.queues, func(q queue) bool { return len(q.depths) < 2 }) {
			return "a delay queue has been measured only once"
		}
	case Encoding, SmallStrings:
		return openForSpecimens(k, g, name)
	}
	return ""
}

func openForSpecimens(k *keys, g gaps, name Rule) string {
	for _, row := range mainGroups(k.Summary) {
		for _, s := range k.specimens[row.Path] {
			switch {
			case s.Encoding == "":
				return "OBJECT ENCODING is denied"
			case name == SmallStrings || s.measured || !mayRepack(s.Record):
			case g.noLengths != "":
				return g.noLengths
			default:
				return "the elements of " + nameOf(row) + " could not be read"
			}
		}
	}
	return ""
}

func openForNode(e *evidence, n *node, name Rule) string {
	if n.rates.Window == 0 && slices.Contains([]Rule{WritesRefused, CacheTooSmall, Connections}, name) {
		return "there are no rates yet, after a start or a RESETSTAT"
	}
	s, m := n.Sample, n.Sample.Memory
	var why string
	lacks := func(known bool, what string) {
		if !known && why == "" {
			why = "INFO does not tell " + what
		}
	}
	switch name {
	case ClientBuffers:
		why = n.clientsMissing
	case ScriptCache:
		lacks(m.Scripts.Known, "the memory of scripts")
	case NoTTLClog:
		lacks(s.Policy != "", "the eviction policy")
		if mayBeClogged(n) && (e.keys == nil || e.keys.fullAt.IsZero()) {
			why = "a few giant keys without a TTL could hide from a sample; a full scan (--full) finds them"
		}
	case WritesRefused:
		lacks(n.rates.OOMErrors.Known, "OOM errors")
	case Connections:
		lacks(s.MaxClients.Known, "maxclients")
	case CacheTooSmall:
		lacks(n.rates.Evictions.Known && n.rates.Hits.Known, "evictions and hits")
		if n.evicting() && n.rates.Uncorrected {
			why = "rdtop's own lookups could not be told from the application's"
		}
	case Fragmentation, Purgeable:
		lacks(m.Wasted.Known && m.Purgeable.Known, "the allocator's figures")
	case Swapping:
		lacks(m.Resident.Known, "resident memory")
	case NoLimit, ForkRisk:
		lacks(m.Host.Value > 0 || name == NoLimit && m.Limited(), "the host's memory")
	case WillFill:
		lacks(m.Pressure().Known, "the memory limit")
		if len(n.trend()) < trendPoints {
			why = fmt.Sprintf("a trend needs a window of %d s", trendPoints)
		}
	}
	return why
}

// basis says what the findings rest on.
func basis(e *evidence, g gaps) []string {
	var lines []string
	for i, n := range e.nodes {
		if i == 0 && n.rates.Window > 0 {
			lines = append(lines, "Rates cover "+units.Duration(n.rates.Window)+", without rdtop's own commands.")
		}
		if n.Stale {
			lines = append(lines, fmt.Sprintf("The figures of %s are %s old: %s.", keyspace.Spell(n.Addr), units.Duration(n.Age()), n.State.Explain()))
		}
	}
	k := e.keys
	if k == nil {
		return lines
	}
	switch seen := counted(k.Progress.Examined, "key"); {
	case k.Progress.Complete:
		lines = append(lines, "Every key was read: "+seen+".")
	case k.fullAt.IsZero():
		lines = append(lines, fmt.Sprintf("Figures about keys are estimates from a sample: %s of about %s.", seen, units.Count(k.Keys)))
	default:
		lines = append(lines, fmt.Sprintf("Figures about keys are estimates from a sample of %s. Rare keys are known from the full scan at %s.", seen, k.fullAt.Format(time.TimeOnly)))
	}
	if g.touches && len(k.queues) > 0 {
		lines = append(lines, fmt.Sprintf("Reading %s reset the idle time: this server has no CLIENT NO-TOUCH.", counted(int64(len(k.queues)), "delay queue")))
	}
	return append(lines, k.Progress.Notes...)
}
