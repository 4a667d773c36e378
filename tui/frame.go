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

// pane is a titled part of a screen.
type pane struct {
	title theme.Line
	// note is asked for after the content, since it can tell the position in a list.
	note    func() theme.Line
	content func(width, height int) []theme.Line
}

// trim is the lines that a pane's title or border takes.
func (m *model) trim() int {
	if m.roomy() {
		return 2
	}
	return 1
}

// drawPane draws a pane in a box where there is room, and under a rule where there is not.
func (m *model) drawPane(p pane, width, height int) []theme.Line {
	if height <= 0 {
		return nil
	}
	margin := 2
	if m.roomy() {
		margin = theme.BoxMargin
	}
	content := p.content(width-margin, height-m.trim())
	var note theme.Line
	if p.note != nil {
		note = p.note()
	}
	if room := height - m.trim(); len(content) > room && room > 0 {
		content[room-1] = theme.Spread(content[room-1], theme.Dim.Of("…"), width-margin)
	}
	if m.roomy() {
		return theme.Box(p.title, note, content, width, height)
	}
	lines := []theme.Line{theme.Rule(p.title, note, width)}
	for _, line := range content {
		lines = append(lines, indent(line))
	}
	return theme.Block(lines, width, height)
}

// listAndDetail puts a detail pane beside a list in a wide window, and under it in a narrow one.
func (m *model) listAndDetail(list, detail pane, detailHeight, width, height int) []theme.Line {
	if m.roomy() {
		side := min(72, width*2/5)
		return theme.Beside(m.drawPane(list, width-side, height), m.drawPane(detail, side, height))
	}
	if height < 12 {
		detailHeight = 0
	}
	return m.stacked(list, detail, min(detailHeight, height-5), width, height)
}

func (m *model) stacked(upper, lower pane, lowerHeight, width, height int) []theme.Line {
	lowerHeight = max(0, lowerHeight)
	return append(m.drawPane(upper, width, height-lowerHeight), m.drawPane(lower, width, lowerHeight)...)
}
