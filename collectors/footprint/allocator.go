package footprint

import "math/bits"

const (
	pointerSize = 8
	objectSize  = 16
	expirySize  = 8
)

// sizeClass returns what jemalloc hands out when asked for size bytes: small sizes go up in
// steps of 8 or 16, and the rest in four steps to each doubling.
func (m *Model) sizeClass(size int64) int64 {
	step := int64(8)
	switch {
	case size > 64:
		step = 1 << (bits.Len64(uint64(size-1)) - 3)
	case m.coarse && size > 8:
		step = 16
	}
	return (size + step - 1) &^ (step - 1)
}

// measured is an allocation that MEMORY USAGE counts at its size class.
func (m *Model) measured(size int64) Cost {
	class := m.sizeClass(size)
	return Cost{class, class}
}

// nominal is an allocation that MEMORY USAGE counts at the size that was asked for.
func (m *Model) nominal(size int64) Cost { return Cost{size, m.sizeClass(size)} }

// hidden is an allocation that MEMORY USAGE leaves out.
func (m *Model) hidden(size int64) Cost { return Cost{Used: m.sizeClass(size)} }

// block is a listpack, ziplist or intset.
func (m *Model) block(size int64) Cost {
	if m.ziplists || m.tracksSizes {
		return m.nominal(size)
	}
	return m.measured(size)
}

// text is a string with an allocation of its own.
func (m *Model) text(length int64) Cost {
	if m.tracksSizes && length > 0 && length < shortText {
		return m.nominal(textSize(length))
	}
	return m.measured(textSize(length))
}

// shortText is the length from which a string's header records its capacity.
const shortText = 32

// textSize is a string with its header and its closing zero.
func textSize(length int64) int64 {
	if length > 0 && length < shortText {
		return 1 + length + 1
	}
	return fullTextSize(length)
}

// fullTextSize is textSize where the one-byte header is not allowed.
func fullTextSize(length int64) int64 {
	switch {
	case length < 1<<8:
		return 3 + length + 1
	case length < 1<<16:
		return 5 + length + 1
	default:
		return 9 + length + 1
	}
}

func powerOfTwo(atLeast int64) int64 { return 1 << bits.Len64(uint64(max(atLeast, 1)-1)) }
