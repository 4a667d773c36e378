package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui/session"
)

func handled(job *actions.Summary) float64 { return share(job.Planned-job.Remaining, job.Planned) }

func (m *model) describeJob(job *actions.Summary, width int) []theme.Line {
	progress := theme.Join(theme.Gauge(stateRole(job), handled(job), min(40, width/2)), theme.Plain.Of(" "+units.Percent(handled(job))))
	when := theme.Plain.Sprintf("%s by %s", clock(job.Started), job.Who)
	if !job.Ended.IsZero() {
		when = append(when, theme.Plain.Of(", ended "+clock(job.Ended))...)
	}
	var tempo, memory theme.Line
	if m.jobRuns() && m.Job.ID == job.ID {
		tempo = m.jobPace()
	}
	if job.Frees() {
		memory = theme.Plain.Sprintf("%s freed of %s expected", units.Bytes(job.DoneBytes), units.Bytes(job.PlannedBytes))
	}
	if job.MemoryAfter > 0 {
		memory = theme.Dotted(memory, theme.Plain.Sprintf("server %s -> %s", units.Bytes(job.MemoryBefore), units.Bytes(job.MemoryAfter)))
	}
	undo := theme.Dim.Of("not possible")
	if job.Reversible {
		undo = theme.Plain.Of("values are saved")
		if job.DiskBytes > 0 {
			undo = append(undo, theme.Plain.Of(", "+units.Bytes(job.DiskBytes)+" on disk")...)
		}
	}
	if job.Action == actions.Remedy {
		if job.Reversible {
			undo = theme.Plain.Of("the old settings are saved")
		}
		return slices.Concat(fact("What", theme.Plain.Of(brief(job.What)), width), fact("Stopped", theme.Warning.Of(job.Cause), width),
			fact("Started", when, width), fact("Undo", undo, width))
	}
	return slices.Concat(
		fact("Progress", progress, width), fact("Done", jobCounts(job), width), fact("Pace", tempo, width),
		fact("Stopped", theme.Warning.Of(job.Cause), width), fact("Missed", theme.Warning.Of(job.Gap), width),
		fact("Memory", memory, width), fact("What", theme.Plain.Of(brief(job.What)+" on "+job.Server), width),
		fact("Started", when, width), fact("Undo", undo, width))
}

func jobCounts(job *actions.Summary) theme.Line {
	unlessZero := func(n int64, role theme.Role, what string) theme.Line {
		if n == 0 {
			return nil
		}
		return role.Of(units.Count(n) + " " + what)
	}
	return theme.Dotted(theme.Plain.Sprintf("%s of %s", units.Count(job.Done), counted(job.Planned, "key")),
		unlessZero(job.Gone, theme.Plain, "gone"), unlessZero(job.Skipped, theme.Warning, "skipped"), unlessZero(job.Failed, theme.Critical, "failed"))
}

func (m *model) jobPace() theme.Line {
	job, waiting := m.Job, m.Job.Waiting
	if job.Pace < 1 {
		// A job that is waiting for a reply cannot tell.
		waiting = cmp.Or(m.holdUp(), waiting)
	}
	var left keyspace.Maybe[time.Duration]
	var now theme.Line
	if job.Pace >= 1 && !job.Paused && job.Waiting == "" {
		left, now = keyspace.Some(time.Duration(float64(job.Remaining)/job.Pace)*time.Second), theme.Plain.Of(perSecond(job.Pace))
	}
	limit := rateCap(job.Rate)
	if limit == nil {
		limit = theme.Dim.Of("no cap")
	}
	return theme.Dotted(pace(job.Paused, waiting, left), now, limit)
}

// jobProgress is the status line of a running job.
func (m *model) jobProgress() theme.Line {
	job := m.Job
	var freed theme.Line
	if job.Frees() {
		freed = theme.Good.Of(units.Bytes(job.DoneBytes) + " freed")
	}
	return theme.Dotted(progressBar(theme.Heading.Of(strings.ToUpper(string(job.Action))), handled(&job.Summary)), m.jobPace(), freed)
}

// jobOutcome is the status line of a job that has ended.
func jobOutcome(job *session.Job) theme.Line {
	if job.Action == actions.Remedy {
		head := stateRole(&job.Summary).Sprintf("FIX %s:", stateWord(&job.Summary))
		return theme.Join(head, indent(theme.Plain.Of(cmp.Or(job.Cause, job.Headline))))
	}
	head := stateRole(&job.Summary).Sprintf("%s %s:", strings.ToUpper(string(job.Action)), stateWord(&job.Summary))
	var freed theme.Line
	if job.Frees() {
		freed = theme.Plain.Of(units.Bytes(job.DoneBytes) + " freed")
	}
	return theme.Join(head, indent(theme.Dotted(jobCounts(&job.Summary), freed, theme.Warning.Of(job.Cause))))
}
