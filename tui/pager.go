package tui

import "github.com/rdtop/rdtop/theme"

// pager is a window of text that scrolls.
type pager struct {
	title   theme.Line
	content func(width int) []theme.Line
	// widest is the most cells of text in a line; zero gives the usual width.
	widest int
	scroll

	lines []theme.Line
	width int
}

// scroll is the part of some lines that is in view.
type scroll struct{ top, page, count int }

func (s *scroll) move(by int) { s.top = max(0, min(s.top+by, s.count-s.page)) }

// show returns the lines in view, and says so if there are others.
func (s *scroll) show(lines []theme.Line, height int) (shown []theme.Line, note theme.Line) {
	s.count, s.page = len(lines), max(1, height)
	s.move(0)
	end := min(s.count, s.top+s.page)
	if s.count > s.page {
		note = theme.Accent.Sprintf("↑↓ %d-%d of %d", s.top+1, end, s.count)
	}
	return lines[s.top:end], note
}

func (p *pager) bindings(m *model) []binding {
	return append(scrolling(p.page, p.move), bind("", can("close", m.pop), "esc", "enter", "?", "i", "tab", "left", "h"))
}

func (p *pager) draw(_ *model, width, height int) []theme.Line {
	if width = min(width, max(dialogWidth, p.widest+theme.BoxMargin)); width != p.width {
		p.width, p.lines = width, p.content(width-theme.BoxMargin)
	}
	shown, note := p.show(p.lines, height-2)
	return boxed(p.title, note, shown, width, height)
}

// read offers to open text in a pager.
func (m *model) read(title string, content func(width int) []theme.Line) offer {
	return can("", func() { m.push(&pager{title: theme.Heading.Of(title), content: content}) })
}
