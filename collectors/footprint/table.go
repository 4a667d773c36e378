package footprint

import "math"

const (
	entrySize     = 24
	bareEntrySize = 16
	bucketSize    = 64
	// bucketSlots is how many entries a bucket holds. One slot goes to the link when it overflows.
	bucketSlots = 7
)

// table is a hash table of n entries that is not being resized, without what they point to.
// A bare table stores no values, and needs no entry for the first item in each slot.
func (m *Model) table(n int64, bare bool) Cost {
	if m.buckets {
		return m.nominal(80).Plus(m.measured(bucketSize).Times(bucketCount(n)))
	}
	header := m.nominal(56)
	if m.ziplists {
		header = m.nominal(96)
	}
	slots := powerOfTwo(max(n, 4))
	entries := m.nominal(entrySize).Times(n)
	if bare {
		occupied := -float64(slots) * math.Expm1(-float64(n)/float64(slots))
		entries.Used = bareEntrySize * (n - int64(occupied))
	}
	return header.Plus(m.measured(slots * pointerSize)).Plus(entries)
}

// bucketCount is the expected number of buckets for n entries, those that overflow included.
// The entries that fall in one bucket follow a Poisson distribution.
func bucketCount(n int64) int64 {
	buckets := powerOfTwo((n + bucketSlots - 1) / bucketSlots)
	if buckets == 1 {
		return 1
	}
	mean := float64(n) / float64(buckets)
	chance, overflow := math.Exp(-mean), 0.0
	for entries := 1; entries <= 4*bucketSlots; entries++ {
		chance *= mean / float64(entries)
		overflow += chance * float64(max(entries-2, 0)/(bucketSlots-1))
	}
	return buckets + int64(math.Round(overflow*float64(buckets)))
}
