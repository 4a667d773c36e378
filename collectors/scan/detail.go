package scan

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

const (
	// A key is large if it has largeBytes, or is among the largestKeys so far.
	largeBytes  = 8 << 10
	largestKeys = 1000
	// The sample is about sampleKeys keys, and never thinner than one in maxStride.
	sampleKeys = 10_000
	maxStride  = 100
	// firstKeys are all sampled, so that a narrow selection has a sample too.
	firstKeys = 1000

	// By default MEMORY USAGE judges a collection by 5 elements. A large one is asked again
	// with more, and one that may be among the topKeys with the most.
	resampleBytes = 2 << 10
	moreSamples   = 128
	topKeys       = 100
	// MostSamples is as many elements as MEMORY USAGE can look at in about a millisecond.
	MostSamples = 10_000
	// ExactBytes is the size up to which [Measure] has seen every element, since none takes under 8 bytes.
	ExactBytes = 8 * moreSamples
)

// detailer adds type, encoding, use and length to the records that deserve the cost.
type detailer struct {
	every, lean bool
	// touch asks for lengths whatever that costs the server.
	touch bool
	note  func(string)

	stride, seen atomic.Int64
	largest, top leaders

	trying sync.Mutex
	// permitted holds the outcome for each command that has been tried.
	permitted map[string]bool
}

func newDetailer(query keyspace.Query, note func(string)) *detailer {
	d := &detailer{every: query.EveryDetail, lean: query.Lean, note: note, largest: leaders{size: largestKeys}, top: leaders{size: topKeys}}
	// These two were tried on connecting, and are asked only of a node that has them.
	d.permitted = map[string]bool{"memory": true, "object": true}
	d.stride.Store(1)
	return d
}

// expect sets how thin the sample is, for a keyspace of that many keys.
func (d *detailer) expect(keys int64) { d.stride.Store(min(1+keys/(sampleKeys+1), maxStride)) }

func (d *detailer) add(ctx context.Context, site server.Site, records []keyspace.Record) error {
	node := site.Node
	chosen := d.choose(records, d.every || !node.Can.Memory)
	if len(chosen) == 0 {
		return nil
	}
	q := &questions{ctx: ctx, site: site, detailer: d}
	usage, lengths := usageFigureOf(node), d.asksLengths(node)
	for _, r := range chosen {
		name := string(r.Name)
		if r.Type == "" {
			q.text(func(kind string) { r.Type = typeOf(kind) }, "type", name)
		}
		if node.Can.Object {
			q.text(func(encoding string) { r.Encoding = encoding }, "object", "encoding", name)
		}
		if usage != "" && !r.Idle.Known && !r.Frequency.Known {
			q.number(1, func(reply int64) { usage.store(r, reply) }, "object", string(usage), name)
		}
	}
	q.flush()

	for _, r := range chosen {
		if command, core := value.LengthCommand(r.Type); core && lengths {
			q.number(1, func(length int64) { r.Elements = keyspace.Some(length) }, command, string(r.Name))
		}
		if sampledByServer(r) && r.Bytes >= resampleBytes {
			q.resize(r, moreSamples)
		}
	}
	q.flush()

	for _, r := range chosen {
		if sampledByServer(r) && r.Bytes >= largeBytes && (!r.Elements.Known || r.Elements.Value > moreSamples) && d.top.admit(r.Bytes) {
			q.resize(r, MostSamples)
		}
	}
	q.flush()
	if !node.Can.Memory {
		estimateSizes(node.Last().Info, chosen)
	}
	return q.err
}

// asksLengths decides whether to read lengths, and notes why not. Without MEMORY they stand in
// for sizes, and [limitsOf] has the note.
func (d *detailer) asksLengths(node *server.Node) bool {
	why := node.WhyNoLengths()
	switch {
	case d.touch:
		return true
	case !node.Can.Memory:
		return why == ""
	case why != "":
		d.note("lengths are unknown: " + why)
		return false
	}
	return !d.lean
}

// choose returns the large keys and the sample. SCAN's order has nothing to do with a key's
// contents, so every nth key is a fair sample.
func (d *detailer) choose(records []keyspace.Record, all bool) []*keyspace.Record {
	var chosen []*keyspace.Record
	stride, position := d.stride.Load(), d.seen.Add(int64(len(records)))-int64(len(records))
	for i := range records {
		r := &records[i]
		position++
		r.Sampled = all || position <= firstKeys || position%stride == 0
		if d.largest.admit(r.Bytes) || r.Sampled || r.Bytes >= largeBytes {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func typeOf(reply string) keyspace.Type {
	if reply == "none" {
		return ""
	}
	return keyspace.Type(reply)
}

// sampledByServer reports whether MEMORY USAGE may have judged the key by a few elements.
func sampledByServer(r *keyspace.Record) bool {
	switch r.Encoding {
	case footprint.Listpack, footprint.ListpackEx, footprint.Ziplist, footprint.Intset:
		return false
	}
	_, core := value.LengthCommand(r.Type)
	return core && r.Type != keyspace.String
}
