package journal

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const entriesKind kind = 'E'

// Index is a key's position in its plan, from 0.
type Index int64

// Entry is one key of a plan.
type Entry struct {
	Index Index
	keyspace.Key
	// Bytes is the key's size when it was planned.
	Bytes int64
	// Origin is set only in the plan of an undo.
	Origin Origin
}

// Origin says where the value to put back is.
type Origin struct {
	// Saved is the value's place in the journal of the job being undone.
	Saved Place
	Side  Side
	// Held is the holding name under which the value may still be on the server.
	Held keyspace.Name
	// Successor is the fingerprint of the value that a move replaced it with.
	Successor string
	// InDoubt is set if the job may never have written the key.
	InDoubt bool
}

func (e *Entry) appendTo(buffer []byte) []byte {
	buffer = appendInts(appendText(buffer, e.Name), int64(e.DB), e.Bytes, asInt(e.Origin != Origin{}))
	if o := e.Origin; o != (Origin{}) {
		buffer = appendText(appendInts(buffer, int64(o.Saved.At), o.Saved.Size, int64(o.Side), asInt(o.InDoubt)), o.Held)
		buffer = appendText(buffer, o.Successor)
	}
	return buffer
}

func readEntry(f *fields) (e Entry) {
	e.Name, e.DB, e.Bytes = keyspace.Name(f.text()), int(f.int()), f.int()
	if f.int() != 0 {
		e.Origin = Origin{
			Saved: Place{At: Offset(f.int()), Size: f.int()}, Side: Side(f.int()), InDoubt: f.int() != 0,
			Held: keyspace.Name(f.text()), Successor: f.text(),
		}
	}
	return e
}

// PlanWriter writes a plan's entries in the order given.
type PlanWriter struct {
	file    *os.File
	end     Offset
	entries []byte
	frame   []byte
}

// CreatePlan starts a new plan file.
func CreatePlan(path string) (*PlanWriter, error) {
	file, err := create(path, planRole)
	return &PlanWriter{file: file, end: Offset(preambleSize)}, err
}

func create(path string, r role) (*os.File, error) {
	if err := os.WriteFile(path, preamble(r), 0o600); err != nil {
		return nil, err
	}
	return open(path, r, os.O_RDWR)
}

// Add appends an entry. Its Index is not stored.
func (w *PlanWriter) Add(entry Entry) error {
	if w.entries = entry.appendTo(w.entries); len(w.entries) < bufferSize {
		return nil
	}
	return w.flush()
}

func (w *PlanWriter) flush() error {
	w.frame = appendFrame(w.frame[:0], w.end, entriesKind, func(b []byte) []byte { return append(b, w.entries...) })
	written, err := w.file.WriteAt(w.frame, int64(w.end))
	w.end, w.entries = w.end+Offset(written), w.entries[:0]
	return err
}

// Close makes the plan durable.
func (w *PlanWriter) Close() error {
	return errors.Join(w.flush(), w.file.Sync(), w.file.Close())
}

// Entries yields a plan's entries. Unlike a journal, a plan must be whole: after a gap no
// entry would have its index.
func Entries(path string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := eachEntry(path, func(e Entry) bool { return yield(e, nil) }); err != nil {
			yield(Entry{}, fmt.Errorf("reading the plan: %w", err))
		}
	}
}

func eachEntry(path string, visit func(Entry) bool) error {
	file, err := open(path, planRole, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, err := sizeOf(file)
	if err != nil {
		return err
	}
	next, index := Offset(preambleSize), Index(0)
	for frame, err := range frames(file, next, size) {
		if err != nil {
			return err
		}
		if frame.at != next {
			break
		}
		for f := (fields{rest: frame.payload}); f.more(); index++ {
			entry := readEntry(&f)
			if entry.Index = index; f.malformed || !visit(entry) {
				return f.err()
			}
		}
		next = frame.end()
	}
	if next != size {
		return ErrDamaged
	}
	return nil
}
