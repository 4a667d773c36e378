package vitals

import (
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Point is the gauges at one moment. Where the server did not answer, only At is set.
type Point struct {
	At time.Time
	// Used is what counts toward Limit, and Data is the part that keys hold.
	Used, Limit, Data, Wasted Figure
	// Keys counts every key, and Expires those with a TTL.
	Keys, Expires                  int64
	Fragmentation, HitRate         keyspace.Maybe[float64]
	Commands                       Rate
	Evictions, Expiries, OOMErrors Rate
	// Uncorrected marks a hit rate that may include rdtop's own lookups.
	Uncorrected bool
}

func pointOf(at time.Time, s *Sample, rates Rates) Point {
	m := s.Memory
	keys, expires := s.Keys()
	return Point{
		At: at, Used: Figure{Value: m.Counted(), Known: m.Used.Known}, Data: Figure{Value: m.Data(), Known: m.Used.Known},
		Keys: keys, Expires: expires, Limit: m.Limit(), Wasted: m.Wasted, Fragmentation: m.Fragmentation(),
		HitRate: rates.HitRate(), Uncorrected: rates.Uncorrected, Commands: rates.Commands,
		Evictions: rates.Evictions, Expiries: rates.Expiries, OOMErrors: rates.OOMErrors,
	}
}

// appendBounded keeps the last items. It never overwrites one, so snapshots can share the slice.
func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(0, len(items)+1-limit):], item)
}
