package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// longestListing bounds the keys that are listed on demand.
const longestListing = 2000

// listing is keys that a scan of their own has found. The tree keeps only a group's largest.
type listing struct {
	records []keyspace.Record
	// text is what was searched for, if anything was.
	text string
}

func (l *listing) rows(filter keyspace.Filter) (rows []keyspace.Row) {
	for i := range l.records {
		if filter.Shows(&l.records[i]) {
			rows = append(rows, keyspace.KeyRowOf(l.records[i]))
		}
	}
	return rows
}

func (l *listing) extent() theme.Line {
	found := counted(int64(len(l.records)), "key")
	if l.text != "" {
		found += " with " + l.text
	}
	if len(l.records) == longestListing {
		return theme.Warning.Of("the first " + found)
	}
	return theme.Dim.Of("found " + found)
}

// listMore scans for the keys of the place in view that pass the filters. From another screen
// than Keys, it looks among all keys.
func (m *model) listMore() offer {
	p, hint := m.tree.here(), ""
	if m.screen != &m.tree {
		p = m.tree.trail[0]
	}
	switch {
	case !m.filterable() || m.Keys == nil:
		return cannot("Open a group in 2 Keys first, or give a part of a name after /.")
	case p.path.Kind == keyspace.OverflowRow:
		return cannot("These keys have no group to list them by. At the top, / finds keys by name.")
	case m.filter.Text != "":
		hint = "find all"
	case p.holdsKeys() && p.listing == nil:
		hint = "list more"
	}
	return offer{hint: hint, run: func() tea.Cmd {
		within, filter := p.selector(), p.within(m.filter)
		if p.path.Kind != 0 && filter.ShowsText(p.path.String) {
			filter.Text = ""
		}
		return await(m, "Listing keys", func(ctx context.Context, w *waiting) ([]keyspace.Record, error) {
			return m.session.List(ctx, within, filter, longestListing, w.watch("Scanning"))
		}, func(records []keyspace.Record, _ *waiting) tea.Cmd {
			m.pop()
			if m.tree.closeListing(); m.screen != &m.tree {
				m.tree.trail = m.tree.trail[:1]
			}
			m.tree.trail = append(m.tree.trail, &place{path: p.path, finding: p.finding, scope: p.scope, view: p.view, listing: &listing{records, filter.Text}})
			m.filter.Text = filter.Text
			m.show(&m.tree)
			return nil
		})
	}}
}

// selector returns the keys that a place stands for.
func (p *place) selector() *keyspace.Selector {
	if group, ok := p.group(); ok {
		return group.Selector()
	}
	switch {
	case p.finding != nil:
		return p.finding.Selector
	case p.path.Kind != 0:
		return &keyspace.Selector{Groups: []keyspace.GroupRule{{Group: p.path.Group, DB: keyspace.Some(p.path.DB)}}}
	}
	return &keyspace.Selector{}
}

// closeListing leaves a listing, which no scan would bring up to date.
func (t *treeScreen) closeListing() {
	if t.here().listing != nil {
		t.trail = t.trail[:len(t.trail)-1]
	}
}
