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

// bucketCount is the expected number of buckets for n entries. A table that grows one entry
// at a time fills up before it doubles; one that is loaded or filled at once stops at 32/35.
// Which it was cannot be known, so this lies between the two.
func bucketCount(n int64) int64 {
	grown, loaded := powerOfTwo((n+bucketSlots-1)/bucketSlots), powerOfTwo((n*5+31)/32)
	return (withOverflow(grown, n) + withOverflow(loaded, n)) / 2
}

// withOverflow adds the buckets that are chained to full ones. The number of entries that
// fall in one bucket follows a Poisson distribution.
func withOverflow(buckets, n int64) int64 {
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
