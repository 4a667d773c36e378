package value

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math"
	"strconv"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Fingerprint sums up a value. It is equal for equal contents, however they were chunked or
// ordered by a hash table, and on any server. So it leaves out instants, field TTLs and a
// stream's counters. The zero Fingerprint is ready for use.
type Fingerprint struct {
	of keyspace.Type
	// ordered digests what has an order, and unordered is the sum of the digests of the rest.
	ordered   hash.Hash
	unordered [sha256.Size / 8]uint64
	scratch   []byte
}

// Add takes in the value's next chunk.
func (f *Fingerprint) Add(chunk Chunk) {
	if f.ordered == nil {
		f.ordered = sha256.New()
	}
	for _, part := range chunk.Parts {
		f.of = part.Kind.Type()
		f.addPart(part.Kind, part.Items)
	}
}

func (f *Fingerprint) addPart(kind Kind, items []string) {
	switch kind {
	case StringBytes:
		f.scratch = append(f.scratch[:0], items[1]...)
		f.ordered.Write(f.scratch)
	case ListItems:
		for _, item := range items {
			f.ordered.Write(f.element(kind, item))
		}
	case SetMembers:
		for _, member := range items {
			f.addUnordered(f.element(kind, member))
		}
	case ScoredMembers:
		for i := 0; i < len(items); i += 2 {
			score, _ := strconv.ParseFloat(items[i+1], 64)
			if score == 0 {
				score = 0 // Some encodings lose the sign of -0.
			}
			f.addUnordered(binary.BigEndian.AppendUint64(f.element(kind, items[i]), math.Float64bits(score)))
		}
	case HashFields, ExpiringFields:
		for i, width := 0, len(layouts[kind].row); i < len(items); i += width {
			f.addUnordered(f.element(HashFields, items[i], items[i+1]))
		}
	case StreamEntry:
		f.ordered.Write(f.element(kind, items...))
	case StreamGroup:
		f.addUnordered(f.element(kind, items[:2]...))
	case StreamConsumer:
		// The consumer without a name holds released entries where a server cannot release them.
		if items[1] != "" {
			f.addUnordered(f.element(kind, items...))
		}
	case StreamPending:
		f.addUnordered(f.element(kind, items[0], items[1], items[2], items[4]))
	case StreamEnd:
		f.addUnordered(f.element(kind, items[0]))
	}
}

// element spells items without ambiguity. The result lasts until the next call.
func (f *Fingerprint) element(kind Kind, items ...string) []byte {
	f.scratch = binary.AppendUvarint(append(f.scratch[:0], byte(kind)), uint64(len(items)))
	for _, item := range items {
		f.scratch = appendItem(f.scratch, item)
	}
	return f.scratch
}

func (f *Fingerprint) addUnordered(element []byte) {
	digest := sha256.Sum256(element)
	for i := range f.unordered {
		f.unordered[i] += binary.BigEndian.Uint64(digest[8*i:])
	}
}

// Sum returns the fingerprint of the chunks added so far.
func (f *Fingerprint) Sum() [sha256.Size]byte {
	f.Add(Chunk{})
	state := f.ordered.Sum(appendItem(nil, string(f.of)))
	for _, word := range f.unordered {
		state = binary.BigEndian.AppendUint64(state, word)
	}
	return sha256.Sum256(state)
}
