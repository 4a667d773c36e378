package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/theme"
)

const dialogWidth = 100

// dialog takes the keyboard from the screen.
type dialog interface{ bindings(m *model) []binding }

// typist is a dialog that also wants the input that no binding takes.
type typist interface {
	input(m *model, msg tea.Msg) tea.Cmd
}

// window is a dialog that is drawn over the screen.
type window interface {
	// draw returns a box of at most that size.
	draw(m *model, width, height int) []theme.Line
}

// holding is a dialog with work or a plan behind it, which ends when it closes.
type holding interface{ release() }

func (m *model) dialog() dialog {
	if len(m.dialogs) == 0 {
		return nil
	}
	return m.dialogs[len(m.dialogs)-1]
}

func (m *model) push(d dialog) { m.dialogs = append(m.dialogs, d) }

func (m *model) pop() {
	if held, ok := m.dialog().(holding); ok {
		held.release()
	}
	m.dialogs = m.dialogs[:len(m.dialogs)-1]
}

func (m *model) replace(d dialog) {
	m.pop()
	m.push(d)
}

func (m *model) closeDialogs() {
	for m.dialog() != nil {
		m.pop()
	}
}

func (m *model) overlay(body []theme.Line, w window) []theme.Line {
	return theme.Overlay(body, w.draw(m, m.width, len(body)), m.width)
}

// boxed fits a box to its lines.
func boxed(title, note theme.Line, lines []theme.Line, width, height int) []theme.Line {
	return theme.Box(title, note, lines, width, min(height, len(lines)+2))
}
