package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui/session"
)

// rates are the caps that + and - step through, in keys a second. Past the last there is none.
var rates = []int{10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000}

const nothingToPace = "No job and no scan of a server is running."

func (m *model) jobRuns() bool { return m.Job != nil && m.Job.State == actions.Running }

// throttle is that of the running job or, without one, of the running scan.
func (m *model) throttle() *server.Throttle {
	switch {
	case m.jobRuns():
		return m.Job.Throttle
	case m.Keys != nil && !m.Keys.Done && m.session.Dump() == nil:
		return m.session.ScanThrottle()
	}
	return nil
}

// pull shows the effect of a key without waiting for the next snapshot.
func (m *model) pull() tea.Msg { return m.session.Snapshot() }

func (m *model) pause() offer {
	throttle := m.throttle()
	if throttle == nil {
		return cannot(nothingToPace)
	}
	hint, paused := "", throttle.Paused()
	if paused {
		hint = "continue"
	} else if m.jobRuns() {
		hint = "pause"
	}
	return offer{hint: hint, run: func() tea.Cmd { throttle.SetPaused(!paused); return m.pull }}
}

func (m *model) changeRate(by int) offer {
	throttle := m.throttle()
	if throttle == nil {
		return cannot(nothingToPace)
	}
	at, exact := slices.BinarySearch(rates, throttle.Rate())
	switch {
	case throttle.Rate() == 0:
		at = len(rates)
	case !exact && by > 0:
		at--
	}
	if at += by; at < 0 {
		return cannot("This is the slowest rate. p pauses.")
	} else if at > len(rates) {
		return cannot("There is no cap: the pace is what the server can spare.")
	}
	o := offer{run: func() tea.Cmd { throttle.SetRate(append(slices.Clip(rates), 0)[at]); return m.pull }}
	if m.jobRuns() {
		o.hint = map[int]string{+1: "faster", -1: "slower"}[by]
	}
	return o
}

func (m *model) stopJob() offer {
	if !m.jobRuns() {
		return cannot("No job is running.")
	}
	return can("stop", func() {
		m.Job.Stop()
		m.say(theme.Warning.Of("Stopping after this batch."))
	})
}

func (m *model) rescan() offer {
	switch {
	case m.session.Dump() != nil:
		return cannot("A dump does not change.")
	case m.Keys == nil:
		return cannot("There is no connection yet.")
	}
	return sends("rescan", func() tea.Msg { m.session.Rescan(); return m.pull() })
}

// interrupted returns the latest job, if it was stopped before its end.
func (m *model) interrupted() *actions.Summary {
	if jobs := m.Jobs(); len(jobs) > 0 && jobs[0].State == actions.Stopped && jobs[0].Resumable() && m.whyNoJob() == "" {
		return &jobs[0]
	}
	return nil
}

// pastJob offers a plan for the job under the cursor or, on other screens, for the given one.
func (m *model) pastJob(verb string, elsewhere *actions.Summary, allowed func(*actions.Summary) bool, whyNot string, plan func(context.Context, actions.ID) (*session.Proposal, error)) offer {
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
	return offer{hint: verb, run: func() tea.Cmd {
		return m.propose(verb, nil, func(ctx context.Context, _ *waiting) (*session.Proposal, error) { return plan(ctx, job.ID) })
	}}
}

func (m *model) resumeJob() offer {
	return m.pastJob("resume", m.interrupted(), (*actions.Summary).Resumable, "This job has nothing left to resume.", m.session.PlanResume)
}

func (m *model) undoJob() offer {
	var latest *actions.Summary
	if m.Job != nil {
		latest = &m.Job.Summary
	}
	return m.pastJob("undo", latest, (*actions.Summary).Undoable, "This job saved nothing to undo it with, or is still running.", m.session.PlanUndo)
}

// fix returns the remedy in view: a client's, the chosen finding's or, on the Overview, the worst finding's.
func (m *model) fix() (fix *doctor.Fix, hint string) {
	if m.screen == &m.overview && len(m.Doctor.Findings) > 0 {
		return m.Doctor.Findings[0].Fix, "fix"
	}
	if m.screen != &m.findings {
		return nil, ""
	}
	if client, ok := m.findings.clients.current(); ok && m.findings.view == clientsView {
		return client.Kill(), "kill the client"
	}
	if row := m.findings.finding(); row.Finding != nil && !row.passed {
		return row.Fix, "fix"
	}
	return nil, ""
}

func (m *model) planFix() offer {
	fix, hint := m.fix()
	if fix == nil {
		return cannot("There is no fix here that rdtop can apply. 4 Doctor gives each remedy.")
	}
	if why := m.whyNoJob(); why != "" {
		return cannot(why)
	}
	return offer{hint: hint, run: func() tea.Cmd {
		return m.propose("fix", nil, func(ctx context.Context, _ *waiting) (*session.Proposal, error) {
			return m.session.PlanRemedy(ctx, *fix)
		})
	}}
}

func (m *model) quit() offer {
	if _, asked := m.dialog().(quitQuestion); asked || !m.jobRuns() {
		return sends("quit", tea.Quit)
	}
	return can("quit", func() { m.push(quitQuestion{}) })
}

// quitQuestion is asked before quitting stops a job.
type quitQuestion struct{}

func (quitQuestion) bindings(m *model) []binding {
	return []binding{bind("", sends("stop the job and quit", tea.Quit), "y"), bind("", can("stay", m.pop), "esc", "n")}
}

func (quitQuestion) draw(_ *model, width, height int) []theme.Line {
	width = min(width, 60)
	text := theme.Plain.Of("Quitting stops the job after its present batch. Nothing is lost, and the next start offers to resume it.")
	return boxed(theme.WarningBadge.Of(" A job is running "), nil, text.Wrap(width-theme.BoxMargin), width, height)
}
