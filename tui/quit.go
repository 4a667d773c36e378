package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/theme"
)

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
