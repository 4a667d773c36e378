package rdb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	batchRecords = 1024
	// batchBytes of the dump end a batch early, so that progress moves while large keys pass.
	// It also bounds the names in flight.
	batchBytes      = 2 << 20
	batchesInFlight = 4
)

var errNoIdleTimes = errors.New("keys cannot be selected by idle time: a dump has it only if the server had an LRU policy")

// Stream implements [keyspace.Source]. Every record has a type, an encoding and a length; the
// largest element of a packed collection is found only for Query.EveryDetail. Damage gives a
// [*keyspace.PartialError] around a [*DamageError].
func (d *Dump) Stream(ctx context.Context, query keyspace.Query, emit func(keyspace.Batch) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p, err := d.start(ctx)
	if err != nil {
		return err
	}
	defer p.feed.stop()
	p.thorough = query.EveryDetail

	// The skimmer runs ahead on its own goroutine, and fills the batches that emit has done with.
	full, free := make(chan keyspace.Batch, batchesInFlight), make(chan []keyspace.Record, batchesInFlight)
	for range batchesInFlight {
		free <- make([]keyspace.Record, 0, batchRecords)
	}
	go func() {
		defer close(full)
		b := batcher{pass: p, query: query}
		for !b.ended {
			full <- b.fill(<-free)
		}
	}()
	for batch := range full {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			cancel()
		}
		free <- batch.Records[:0]
	}
	if err == nil && errors.Is(p.failure, errNoIdleTimes) {
		return p.failure
	} else if err == nil && !p.ok() {
		return &keyspace.PartialError{Cause: p.failure}
	}
	return err
}

// batcher turns a pass into the batches that a query asks for.
type batcher struct {
	*pass
	query             keyspace.Query
	parts             []keyspace.Part
	examined, expired int64
	// met counts the keys of the last part, and passedOver is set once a sample has left one out.
	met        int64
	passedOver bool
	// used sums what every key adds to used_memory.
	used     int64
	fraction float64
	ended    bool
}

func (b *batcher) fill(records []keyspace.Record) keyspace.Batch {
	until := b.position() + batchBytes
	for len(records) < cap(records) && b.position() < until {
		r := &records[:len(records)+1][len(records)]
		kind, found := b.nextKey(r)
		if b.ended = !found || !b.value(kind, r); b.ended {
			break
		}
		if b.used += r.Used.Value; b.wantsDB() && b.draw() && b.examine(r) {
			records = records[:len(records)+1]
		}
	}
	return keyspace.Batch{Records: records, Progress: b.progress()}
}

func (b *batcher) wantsDB() bool { return !b.query.DB.Known || b.query.DB.Value == b.db }

// draw counts a key in its database's part, and reports whether it is to be examined. A sample
// takes keys at even steps through each database: the start of a dump says nothing of later
// databases, nor of a cluster node's later slots.
func (b *batcher) draw() bool {
	if !b.dbSize.Known || !b.scalesByPart() {
		return true
	}
	if last := len(b.parts) - 1; last < 0 || b.parts[last].DB != b.db {
		b.parts, b.met = append(b.parts, keyspace.Part{DB: b.db}), 0
	}
	part := &b.parts[len(b.parts)-1]
	drawn := b.query.Sample == 0 || float64(part.Examined)*float64(b.dbSize.Value) <= float64(b.met)*float64(b.query.Sample)
	b.met++
	part.Expected, b.passedOver = max(b.dbSize.Value, b.met), b.passedOver || !drawn
	if drawn {
		part.Examined++
	}
	return drawn
}

// examine counts a record, and reports whether it is selected.
func (b *batcher) examine(r *keyspace.Record) bool {
	b.examined++
	if b.query.Selector != nil && b.query.Selector.Idle > 0 && !r.Idle.Known {
		b.halt(errNoIdleTimes)
	}
	if b.query.Selector != nil && !b.query.Selector.Match(r) {
		return false
	}
	if r.HasTTL() && r.TTL <= 0 {
		b.expired++
	}
	return true
}

// scalesByPart reports whether totals are best estimated from each database's count of keys.
// That misses the databases still to come, so the share of the file is used where it can be.
func (b *batcher) scalesByPart() bool { return b.query.DB.Known || b.query.Sample > 0 || !b.size.Known }

func (b *batcher) progress() keyspace.Progress {
	progress := keyspace.Progress{Examined: b.examined, Modelled: true}
	switch {
	case b.ended:
		// What was read before damage stands as it is: with no parts left, nothing is scaled.
		progress.Notes = b.closingNotes()
		progress.Complete, progress.Fraction = b.ok() && !b.passedOver, keyspace.Some(1.0)
		if b.passedOver {
			progress.Parts = b.parts
		}
	case b.size.Known:
		compression := float64(b.stored) / float64(b.offset+int64(len(b.data)))
		b.fraction = max(b.fraction, min(compression*float64(b.position())/float64(b.size.Value), 1))
		progress.Fraction = keyspace.Some(b.fraction)
		fallthrough
	default:
		progress.Parts = slices.Clone(b.parts)
	}
	progress.Notes = append(progress.Notes, b.notes()...)
	return progress
}

func (b *batcher) notes() (notes []string) {
	if b.expired > 0 && b.ended {
		notes = append(notes, "keys that had already expired when the dump was made are counted: "+units.Count(b.expired))
	}
	if b.header.Created.IsZero() {
		notes = append(notes, "the dump does not say when it was made, so TTLs are counted from the file's time")
	}
	if b.header.narrow {
		notes = append(notes, "a 32-bit server wrote the dump; sizes are those of a 64-bit one")
	}
	if b.header.isNewer() {
		notes = append(notes, fmt.Sprintf("format %d is newer than this rdtop, which read it as far as its bytes are known", b.header.Format))
	}
	if len(b.moduleTypes) > 0 {
		notes = append(notes, "the size of a module's value is only that of its saved data, and can be far too low")
	}
	return notes
}

func (b *batcher) closingNotes() (notes []string) {
	if b.ok() && b.unchecked {
		notes = append(notes, "the dump has no checksum, so damage inside a value would go unnoticed")
	}
	// Nothing in a dump tells which list nodes were compressed in memory, but the total gives it away.
	if held := b.header.UsedMemory; held.Known && b.used > held.Value+held.Value/10 {
		notes = append(notes, fmt.Sprintf("the sizes add up to %s, yet the server used only %s: lists are sized as if list-compress-depth were 0",
			units.Bytes(b.used), units.Bytes(held.Value)))
	}
	switch trailing := b.more(); {
	case errors.Is(b.failure, errNoIdleTimes):
	case !b.ok():
		notes = append(notes, fmt.Sprintf("only the keys that could be read are counted: %v", b.failure))
	case trailing && b.header.AOFBase:
		notes = append(notes, "only the snapshot was read, and not the commands appended to it")
	case trailing:
		notes = append(notes, "there are bytes after the end of the dump, which were not read")
	case b.header.AOFBase:
		notes = append(notes, "this is the base of an append-only file; writes since its last rewrite are not in it")
	}
	return notes
}
