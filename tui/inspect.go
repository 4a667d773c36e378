package tui

import (
	"context"
	"math"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// inspect opens the row under the cursor in full. For a key, that reads a part of its value.
func (m *model) inspect() offer {
	row, ok := m.currentRow()
	switch {
	case ok && row.Record != nil:
		return m.inspectKey(row.Record.Key())
	case ok:
		return m.read(pathLine(row.Path).String(), func(width int) []theme.Line { return m.describeRow(row.Row, width, math.MaxInt) })
	case m.filterable() && m.filter.Text != "" && m.Keys != nil:
		return m.inspectKey(keyspace.Key{DB: m.session.DB(), Name: keyspace.ParseName(m.filter.Text)})
	case m.screen == &m.findings:
		return m.findings.inFull(m)
	case m.screen == &m.history:
		return m.history.open(m).named("")
	}
	return cannot("There is nothing to inspect.")
}

func (m *model) inspectKey(key keyspace.Key) offer {
	return offer{run: func() tea.Cmd {
		title := keyName(key.Name)
		return await(m, title, func(ctx context.Context, _ *waiting) (keyspace.Inspection, error) {
			return m.session.Inspect(ctx, key)
		}, func(found keyspace.Inspection, _ *waiting) tea.Cmd {
			m.replace(&pager{title: theme.Heading.Of(title), content: func(width int) []theme.Line {
				return append(m.describeRecord(&found.Record, width), preview(&found, width)...)
			}})
			return nil
		})
	}}
}

func preview(found *keyspace.Inspection, width int) []theme.Line {
	note := theme.Dim.Of("all of it")
	if found.Truncated {
		note = theme.Dim.Of("only a part")
	}
	if len(found.Preview) == 0 {
		note = nil
	}
	lines := []theme.Line{theme.Rule(theme.Heading.Of("Value"), note, width)}
	labels := 0
	for _, item := range found.Preview {
		if item.Label != "" {
			labels = max(labels, min(width/3, theme.Plain.Of(keyspace.Spell(item.Label)).Width())+2)
		}
	}
	for _, item := range found.Preview {
		label := theme.Accent.Of(keyspace.Spell(item.Label)).Clip(labels - 2).Fit(labels)
		if labels == 0 && found.Type != keyspace.String {
			label = theme.Dim.Of("· ")
		}
		lines = append(lines, theme.Hang(label, theme.Plain.Of(keyspace.Spell(item.Value)), width)...)
	}
	if found.Note != "" {
		lines = append(lines, theme.Warning.Of(found.Note).Wrap(width)...)
	}
	return lines
}
