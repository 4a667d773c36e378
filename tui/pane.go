package tui

import (
	"github.com/rdtop/rdtop/theme"
)

// pane is a titled part of a screen.
type pane struct {
	title theme.Line
	// note is asked for after the content, since it can tell the position in a list.
	note    func() theme.Line
	content func(width, height int) []theme.Line
}

// textPane holds lines that have been laid out already.
func textPane(title string, lines []theme.Line) pane {
	return pane{title: theme.Heading.Of(title), content: func(int, int) []theme.Line { return lines }}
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
		last, _ := content[room-1].Cut(width - margin - 2)
		content[room-1] = theme.Spread(last, theme.Dim.Of("…"), width-margin)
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
