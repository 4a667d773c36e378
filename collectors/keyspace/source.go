package keyspace

import (
	"context"
	"time"
)

// Source is a live server or a dump, read as a stream of records.
type Source interface {
	// Stream calls emit, from one goroutine at a time, until every key has been seen, the
	// context ends or emit fails. A batch is valid only during the call, and may be empty.
	// A [*PartialError] means that the records emitted are right but some are missing.
	Stream(ctx context.Context, query Query, emit func(Batch) error) error
}

// Query says which keys are wanted and how much must be known of each, so that a source
// does only the work that the output needs.
type Query struct {
	// DB limits the stream to one database.
	DB Maybe[int]
	// Selector, if set, leaves out the keys that it does not match.
	Selector *Selector
	// Sample, if above zero, ends the stream after about that many keys were examined.
	Sample int64
	// Lean says that expiries and lengths will not be used, so a source may leave them out.
	// The selector still gets what it needs.
	Lean bool
	// EveryDetail asks for type, encoding and lengths of every key, not only of large keys
	// and a sample.
	EveryDetail bool
	// EveryType asks for the type of every key.
	EveryType bool
}

// Batch is some records, and how far the source had come when it emitted them.
type Batch struct {
	Records  []Record
	Progress Progress
}

// Progress is how much of a source has been read. The last batch carries the final one.
type Progress struct {
	// Examined counts the keys looked at, selected or not.
	Examined int64
	// Fraction runs from 0 to 1, and is unknown for a pipe.
	Fraction Maybe[float64]
	// Parts tells how far each database of each node has come. Totals are estimated part by
	// part. A source that leaves it empty is scaled by Fraction.
	Parts []Part
	// Complete is set when every key has been seen.
	Complete bool
	// CutShort is set by a survey that ended in a [*PartialError]. Its totals are what was
	// read, since nothing is known of the rest.
	CutShort bool
	// MayRepeat is set when keys may have come twice. A note says why.
	MayRepeat bool
	// Restarted is set once a node has had to begin again, so that keys do come twice.
	Restarted bool
	// Modelled is set when sizes are estimates, and not the server's own figures.
	Modelled bool
	// Waiting says why the source is not advancing, if it is not.
	Waiting string
	// Notes name, once each, what could not be learnt and why.
	Notes []string
}

// Remaining estimates the time still needed, from the time that it took to come this far.
func (p Progress) Remaining(elapsed time.Duration) Maybe[time.Duration] {
	const enough = 1e-4
	if p.Fraction.Value < enough {
		return Maybe[time.Duration]{}
	}
	return Some(time.Duration(float64(elapsed) * max(0, 1/p.Fraction.Value-1)))
}

// Part is the progress in one database of one node.
type Part struct {
	Node     string
	DB       int
	Examined int64
	// Expected is how many keys the part holds. It equals Examined once the part is done,
	// unless the server restarted and some keys were examined twice.
	Expected int64
}

// PartialError reports a stream that ended without reaching every key.
type PartialError struct{ Cause error }

func (e *PartialError) Error() string { return "partial result: " + e.Cause.Error() }
func (e *PartialError) Unwrap() error { return e.Cause }
