package report

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// PlanText writes what a plan would do.
func PlanText(w io.Writer, plan *actions.Plan) error {
	var text strings.Builder
	line := func(label, words string) { fmt.Fprintf(&text, "%-9s %s\n", label, words) }
	text.WriteString(plan.Headline() + "\n")
	for _, fact := range plan.Lines() {
		if line(fact.Label, fact.Text); fact.Label == actions.KeysLabel {
			for i := range plan.Examples {
				line("", "  "+exampleText(&plan.Examples[i]))
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func exampleText(key *keyspace.Record) string {
	words := []string{key.Name.Brief()}
	if key.Type != "" {
		words = append(words, keyspace.Spell(string(key.Type)))
	}
	if words = append(words, units.Bytes(key.Bytes)); key.Idle.Known {
		words = append(words, "idle "+units.Duration(key.Idle.Value))
	}
	return strings.Join(words, "   ")
}

// Job is a job's result, as JSON.
type Job struct {
	actions.Summary
	// ID is null for a plan that was not started.
	ID *actions.ID `json:"job"`
	// Keys holds the first keys that were not simply done.
	Keys []Problem `json:"keys"`
}

// Problem is a key that a job did not simply do, as JSON.
type Problem struct {
	DB      int           `json:"db"`
	Key     keyspace.Name `json:"key"`
	Outcome string        `json:"outcome"`
	Reason  string        `json:"reason"`
}

// maxProblems bounds the keys in a job's JSON.
const maxProblems = 100_000

// Problems yields keys that a job did not simply do.
type Problems = iter.Seq2[actions.Problem, error]

// NewJob returns the JSON of a job. problems is nil for a plan that was not started.
func NewJob(summary actions.Summary, problems Problems) (Job, error) {
	job := Job{Summary: summary, Keys: []Problem{}}
	if summary.ID != "" {
		job.ID = &summary.ID
	}
	if problems == nil {
		return job, nil
	}
	for problem, err := range problems {
		if err != nil || len(job.Keys) == maxProblems {
			return job, err
		}
		job.Keys = append(job.Keys, Problem{problem.DB, problem.Name, problem.Outcome.String(), problem.Reason})
	}
	return job, nil
}

// JobText writes a job's result, and up to most of the keys that were not simply done.
func JobText(w io.Writer, job *actions.Summary, problems Problems, most int) error {
	out := &stickyWriter{w: w}
	fmt.Fprintf(out, "Job %s (%s) is %s: %s\n", job.ID, job.Action, job.State, job.Tally())
	if job.Cause != "" {
		fmt.Fprintf(out, "Stopped: %s\n", job.Cause)
	}
	if job.Frees() && job.Done > 0 {
		fmt.Fprintf(out, "Freed about %s of the %s expected; used memory went from %s to %s\n",
			units.Bytes(job.DoneBytes), units.Bytes(job.PlannedBytes), units.Bytes(job.MemoryBefore), units.Bytes(job.MemoryAfter))
	}
	shown := 0
	for problem, err := range problems {
		if err != nil {
			return err
		}
		if shown++; shown > most {
			fmt.Fprintf(out, "  and more: `rdtop jobs %s` lists them all\n", job.ID)
			break
		}
		fmt.Fprintf(out, "  %-7s db%d %s: %s\n", problem.Outcome, problem.DB, problem.Name, problem.Reason)
	}
	if job.Held > 0 {
		fmt.Fprintf(out, "A large key may be under a holding name until the job is resumed or undone\n")
	}
	if job.Resumable() {
		fmt.Fprintf(out, "To go on: rdtop resume %s\n", job.ID)
	}
	if job.Undoable() && job.State != actions.Undone {
		fmt.Fprintf(out, "To undo:  rdtop undo %s\n", job.ID)
	}
	return out.err
}

// stickyWriter keeps the first error of many writes.
type stickyWriter struct {
	w   io.Writer
	err error
}

func (s *stickyWriter) Write(text []byte) (written int, _ error) {
	if s.err == nil {
		written, s.err = s.w.Write(text)
	}
	return written, s.err
}

// JobsText writes a table of jobs.
func JobsText(w io.Writer, jobs []actions.Summary) error {
	if len(jobs) == 0 {
		_, err := fmt.Fprintln(w, "No jobs.")
		return err
	}
	rows := [][]string{{"JOB", "STARTED", "ACTION", "STATE", "DONE", "PLANNED", "ON DISK", "WHAT"}}
	for _, job := range jobs {
		rows = append(rows, []string{
			string(job.ID), job.Started.Local().Format(time.DateOnly + " 15:04"), string(job.Action), string(job.State),
			units.Count(job.Done), units.Count(job.Planned), units.Bytes(job.DiskBytes),
			fmt.Sprintf("%s on %s, by %s", job.What, job.Server, job.Who),
		})
	}
	_, err := io.WriteString(w, figureTable(rows))
	return err
}

// ShowJob shows the progress of a running job.
func (b *Bar) ShowJob(job *actions.Summary) {
	words := job.Tally()
	if job.Waiting != "" {
		words = "waiting: " + job.Waiting + "; " + words
	} else if job.Pace > 0 {
		words += ", " + units.Count(int64(job.Pace)) + " keys/s"
	}
	b.Set(keyspace.Some(1-float64(job.Remaining)/float64(max(1, job.Planned))), words)
}
