package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// orders are the ways to sort rows. Rows arrive largest first, and ties keep that order.
var orders = []struct {
	name    string
	compare func(a, b *keyRow) int
}{
	{"size", func(a, b *keyRow) int { return cmp.Compare(b.Bytes, a.Bytes) }},
	{"count", func(a, b *keyRow) int {
		return cmp.Or(cmp.Compare(b.Keys, a.Keys), cmp.Compare(elements(b), elements(a)))
	}},
	{"size without a TTL", func(a, b *keyRow) int { return cmp.Compare(b.NoTTLBytes, a.NoTTLBytes) }},
	{"growth", func(a, b *keyRow) int { return cmp.Compare(b.Change.Value.Bytes, a.Change.Value.Bytes) }},
	{"name", func(a, b *keyRow) int { return cmp.Compare(a.id, b.id) }},
}

func elements(row *keyRow) int64 {
	if row.Record == nil {
		return 0
	}
	return row.Record.Elements.Value
}

// sorted orders pointers and not the rows themselves, which are large.
func sorted(rows []keyspace.Row, order int) []keyRow {
	all := asKeyRows(rows)
	ranks := make([]*keyRow, len(all))
	for i := range all {
		ranks[i] = &all[i]
	}
	slices.SortStableFunc(ranks, orders[order].compare)
	return mapped(ranks, func(row *keyRow) keyRow { return *row })
}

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

func (m *model) nextOrder() offer {
	return m.onKeys("sort", func() {
		m.order = around(m.order+1, len(orders))
		if orders[m.order].name == "growth" && !m.Compared {
			m.order++
		}
		m.screen.refresh(m)
	})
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
