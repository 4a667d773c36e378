package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// jobsScreen lists the jobs that were run on this server.
type jobsScreen struct{ list[jobRow] }

type jobRow struct{ actions.Summary }

func (j jobRow) identity() string { return string(j.ID) }

func (*jobsScreen) title() string    { return "Jobs" }
func (j *jobsScreen) focus() *cursor { return &j.cursor }

func (j *jobsScreen) refresh(m *model) {
	j.set(mapped(m.Jobs(), func(job actions.Summary) jobRow { return jobRow{job} }))
}

func (j *jobsScreen) open(m *model) offer {
	job, ok := j.current()
	if !ok {
		return cannot("There is no job to open.")
	}
	title := "Job " + string(job.ID)
	return offer{hint: "details", run: func() tea.Cmd {
		return await(m, title, func(ctx context.Context, _ *waiting) ([]actions.Problem, error) {
			return m.session.Problems(ctx, job.ID, longestListing)
		}, func(problems []actions.Problem, _ *waiting) tea.Cmd {
			m.replace(&pager{title: theme.Heading.Of(title), content: func(width int) []theme.Line {
				return append(m.describeJob(&job.Summary, width), problemLines(problems, width)...)
			}})
			return nil
		})
	}}
}

func problemLines(problems []actions.Problem, width int) []theme.Line {
	if len(problems) == 0 {
		return []theme.Line{nil, theme.Dim.Of("Nothing was skipped, and nothing failed.")}
	}
	lines := []theme.Line{theme.Rule(theme.Heading.Of("Skipped and failed"), nil, width)}
	for _, p := range problems {
		lines = append(lines, fact(p.Outcome.String(), theme.Join(theme.Accent.Of(keyName(p.Name)), theme.Plain.Of("  "+p.Reason)), width)...)
	}
	if len(problems) == longestListing {
		lines = append(lines, theme.Dim.Of("Only the first are listed."))
	}
	return lines
}

var jobColumns = []column[jobRow]{
	textColumn("JOB", 10, 0, func(j jobRow) string { return string(j.ID) }),
	figureColumn("STARTED", 12, 70, func(j jobRow) string { return clock(j.Started) }),
	textColumn("ACTION", 7, 0, func(j jobRow) string { return string(j.Action) }),
	{title: " STATE", width: 8, cell: func(j jobRow) theme.Line { return stateRole(&j.Summary).Of(" " + stateWord(&j.Summary)) }},
	figureColumn("DONE", 11, 50, func(j jobRow) string { return units.Short(j.Done) + "/" + units.Short(j.Planned) }),
	textColumn("WHO", 20, 110, func(j jobRow) string { return j.Who }),
	textColumn("WHAT", 0, 0, func(j jobRow) string { return j.What }),
}

// stateWord does not call a job done if all that it tried has failed.
func stateWord(job *actions.Summary) string {
	if job.State == actions.Done && job.Failed > 0 && job.Done == 0 {
		return "failed"
	}
	return string(job.State)
}

func stateRole(job *actions.Summary) theme.Role {
	switch {
	case job.State == actions.Running:
		return theme.Accent
	case job.State == actions.Undone:
		return theme.Dim
	case job.Whole():
		return theme.Good
	}
	return theme.Warning
}

func (j *jobsScreen) draw(m *model, width, height int) []theme.Line {
	empty := theme.Dim.Of("No job has been run on this server from this account. Mark keys with space, then plan a delete (d), a TTL (t) or a move (m).")
	if !m.session.Live() {
		empty = theme.Dim.Of("Jobs need a server. Start rdtop with --live TARGET to apply marks from this dump.")
	}
	jobs := pane{
		title: theme.Heading.Of("Jobs"),
		note: func() theme.Line {
			if err := m.History.Err; err != nil {
				return theme.Warning.Of(errorText(err))
			}
			return j.position()
		},
		content: func(width, height int) []theme.Line {
			return table[jobRow]{columns: jobColumns, empty: empty}.draw(&j.list, width, height)
		},
	}
	job, ok := j.current()
	if !ok {
		return m.drawPane(jobs, width, height)
	}
	detail := m.describeJob(&job.Summary, width-2*m.trim())
	listed := min(max(2, len(j.rows))+1+m.trim(), max(4, height-max(len(detail), 9)-m.trim()))
	return m.stacked(jobs, textPane("Job "+string(job.ID), detail), height-listed, width, height)
}
