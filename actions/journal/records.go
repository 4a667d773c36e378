package journal

import "github.com/rdtop/rdtop/collectors/keyspace"

const (
	savedKind   kind = 'S'
	chunkKind   kind = 'C'
	voidKind    kind = 'X'
	succeedKind kind = 'U'
	intentKind  kind = 'I'
	heldKind    kind = 'H'
	verdictKind kind = 'V'
)

// Side is the server that a saved value came from.
type Side int

// A value comes from the destination when a move replaces it.
const (
	Source Side = iota
	Destination
)

// Form is how a saved value is written.
type Form int

const (
	// Plain is a string's own bytes.
	Plain Form = iota
	// Dumped is a DUMP payload.
	Dumped
	// Chunked is a series of chunk frames before the saved frame.
	Chunked
)

// Heading says what a saved value is the value of.
type Heading struct {
	Index Index
	Side  Side
	keyspace.Key
	// Bytes is the key's size in the server's memory.
	Bytes int64
}

// Saved is a value in the undo log.
type Saved struct {
	Heading
	Type keyspace.Type
	// ExpiresAt is in Unix milliseconds on the server's clock; 0 is no TTL.
	ExpiresAt int64
	// GivenExpiry is the expiry that an expire job sets in its place.
	GivenExpiry int64

	Form Form
	// Data is the value, unless it is chunked.
	Data string
	// FirstChunk and Chunks locate a chunked value.
	FirstChunk Offset
	Chunks     int64
}

func (s *Saved) appendTo(buffer []byte) []byte {
	buffer = appendInts(buffer, int64(s.Index), int64(s.Side), int64(s.DB), s.Bytes)
	buffer = appendText(appendText(buffer, s.Name), s.Type)
	buffer = appendInts(buffer, s.ExpiresAt, s.GivenExpiry, int64(s.Form), int64(s.FirstChunk), s.Chunks)
	return appendText(buffer, s.Data)
}

func readHeading(f *fields) (h Heading) {
	h.Index, h.Side, h.DB, h.Bytes, h.Name = Index(f.int()), Side(f.int()), int(f.int()), f.int(), keyspace.Name(f.text())
	return h
}

func readSaved(payload []byte) (Saved, error) {
	f := &fields{rest: payload}
	s := Saved{Heading: readHeading(f), Type: keyspace.Type(f.text())}
	s.ExpiresAt, s.GivenExpiry, s.Form, s.FirstChunk, s.Chunks = f.int(), f.int(), Form(f.int()), Offset(f.int()), f.int()
	s.Data = f.text()
	return s, f.err()
}

// Outcome is what became of a key.
type Outcome int

const (
	// Remaining keys have not been changed yet.
	Remaining Outcome = iota
	// Done keys were changed, or were already as the job wanted them.
	Done
	// Gone keys were no longer there.
	Gone
	// Skipped keys were left on purpose.
	Skipped
	// Failed keys were left because of an error. A resumed job tries them again.
	Failed
	outcomes
)

func (o Outcome) String() string {
	return [outcomes]string{"remaining", "done", "gone", "skipped", "failed"}[o]
}

// Verdict is a key's outcome, and the reason for it where there is one to give.
type Verdict struct {
	Outcome Outcome
	Reason  string
	// InDoubt marks a key that an interrupted batch may have changed before it was left.
	InDoubt bool
}

// Untouched is the reason given for a key that is done without a write.
const Untouched = "needed no change"

// Remarkable reports whether the user should hear of the verdict.
func (v Verdict) Remarkable() bool { return v.Reason != "" && v.Reason != Untouched }
