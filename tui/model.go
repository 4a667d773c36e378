// Package tui is rdtop's screens. It draws a session's snapshots, and turns keys into requests.
// Update and View do no I/O.
package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui/session"
)

const flashTime = 6 * time.Second

// screen is one of the five tabs.
type screen interface {
	title() string
	// refresh takes its rows from the model. It is called only on the screen in view.
	refresh(m *model)
	draw(m *model, width, height int) []theme.Line
	focus() *cursor
	// open is what enter does.
	open(m *model) offer
}

// model routes messages to the screen or the dialog in view, and holds what they share.
type model struct {
	session *session.Session
	session.Snapshot
	width, height int

	overview overviewScreen
	tree     treeScreen
	biggest  biggestScreen
	findings doctorScreen
	history  jobsScreen
	screen   screen
	// dialogs is a stack. The last one gets the keys.
	dialogs []dialog

	filter keyspace.Filter
	order  int
	marks  marks
	// anchor is the row at which a range began, while one is being chosen.
	anchor string
	detail drawnDetail

	flash      theme.Line
	flashUntil time.Time
}

func newModel(s *session.Session) *model {
	m := &model{session: s, Snapshot: s.Snapshot()}
	m.tree.trail = []*place{{}}
	m.show(&m.overview)
	return m
}

func (m *model) screens() []screen {
	return []screen{&m.overview, &m.tree, &m.biggest, &m.findings, &m.history}
}

// step is a message that continues some work in the model.
type step func() tea.Cmd

// Init implements [tea.Model].
func (m *model) Init() tea.Cmd { return nil }

// Update implements [tea.Model].
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case session.Snapshot:
		cmd = m.take(msg)
	case step:
		cmd = msg()
	case tea.KeyPressMsg:
		m.flash = nil
		cmd = m.press(msg)
	default:
		if typing, ok := m.dialog().(typist); ok {
			cmd = typing.input(m, msg)
		}
	}
	return m, cmd
}

// View implements [tea.Model].
func (m *model) View() tea.View {
	view := tea.NewView(theme.Render(m.frame()))
	view.AltScreen = true
	return view
}

func (m *model) take(snapshot session.Snapshot) tea.Cmd {
	before := m.Job
	m.Snapshot = snapshot
	if time.Now().After(m.flashUntil) {
		m.flash = nil
	}
	switch job := m.Job; {
	case job == nil || job == before:
	case !m.jobRuns():
		m.say(jobOutcome(job))
	case before == nil || before.State != job.State:
		m.flash = nil
	}
	if m.screen == &m.tree {
		return m.tree.catchUp(m)
	}
	m.screen.refresh(m)
	return nil
}

func (m *model) show(s screen) {
	m.screen, m.anchor = s, ""
	s.refresh(m)
}

// turn shows the next or the previous screen.
func (m *model) turn(by int) {
	screens := m.screens()
	m.show(screens[around(slices.Index(screens, m.screen)+by, len(screens))])
}

func around(index, count int) int { return (index + count) % count }

// say shows a message in the status line until the next key, or for a few seconds.
func (m *model) say(text theme.Line) { m.flash, m.flashUntil = text, time.Now().Add(flashTime) }
