package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

func (m *model) filterable() bool { return m.screen == &m.tree || m.screen == &m.biggest }

func (m *model) narrow(filter keyspace.Filter) {
	m.filter = filter
	m.screen.refresh(m)
}

// onKeys offers a change of view that applies to Keys and Biggest. From elsewhere it goes to Keys.
func (m *model) onKeys(hint string, do func()) offer {
	if m.filterable() {
		return can(hint, do)
	}
	return can("", func() { m.show(&m.tree); do() })
}

func (m *model) filterByTTL() offer {
	filter := m.filter
	filter.NoTTL = !filter.NoTTL
	return m.onKeys("no TTL", func() { m.narrow(filter) })
}

func (m *model) filterByNode() offer {
	if m.Keys == nil || len(m.Keys.Nodes()) < 2 {
		return cannot("All the keys are on one node.")
	}
	nodes, filter := append(m.Keys.Nodes(), ""), m.filter
	filter.Node = nodes[around(slices.Index(nodes, filter.Node)+1, len(nodes))]
	return m.onKeys("node", func() { m.narrow(filter) })
}

func (m *model) filterByName() offer {
	return m.onKeys("filter", func() { m.push(&filterPrompt{newField(m.filter.Text)}) })
}

// filterNote names the filters and the order in force.
func (m *model) filterNote(filter keyspace.Filter) theme.Line {
	var parts []theme.Line
	if filter.Text != "" {
		parts = append(parts, theme.Warning.Of("/"+filter.Text))
	}
	if filter.NoTTL {
		parts = append(parts, theme.Warning.Of("no TTL only"))
	}
	if filter.Node != "" {
		parts = append(parts, theme.Warning.Of("node "+filter.Node))
	}
	if m.order > 0 {
		parts = append(parts, theme.Plain.Of("by "+orders[m.order].name))
	}
	return theme.Dotted(parts...)
}

// filterPrompt edits the name filter in the status line, while the rows follow.
type filterPrompt struct{ field *field }

func (p *filterPrompt) bindings(m *model) []binding {
	keep := can("keep", m.pop)
	if _, shown := m.currentRow(); !shown && m.filter.Text != "" {
		if find := m.listMore(); find.why == "" {
			keep = offer{hint: "find keys with this in their name", run: func() tea.Cmd { m.pop(); return find.run() }}
		}
	}
	return []binding{
		bind("", keep, "enter", "down"),
		bind("", can("clear", func() { m.pop(); m.filterText("") }), "esc"),
	}
}

func (p *filterPrompt) input(m *model, msg tea.Msg) tea.Cmd {
	cmd := p.field.edit(msg)
	m.filterText(p.field.text())
	return cmd
}

func (m *model) filterText(text string) {
	filter := m.filter
	filter.Text = text
	m.narrow(filter)
}
