package journal

import (
	"iter"
	"maps"
	"slices"
)

// Load reads a saved value that has been flushed.
func (j *Journal) Load(place Place) (Saved, error) {
	frame, err := frameAt(j.file, place, savedKind)
	if err != nil {
		return Saved{}, err
	}
	return readSaved(frame.payload)
}

// Chunks yields the pieces of a chunked value that was saved at place, each valid until the
// next. It ends with [ErrDamaged] if one is missing.
func (j *Journal) Chunks(saved *Saved, place Place) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var found int64
		for frame, err := range frames(j.file, saved.FirstChunk, place.At) {
			if err != nil {
				yield(nil, err)
				return
			}
			if f := (fields{rest: frame.payload}); frame.kind == chunkKind && Index(f.int()) == saved.Index {
				if found++; !yield(f.rest, nil) {
					return
				}
			}
		}
		if found != saved.Chunks {
			yield(nil, ErrDamaged)
		}
	}
}

// Former is a value that a job changed, or may have.
type Former struct {
	// Heading has only the index for a key that was just held, or whose saved frame is damaged.
	Heading Heading
	Origin  Origin
	// Later counts the values of the same key that a move replaced after this one.
	Later int
}

// Undoable calls visit for each former value, in the order of the job.
func (j *Journal) Undoable(visit func(Former) error) error {
	var failure error
	headings := map[Offset]Heading{}
	tell := func(index Index, origin Origin, later int) {
		heading := headings[origin.Saved.At]
		if heading.Index = index; failure == nil {
			failure = visit(Former{Heading: heading, Origin: origin, Later: later})
		}
	}
	l := newLedger(int64(len(j.ledger.verdictOf)))
	l.saw = func(saved frame) { headings[saved.at] = readHeading(&fields{rest: saved.payload}) }
	l.closed = func(index Index, open Open, verdict Verdict) {
		if verdict.Outcome == Done && verdict.Reason != Untouched || verdict.InDoubt && (open.Saved != Place{} || open.Held != "") {
			if !verdict.InDoubt {
				open.Held = ""
			}
			tell(index, Origin{Saved: open.Saved, Held: open.Held, InDoubt: verdict.InDoubt}, 0)
		}
		delete(headings, open.Saved.At)
		for i, place := range open.Replaced {
			tell(index, Origin{Saved: place, Side: Destination, Successor: open.Successor, InDoubt: verdict.InDoubt}, len(open.Replaced)-1-i)
			delete(headings, place.At)
		}
	}
	if _, err := replayInto(l, j.file); err != nil {
		return err
	}
	maps.Copy(l.open, l.carried)
	for _, index := range slices.Sorted(maps.Keys(l.open)) {
		l.closed(index, l.open[index], Verdict{InDoubt: true})
	}
	return failure
}
