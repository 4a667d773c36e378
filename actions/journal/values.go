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

// Undoable calls visit for each value that the job changed, or may have, in the order of the
// job. A key that was only held, or whose saved frame is damaged, has no Origin.Saved and no heading.
func (j *Journal) Undoable(visit func(Index, Origin, Heading) error) error {
	var failure error
	headings := map[Offset]Heading{}
	tell := func(index Index, origin Origin) {
		if failure == nil {
			failure = visit(index, origin, headings[origin.Saved.At])
		}
	}
	l := newLedger(int64(len(j.ledger.verdictOf)))
	l.saw = func(saved frame) { headings[saved.at] = readHeading(&fields{rest: saved.payload}) }
	l.closed = func(index Index, open Open, verdict Verdict) {
		if verdict.Outcome == Done && verdict.Reason != Untouched || verdict.InDoubt && (open.Saved != Place{} || open.Held != "") {
			if !verdict.InDoubt {
				open.Held = ""
			}
			tell(index, Origin{Saved: open.Saved, Held: open.Held, InDoubt: verdict.InDoubt})
		}
		delete(headings, open.Saved.At)
		for _, place := range open.Replaced {
			tell(index, Origin{Saved: place, Side: Destination, Successor: open.Successor, InDoubt: verdict.InDoubt})
			delete(headings, place.At)
		}
	}
	if _, err := replayInto(l, j.file); err != nil {
		return err
	}
	for _, index := range slices.Sorted(maps.Keys(l.open)) {
		l.closed(index, l.open[index], Verdict{InDoubt: true})
	}
	return failure
}

// Untouched is the reason given for a key that is done without a write.
const Untouched = "needed no change"
