package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// faceted is a screen with several views side by side.
type faceted interface {
	// turn names what the views differ in, and shows the next or the previous one.
	turn(m *model, by int) offer
}

// viewStrip names a screen's views, and picks out the one that is shown.
func viewStrip(names []string, current int) theme.Line {
	strip := make([]theme.Line, len(names))
	for i, name := range names {
		if strip[i] = theme.Dim.Of(name); i == current {
			strip[i] = theme.Heading.Of("[" + name + "]")
		}
	}
	return theme.Separate(theme.Gap(2), strip...)
}

func (m *model) moveCursor(by int) {
	c := m.screen.focus()
	pastTop := c.at == 0 && by < 0
	c.move(by)
	c.placed = !pastTop
}

func (m *model) sideways(by int) offer {
	o := m.screen.open(m)
	if views, ok := m.screen.(faceted); ok {
		o = views.turn(m, by)
		if by > 0 {
			return o
		}
	} else if by < 0 {
		o = m.back()
	}
	return o.named("")
}

func (m *model) back() offer {
	switch {
	case m.anchor != "":
		return can("cancel", func() { m.anchor = "" })
	case m.screen == &m.tree && len(m.tree.trail) > 1:
		return can("back", func() { m.tree.ascend(m) })
	case m.filterable() && m.filter != keyspace.Filter{}:
		return can("show all", func() { m.narrow(keyspace.Filter{}) })
	case m.screen == &m.findings && m.findings.view != findingsView:
		return can("back", func() { m.findings.view = findingsView })
	}
	return can("", func() { m.show(&m.overview) })
}

func (m *model) copyText() offer {
	var text string
	if row, ok := m.currentRow(); ok {
		text = row.String()
	} else if m.screen == &m.findings {
		text = m.findings.copyable()
	} else if job, ok := m.history.current(); ok && m.screen == &m.history {
		text = string(job.ID)
	}
	if text == "" {
		return cannot("There is nothing to copy here.")
	}
	return offer{run: func() tea.Cmd {
		m.say(theme.Join(theme.Good.Of("Sent to the terminal's clipboard: "), theme.Plain.Of(brief(text))))
		return tea.SetClipboard(text)
	}}
}
