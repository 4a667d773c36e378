package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui/session"
)

// interrupted returns the latest job, if it was stopped before its end.
func (m *model) interrupted() *actions.Summary {
	if jobs := m.Jobs(); len(jobs) > 0 && jobs[0].State == actions.Stopped && jobs[0].Resumable() && m.whyNoJob() == "" {
		return &jobs[0]
	}
	return nil
}

// pastJob offers a plan for the job under the cursor or, on other screens, for the given one.
func (m *model) pastJob(verb string, elsewhere *actions.Summary, allowed func(*actions.Summary) bool, whyNot string, plan func(*actions.Summary) tea.Cmd) offer {
	job := elsewhere
	if row, ok := m.history.current(); ok && m.screen == &m.history {
		job = &row.Summary
	}
	switch why := m.whyNoJob(); {
	case why != "":
		return cannot(why)
	case job == nil:
		return cannot("Choose the job to " + verb + " in 5 Jobs.")
	case !allowed(job):
		return cannot(whyNot)
	}
	return offer{hint: verb, run: func() tea.Cmd { return plan(job) }}
}

func (m *model) resumeJob() offer {
	return m.pastJob("resume", m.interrupted(), (*actions.Summary).Resumable, "This job has nothing left to resume.", m.planResume)
}

func (m *model) planResume(job *actions.Summary) tea.Cmd {
	rate, behind := job.RateToResume(), backdrop{hint: "rate"}
	plan := func() tea.Cmd {
		rate := rate
		return m.propose("resume", behind, func(ctx context.Context, _ *waiting) (*session.Proposal, error) {
			return m.session.PlanResume(ctx, job.ID, rate)
		})
	}
	behind.form = jobForm("Resume", job, plan, rateEntry(&rate))
	return plan()
}

func jobForm(verb string, job *actions.Summary, plan func() tea.Cmd, entries ...entry) *form {
	return &form{
		title: verb + " job " + string(job.ID), intro: theme.Plain.Of(brief(job.What)), entries: entries,
		verb: "plan", submit: func() (tea.Cmd, error) { return plan(), nil },
	}
}

func (m *model) undoJob() offer {
	var latest *actions.Summary
	if m.Job != nil {
		latest = &m.Job.Summary
	}
	return m.pastJob("undo", latest, (*actions.Summary).Undoable, "This job saved nothing to undo it with, or is still running.", m.planUndo)
}

// planUndo plans an undo in place. The form behind the plan sends the values elsewhere.
func (m *model) planUndo(job *actions.Summary) tea.Cmd {
	request, destination := actions.UndoRequest{Rate: actions.DefaultRate}, ""
	behind := backdrop{hint: "other server, prefix, rate"}
	plan := func() tea.Cmd {
		request, destination := request, destination
		return m.propose("undo", behind, func(ctx context.Context, _ *waiting) (*session.Proposal, error) {
			return m.session.PlanUndo(ctx, job.ID, request, destination)
		})
	}
	if job.Action != actions.Remedy {
		behind.form = jobForm("Undo", job, plan,
			destinationEntry("Left empty, it is this server.", func(text string) error { destination = text; return nil }),
			textEntry("Add prefix", "", "Goes before each name, such as restored:, for names that have been taken again.", func(text string) error {
				request.Prefix = keyspace.ParseName(text)
				return nil
			}),
			rateEntry(&request.Rate))
	}
	return plan()
}
