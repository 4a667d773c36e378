package tui

import (
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// mark is a selector, with the row that it was made from.
type mark struct {
	keyspace.Path
	bytes    int64
	selector *keyspace.Selector
}

// covers reports whether the mark takes in the row, as itself or as a part of a wider one.
func (k mark) covers(row keyspace.Row) bool {
	switch {
	case k.Path == row.Path:
		return true
	case k.DB != row.DB:
		return false
	case row.Record != nil:
		return k.selector.Match(row.Record)
	}
	holds := func(group keyspace.Group) bool { return group.Covers(row.Group) }
	return slices.ContainsFunc(k.selector.Groups, func(rule keyspace.GroupRule) bool {
		return holds(rule.Group) && !slices.ContainsFunc(rule.Without, holds)
	})
}

type marks []mark

func (ms marks) covering(row keyspace.Row) int {
	return slices.IndexFunc(ms, func(k mark) bool { return k.covers(row) })
}

// with returns the marks and those of the rows that can be marked and are not yet.
func (ms marks) with(rows ...keyRow) marks {
	ms = slices.Clip(ms)
	for _, row := range rows {
		if row.Kind != keyspace.OverflowRow && ms.covering(row.Row) < 0 {
			ms = append(ms, mark{row.Path, row.Bytes, row.Selector()})
		}
	}
	return ms
}

func (ms marks) selector() *keyspace.Selector {
	return keyspace.Union(mapped(ms, func(k mark) *keyspace.Selector { return k.selector })...)
}

func (ms marks) summary() theme.Line {
	if len(ms) == 0 {
		return nil
	}
	var bytes int64
	for _, k := range ms {
		bytes += k.bytes
	}
	return theme.Marked.Sprintf("* %d marked, ~%s", len(ms), units.Bytes(bytes))
}

// keyScreen is a screen whose rows are keys or groups.
type keyScreen interface{ keyRows() *list[keyRow] }

func (m *model) currentRow() (keyRow, bool) {
	if s, ok := m.screen.(keyScreen); ok {
		return s.keyRows().current()
	}
	return keyRow{}, false
}

// ranged returns the rows from the anchor to the cursor.
func (m *model) ranged() []keyRow {
	s, ok := m.screen.(keyScreen)
	if !ok || m.anchor == "" {
		return nil
	}
	rows := s.keyRows()
	anchor := rows.find(m.anchor)
	if anchor < 0 {
		return nil
	}
	return rows.rows[min(anchor, rows.at) : max(anchor, rows.at)+1]
}

// markedRows returns the test that a table draws its marks by.
func (m *model) markedRows() func(keyRow) bool {
	ranged := m.ranged()
	return func(row keyRow) bool {
		return m.marks.covering(row.Row) >= 0 || slices.ContainsFunc(ranged, func(r keyRow) bool { return r.Path == row.Path })
	}
}

// whyUnmarkable says why the row under the cursor cannot be selected, if it cannot.
func (m *model) whyUnmarkable() string {
	switch row, ok := m.currentRow(); {
	case !ok:
		return "Put the cursor on a key or a group first, in Overview, Keys or Biggest."
	case row.Kind == keyspace.OverflowRow:
		return "This row gathers groups that were past the memory budget, and cannot be marked."
	}
	return ""
}

func (m *model) toggleMark() offer {
	if m.anchor != "" {
		return can("mark the range", m.endRange)
	}
	if why := m.whyUnmarkable(); why != "" {
		return cannot(why)
	}
	row, _ := m.currentRow()
	if own := slices.IndexFunc(m.marks, func(k mark) bool { return k.Path == row.Path }); own >= 0 {
		return can("unmark", func() { m.marks = slices.Delete(m.marks, own, own+1); m.moveCursor(1) })
	}
	if wider := m.marks.covering(row.Row); wider >= 0 {
		return cannot("This is marked as a part of " + brief(m.marks[wider].String()) + ".")
	}
	return can("mark", func() { m.marks = m.marks.with(row); m.moveCursor(1) })
}

func (m *model) markRange() offer {
	if m.anchor != "" {
		return can("", m.endRange)
	}
	if why := m.whyUnmarkable(); why != "" {
		return cannot(why)
	}
	row, _ := m.currentRow()
	return can("", func() { m.anchor = row.identity(); m.moveCursor(0) })
}

func (m *model) endRange() { m.marks, m.anchor = m.marks.with(m.ranged()...), "" }

func (m *model) clearMarks() offer {
	if len(m.marks) == 0 {
		return cannot("Nothing is marked.")
	}
	return can("clear marks", func() { m.marks, m.anchor = nil, "" })
}

// chosen returns what a plan is for: the marks, or else the row under the cursor.
func (m *model) chosen() marks {
	chosen := m.marks.with(m.ranged()...)
	if row, ok := m.currentRow(); ok && len(chosen) == 0 {
		return chosen.with(row)
	}
	return chosen
}
