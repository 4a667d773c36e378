package tui

import (
	"fmt"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/theme"
)

const (
	narrowest, lowest = 30, 6
	// From this size on, panels have borders and stand side by side.
	roomyWidth, roomyHeight = 110, 32
	// chromeHeight is the header, the tabs, the status line and the footer.
	chromeHeight = 4
)

func (m *model) roomy() bool { return m.width >= roomyWidth && m.height >= roomyHeight }

func (m *model) frame() []theme.Line {
	if m.width < narrowest || m.height < lowest {
		text := theme.Plain.Sprintf("rdtop needs %dx%d. q quits.", narrowest, lowest)
		return theme.Block(append([]theme.Line{m.memoryNote()}, text.Wrap(m.width)...), m.width, m.height)
	}
	inner, height := m.width-2, m.height-chromeHeight
	body := theme.Block(m.screen.draw(m, m.width, height), m.width, height)
	body = append([]theme.Line{indent(m.tabs(inner)).Fit(m.width)}, body...)
	if w, ok := m.dialog().(window); ok {
		body = m.overlay(body, w)
	}
	frame := append([]theme.Line{indent(m.header(inner))}, body...)
	return append(frame, m.statusLine(), indent(m.footer(inner).Clip(inner)))
}

// statusLine closes the panes with a rule, where they have no border and the text leaves room.
func (m *model) statusLine() theme.Line {
	status := m.status(m.width - 2)
	if m.roomy() || status.Width()+4 > m.width {
		return indent(status.Clip(m.width - 2))
	}
	return theme.Rule(status, nil, m.width)
}

func indent(line theme.Line) theme.Line { return theme.Join(theme.Gap(1), line) }

func (m *model) tabs(width int) theme.Line {
	right := m.marks.summary()
	line := m.tabNames(true)
	if line.Width()+right.Width() >= width {
		line = m.tabNames(false)
	}
	return theme.Spread(line, right, width)
}

func (m *model) tabNames(inFull bool) (line theme.Line) {
	for i, s := range m.screens() {
		switch number := fmt.Sprint(i + 1); {
		case s == m.screen:
			line = append(line, theme.CurrentTab.Of("["+number+" "+s.title()+"]")...)
		case inFull:
			line = theme.Join(line, theme.Accent.Of(" "+number), theme.Plain.Of(" "+s.title()+" "))
		default:
			line = append(line, theme.Accent.Of(" "+number)...)
		}
		if s == &m.findings && inFull {
			line = append(line, m.alarms()...)
		}
		line = append(line, theme.Gap(1)...)
	}
	return line
}

// alarms counts the findings that are worse than a note.
func (m *model) alarms() theme.Line {
	count := 0
	for _, finding := range m.Doctor.Findings {
		if finding.Severity > doctor.Note {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return severityRole(m.Doctor.Findings[0].Severity).Sprintf("(%d)", count)
}
