package tui

import (
	"cmp"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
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

func (m *model) nextOrder() offer {
	return m.onKeys("sort", func() {
		m.order = around(m.order+1, len(orders))
		if orders[m.order].name == "growth" && !m.Compared {
			m.order++
		}
		m.screen.refresh(m)
	})
}
