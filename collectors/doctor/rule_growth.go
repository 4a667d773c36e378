package doctor

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	fillHorizon = 6 * time.Hour
	// A trend needs this many points, and this much growth to stand out from buffers.
	trendPoints = 5
	leastGrowth = 128 << 10
	// leastRegrowth is the number of keys that shows a writer at work, and not a straggler.
	leastRegrowth = 20
	watchedFor    = 3 * 24 * time.Hour
)

// trend returns the history since the last gap or restart.
func (n *node) trend() []vitals.Point {
	from := len(n.History)
	for from > 0 && n.History[from-1].Data.Known && n.History[from-1].Commands.Known {
		from--
	}
	return n.History[from:]
}

// steadyGrowth returns the latest stretch in each quarter of which the data grew by a fair
// part of the whole, so that one bulk load is no trend. It is nil if there is none.
func steadyGrowth(points []vitals.Point) []vitals.Point {
	const quarters = 4
	for ; len(points) >= trendPoints; points = points[len(points)/3:] {
		last := len(points) - 1
		growth := points[last].Data.Value - points[0].Data.Value
		steady := growth >= leastGrowth
		for q := range quarters {
			steady = steady && points[(q+1)*last/quarters].Data.Value-points[q*last/quarters].Data.Value >= growth/(4*quarters)
		}
		if steady {
			return points
		}
	}
	return nil
}

func willFill(e *evidence, n *node) *Finding {
	m, points := n.Sample.Memory, steadyGrowth(n.trend())
	room := m.Limit().Value - m.Counted()
	if points == nil || room <= 0 || n.evicting() {
		return nil
	}
	from, to := points[0], points[len(points)-1]
	span, growth := to.At.Sub(from.At), to.Data.Value-from.Data.Value
	seconds := share(room, growth) * span.Seconds()
	if seconds > fillHorizon.Seconds() {
		return nil
	}
	left := time.Duration(seconds * float64(time.Second))
	if boundedByTTLs(n, from, to, left) {
		return nil
	}
	limit := "the host's memory"
	if m.Limited() {
		limit = "maxmemory"
	}
	f := &Finding{
		// Filling up is what a cache that may evict any key is for.
		Severity: Note.raisedIf(!m.Limited() || !strings.HasPrefix(n.Sample.Policy, "allkeys-")),
		Summary:  fmt.Sprintf("At the present rate, memory reaches %s in about %s.", limit, units.Duration(left)),
		Remedy:   "Find the writer of the keys that grow, and give them a TTL or a cap on their length. Or make room before then.",
		Selector: &keyspace.Selector{},
	}
	f.note("the data grew by %s in %s, and %s is left", units.Bytes(growth), units.Duration(span), units.Bytes(room))
	f.note("keys went from %s to %s, and those without a TTL from %s to %s",
		units.Count(from.Keys), units.Count(to.Keys), units.Count(from.Keys-from.Expires), units.Count(to.Keys-to.Expires))
	if row, found := growingGroup(e.keys); found {
		f.Summary += " " + nameOf(row) + " grows most."
		f.Selector = row.Selector()
	} else if e.keys != nil && e.keys.Estimated() {
		f.note("the sample does not show which group grows; a full scan (--full) can")
	}
	return f
}

// boundedByTTLs reports whether the growth is in keys that will expire, or be evicted, in time.
func boundedByTTLs(n *node, from, to vitals.Point, left time.Duration) bool {
	added, expiring := to.Keys-from.Keys, to.Expires-from.Expires
	if to.Expires < to.Keys && (added <= 0 || expiring < added/2 || expiring <= 0) {
		return false
	}
	evicts := n.Sample.Memory.Limited() && n.Sample.Policy != "noeviction"
	return evicts || !slices.ContainsFunc(n.Sample.Databases, func(db vitals.Database) bool { return db.AverageTTL.Value > left })
}

// growingGroup returns the group that has grown most since the first scan, unless its growth
// could be the noise of sampling.
func growingGroup(k *keys) (keyspace.Row, bool) {
	const sampleNoise = 0.05
	if k == nil || k.earlier == nil {
		return keyspace.Row{}, false
	}
	totals := func(s *keyspace.Summary) (all []keyspace.Total) {
		for _, row := range s.Groups {
			all = append(all, row.Total())
		}
		return all
	}
	for _, change := range first(keyspace.Compare(totals(k.earlier), totals(k.Summary)), listed) {
		grown, exact := change.Delta().Bytes, !k.Estimated() && !k.earlier.Estimated()
		at := slices.IndexFunc(k.Groups, func(row keyspace.Row) bool { return row.Path == change.Path })
		if at >= 0 && grown > 0 && (exact || share(grown, change.New.Bytes) > sampleNoise) {
			return k.Groups[at], true
		}
	}
	return keyspace.Row{}, false
}

func regrowth(e *evidence) *Finding {
	lasting := sync.OnceValue(func() []keyspace.Row { return e.keys.Narrow(keyspace.Filter{NoTTL: true}).Groups })
	for _, job := range e.cleaned {
		if job.At.After(e.keys.began) || e.keys.began.Sub(job.At) > watchedFor {
			continue
		}
		for _, row := range lasting() {
			if row.Keys < leastRegrowth || job.DB.Known && job.DB.Value != row.DB {
				continue
			}
			// A job that took only some of a group's keys is no reason to expect it empty.
			if members := row.Members(); len(members) == 0 || slices.ContainsFunc(members, func(r keyspace.Record) bool { return !job.Selector.Match(&r) }) {
				continue
			}
			f := &Finding{
				Severity: Warning,
				Summary:  fmt.Sprintf("%s was cleaned, and is filling again with keys without a TTL.", nameOf(row)),
				Remedy: "Find its writer: old code that still runs, a loader, or a binlog syncer such as canal. " +
					"The clients by host and name show who is connected.",
				Selector: row.Selector(),
			}
			f.note("%s, %s, within %s of the clean-up", counted(row.Keys, "key"), e.keys.size(row.Bytes), units.Duration(e.keys.began.Sub(job.At)))
			return f
		}
	}
	return nil
}
