package tui

import (
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// biggestScreen ranks single keys, of every type or of one.
type biggestScreen struct {
	list[keyRow]
	// of is the type in view; empty is all.
	of    keyspace.Type
	types []keyspace.Type
	seen  viewpoint
}

func (*biggestScreen) title() string            { return "Biggest" }
func (b *biggestScreen) focus() *cursor         { return &b.cursor }
func (b *biggestScreen) keyRows() *list[keyRow] { return &b.list }

func (b *biggestScreen) refresh(m *model) {
	if m.Keys == nil || b.seen == m.viewpoint() {
		return
	}
	b.seen, b.types = m.viewpoint(), append([]keyspace.Type{""}, m.Keys.Types()...)
	if !slices.Contains(b.types, b.of) {
		b.types = append(b.types, b.of)
	}
	b.set(sorted(mapped(m.Keys.Narrow(m.filter).Biggest(b.of), keyspace.KeyRowOf), m.order))
}

func (b *biggestScreen) open(m *model) offer { return m.inspect().named("inspect") }

func (b *biggestScreen) turn(m *model, by int) offer {
	if len(b.types) < 2 {
		return cannot("No key's type is known yet.")
	}
	return can("type", func() {
		*b = biggestScreen{of: b.types[around(slices.Index(b.types, b.of)+by, len(b.types))]}
		m.show(b)
	})
}

func (b *biggestScreen) draw(m *model, width, height int) []theme.Line {
	names := []string{"all"}
	for _, t := range b.types[min(1, len(b.types)):] {
		names = append(names, string(t))
	}
	return m.withKeyDetail(pane{
		title: viewStrip(names, max(0, slices.Index(b.types, b.of))),
		note:  func() theme.Line { return theme.Dotted(m.outdatedNote(), m.filterNote(m.filter), b.position()) },
		content: func(width, height int) []theme.Line {
			return m.recordTable(b.rows, m.whyNoKeys(true)).draw(&b.list, width, height)
		},
	}, b.seen, width, height)
}
