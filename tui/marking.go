package tui

import (
	"fmt"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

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

// filterInView is the filter that the rows on the screen are seen through.
func (m *model) filterInView() keyspace.Filter {
	switch m.screen {
	case &m.tree:
		return m.tree.here().within(m.filter)
	case &m.biggest:
		return m.filter
	}
	return keyspace.Filter{}
}

// markedRows returns what gives a row its sign: * if it is marked, and + if only a part of it is,
// since the mark was made under a narrower filter.
func (m *model) markedRows() func(keyRow) string {
	ranged, view := m.ranged(), m.filterInView()
	return func(row keyRow) string {
		switch at := m.marks.covering(view, row.Row); {
		case at >= 0 && hides(m.marks[at].under, view, row.Path):
			return "+"
		case at >= 0 || slices.ContainsFunc(ranged, func(r keyRow) bool { return r.id == row.id }):
			return "*"
		}
		return ""
	}
}

// unseenMarks warns of what a plan for the marks takes in although the screen does not show it.
func (m *model) unseenMarks() (warnings []string) {
	s, ok := m.screen.(keyScreen)
	if !ok {
		return nil
	}
	rows := s.keyRows()
	from, to := rows.window(rows.page)
	view, elsewhere, wider := m.filterInView(), 0, false
	for _, k := range m.marks {
		wider = wider || hides(view, k.under, k.Path)
		if !k.reaches(view) || !slices.ContainsFunc(rows.rows[from:to], func(r keyRow) bool { return r.Path == k.Path }) {
			elsewhere++
		}
	}
	if elsewhere > 0 {
		warnings = append(warnings, fmt.Sprintf("marks not on the screen: %d of %d; esc, then u clears them all", elsewhere, len(m.marks)))
	}
	if wider {
		warnings = append(warnings, "marks made before the filter also take in the keys that it hides")
	}
	return warnings
}

// whyUnmarkable says why the row under the cursor cannot be selected, if it cannot.
func (m *model) whyUnmarkable() string {
	_, listsKeys := m.screen.(keyScreen)
	switch row, ok := m.currentRow(); {
	case !listsKeys:
		return "Keys are chosen in 1 Overview, 2 Keys or 3 Biggest."
	case !ok:
		return "There is no key or group here to choose."
	case row.Kind == keyspace.OverflowRow:
		return "This row gathers groups that were past the memory budget, and cannot be marked."
	case row.gone():
		return groupIsGone
	}
	return ""
}

func (m *model) toggleMark() offer {
	if m.anchor != "" {
		return can("mark the range", m.endRange)
	}
	row, _ := m.currentRow()
	view := m.filterInView()
	if own := slices.IndexFunc(m.marks, func(k mark) bool { return k.reaches(view) && k.Path == row.Path }); own >= 0 {
		return can("unmark", func() { m.marks = slices.Delete(m.marks, own, own+1); m.moveCursor(1) })
	}
	if why := m.whyUnmarkable(); why != "" {
		return cannot(why)
	}
	if wider := m.marks.covering(view, row.Row); wider >= 0 {
		return cannot("This is marked as a part of " + brief(m.marks[wider].String()) + ".")
	}
	return can("mark", func() { m.marks = m.marks.with(view, row); m.moveCursor(1) })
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

func (m *model) endRange() { m.marks, m.anchor = m.marks.with(m.filterInView(), m.ranged()...), "" }

func (m *model) clearMarks() offer {
	if len(m.marks) == 0 {
		return cannot("Nothing is marked.")
	}
	return can("clear marks", func() { m.marks, m.anchor = nil, "" })
}

// chosen returns what a plan is for: the marks, or else the row under the cursor.
func (m *model) chosen() marks {
	chosen := m.marks.with(m.filterInView(), m.ranged()...)
	if row, ok := m.currentRow(); ok && len(chosen) == 0 {
		return chosen.with(m.filterInView(), row)
	}
	return chosen
}
