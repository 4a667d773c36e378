// Package actions is the only code that writes to a server, and holds every guard. A request
// becomes a [Plan], which changes nothing; starting the plan gives a [Job], which keeps a
// journal and can be resumed and undone.
package actions

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// Action is what a job does.
type Action string

// The actions.
const (
	Delete Action = "delete"
	Expire Action = "expire"
	Move   Action = "move"
	Undo   Action = "undo"
	Remedy Action = "remedy"
)

// State is how far a job has come.
type State string

// The states. A job whose process died is stopped.
const (
	Planned State = "planned"
	Running State = "running"
	Stopped State = "stopped"
	Done    State = "done"
	Undone  State = "undone"
)

// ID names a job by the month and day on which it was planned: 0102-7f3a.
type ID string

func newID() ID { return ID(fmt.Sprintf("%s-%04x", time.Now().Format("0102"), rand.N(1<<16))) }

// Summary is a job at one moment. Its text is spelt, and so safe to show.
type Summary struct {
	ID     ID     `json:"job"`
	Action Action `json:"action"`
	State  State  `json:"state"`
	// What describes the keys or the remedy, Server where they are, and Who started the job.
	What    string    `json:"what"`
	Server  string    `json:"server"`
	Who     string    `json:"who"`
	Started time.Time `json:"started,omitzero"`
	// Ended is when the job last stopped, and is zero while it runs.
	Ended time.Time `json:"ended,omitzero"`
	// Cause says why a stopped job stopped.
	Cause string `json:"cause,omitempty"`
	// Gap says why some keys could not be listed for the plan.
	Gap string `json:"gap,omitempty"`
	// Undoes is the job that an undo reverses, and UndoneBy the latest undo of this one.
	Undoes   ID `json:"undoes,omitempty"`
	UndoneBy ID `json:"undone_by,omitempty"`
	// Rate is the job's latest cap in keys a second, and 0 for none.
	Rate int `json:"rate"`
	// Copy is set for a move that leaves the keys at the source.
	Copy bool `json:"copy,omitempty"`
	// Reversible is set if the job keeps what an undo needs.
	Reversible bool `json:"reversible"`

	journal.Counts
	// PlannedBytes is the size of all the keys when planned, and DoneBytes of those that are done.
	PlannedBytes int64 `json:"planned_bytes"`
	DoneBytes    int64 `json:"done_bytes"`
	// MemoryBefore and MemoryAfter are the server's used memory, which other clients change too.
	MemoryBefore int64 `json:"memory_before"`
	MemoryAfter  int64 `json:"memory_after"`
	// Remarked counts the keys that have a reason to show: see [Store.Problems].
	Remarked int64 `json:"remarked,omitempty"`
	// Held counts keys that a crash may have left under a holding name.
	Held int `json:"held,omitempty"`
	// DiskBytes is the size of the job's files. Only [Store.List] and [Store.Find] fill it in.
	DiskBytes int64 `json:"disk_bytes,omitempty"`

	// Pace is the keys handled a second of late, and Waiting why a running job is not advancing.
	Pace    float64 `json:"-"`
	Waiting string  `json:"-"`
}

// Whole reports whether the job ran to its end and left no key.
func (s *Summary) Whole() bool {
	return s.State != Stopped && s.Gap == "" && s.Skipped+s.Failed+s.Remaining == 0
}

// Resumable reports whether the job has keys that another run could still handle.
func (s *Summary) Resumable() bool {
	return (s.State == Stopped || s.State == Done) && s.Action != Remedy && s.UndoneBy == "" && (s.Remaining+s.Failed > 0 || s.State == Stopped && s.Action == Undo)
}

// RateToResume returns the default rate, or the job's own if the user had set it lower.
func (s *Summary) RateToResume() int { return min(cmp.Or(s.Rate, DefaultRate), DefaultRate) }

// Undoable reports whether the job can be undone now.
func (s *Summary) Undoable() bool { return (s.Reversible || s.Held > 0) && s.State != Running }

// Frees reports whether DoneBytes is memory that the job gave back at once.
func (s *Summary) Frees() bool { return s.Action == Delete || s.Action == Move && !s.Copy }

// Tally words the counts, leaving out those that are zero.
func (s *Summary) Tally() string {
	parts := []string{fmt.Sprintf("%s of %s done", units.Count(s.Done), countOf(s.Planned, "key"))}
	for outcome, count := range []int64{journal.Remaining: s.Remaining, journal.Gone: s.Gone, journal.Skipped: s.Skipped, journal.Failed: s.Failed} {
		if count > 0 {
			parts = append(parts, units.Count(count)+" "+journal.Outcome(outcome).String())
		}
	}
	return strings.Join(parts, ", ")
}

// Problem is a key that was not simply done, with the reason.
type Problem struct {
	keyspace.Key
	Outcome journal.Outcome
	Reason  string
}
