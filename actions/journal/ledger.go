package journal

import (
	"math"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Counts sums up a job. Planned is the sum of the others.
type Counts struct {
	Planned   int64 `json:"planned"`
	Done      int64 `json:"done"`
	Gone      int64 `json:"gone"`
	Skipped   int64 `json:"skipped"`
	Failed    int64 `json:"failed"`
	Remaining int64 `json:"remaining"`
}

// Open is what the journal holds of a key whose batch has no verdict: the server may or may
// not have been written to.
type Open struct {
	// Since is when the batch began, in Unix milliseconds on the server's clock; 0 if unknown.
	Since int64
	Saved Place
	// Held is the holding name that the key may have been given.
	Held keyspace.Name
	// Replaced holds values that a move may have overwritten at the destination.
	Replaced []Place
	// Successor is the fingerprint of the last value that the move put there, if known.
	Successor string
}

// ledger is the state that a journal's frames add up to, whether they are being written or
// read back. It takes two bytes a key.
type ledger struct {
	// verdictOf indexes verdicts by key. The first verdicts are the bare outcomes.
	verdictOf []uint16
	verdicts  []Verdict
	numbers   map[Verdict]uint16
	tally     [outcomes]int64
	doneBytes int64
	remarked  int64
	open      map[Index]Open
	// carried holds the replaced values of keys that will be tried again, until they are.
	carried map[Index]Open
	// closed, if set, hears of each verdict, with what was open for the key.
	closed func(Index, Open, Verdict)
	// saw, if set, hears of each saved frame.
	saw func(frame)
}

func newLedger(planned int64) *ledger {
	l := &ledger{verdictOf: make([]uint16, planned), numbers: map[Verdict]uint16{}, open: map[Index]Open{}, carried: map[Index]Open{}}
	for outcome := range outcomes {
		l.number(Verdict{Outcome: outcome})
	}
	l.tally[Remaining] = planned
	return l
}

func (l *ledger) number(verdict Verdict) uint16 {
	number, known := l.numbers[verdict]
	if !known {
		if len(l.verdicts) > math.MaxUint16 {
			return uint16(verdict.Outcome)
		}
		number = uint16(len(l.verdicts))
		l.verdicts, l.numbers[verdict] = append(l.verdicts, verdict), number
	}
	return number
}

func (l *ledger) apply(frame frame) {
	f := &fields{rest: frame.payload}
	switch frame.kind {
	case savedKind:
		index, side := Index(f.int()), Side(f.int())
		if l.saw != nil {
			l.saw(frame)
		}
		l.edit(index, func(open *Open) {
			if side == Source {
				open.Saved = frame.place()
			} else {
				open.Replaced = append(open.Replaced, frame.place())
			}
		})
	case voidKind:
		index, at := Index(f.int()), Offset(f.int())
		l.edit(index, func(open *Open) {
			open.Replaced = slices.DeleteFunc(open.Replaced, func(p Place) bool { return p.At == at })
		})
	case succeedKind:
		index, fingerprint := Index(f.int()), f.text()
		l.edit(index, func(open *Open) { open.Successor = fingerprint })
	case heldKind:
		index, name := Index(f.int()), keyspace.Name(f.text())
		// A key is held only after it was found unwritten, so a value saved before is stale.
		l.edit(index, func(open *Open) { open.Held, open.Saved = name, Place{} })
	case intentKind:
		for since := f.int(); f.more(); {
			l.edit(Index(f.int()), func(open *Open) { open.Since = since })
		}
	case verdictKind:
		verdict := Verdict{Outcome: Outcome(f.int()), InDoubt: f.int() != 0, Reason: f.text()}
		if bytes := f.int(); verdict.Outcome == Done {
			l.doneBytes += bytes
		}
		for number := l.numberIfValid(verdict); number >= 0 && f.more(); {
			l.close(Index(f.int()), uint16(number), verdict)
		}
	}
}

func (l *ledger) numberIfValid(verdict Verdict) int {
	if verdict.Outcome < 0 || verdict.Outcome >= outcomes {
		return -1
	}
	return int(l.number(verdict))
}

func (l *ledger) planned(index Index) bool { return index >= 0 && int(index) < len(l.verdictOf) }

func (l *ledger) edit(index Index, change func(*Open)) {
	if l.planned(index) {
		open := l.take(index)
		change(&open)
		l.open[index] = open
	}
}

// take removes and returns what is open for a key, or else what was carried over.
func (l *ledger) take(index Index) Open {
	open, isOpen := l.open[index]
	if !isOpen {
		open = l.carried[index]
		delete(l.carried, index)
	}
	delete(l.open, index)
	return open
}

func (l *ledger) close(index Index, number uint16, verdict Verdict) {
	if !l.planned(index) {
		return
	}
	l.tally[l.verdict(index).Outcome]--
	l.tally[verdict.Outcome]++
	l.remarked += asInt(verdict.Remarkable()) - asInt(l.verdict(index).Remarkable())
	l.verdictOf[index] = number
	open := l.take(index)
	if len(open.Replaced) > 0 && (verdict.Outcome == Remaining || verdict.Outcome == Failed) {
		l.carried[index], open.Replaced = Open{Replaced: open.Replaced, Successor: open.Successor}, nil
	}
	if l.closed != nil {
		l.closed(index, open, verdict)
	}
}

func (l *ledger) verdict(index Index) Verdict {
	if !l.planned(index) {
		return Verdict{}
	}
	return l.verdicts[l.verdictOf[index]]
}

func (l *ledger) counts() Counts {
	return Counts{
		Planned: int64(len(l.verdictOf)),
		Done:    l.tally[Done], Gone: l.tally[Gone], Skipped: l.tally[Skipped], Failed: l.tally[Failed], Remaining: l.tally[Remaining],
	}
}
