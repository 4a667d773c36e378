package tui

import (
	"slices"

	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// cursor is a position in a list, and the part of the list that is in view.
type cursor struct {
	at, count int
	top, page int
	// placed is set once the user has moved. Until then the cursor stays on the first row.
	placed bool
}

func (c *cursor) move(by int) {
	c.at, c.placed = max(0, min(c.count-1, c.at+by)), true
}

func (c *cursor) rewind() { c.at, c.placed = 0, false }

// window returns the rows to draw in that many lines, scrolling no more than it must.
func (c *cursor) window(height int) (from, to int) {
	c.page = max(1, height)
	c.top = max(0, min(c.top, c.at, c.count-c.page), c.at-c.page+1)
	return c.top, min(c.count, c.top+max(0, height))
}

// position says where the cursor is, if the list does not fit.
func (c *cursor) position() theme.Line {
	if c.count <= c.page {
		return nil
	}
	return theme.Dim.Of(units.Count(int64(c.at+1)) + " of " + units.Count(int64(c.count)))
}

// row is an item that stays the same item while its figures and its rank change.
type row interface{ identity() string }

// list is rows with a cursor that follows its row when they reorder.
type list[R row] struct {
	cursor
	rows []R
	// wanted is a row to go to as soon as it appears.
	wanted string
}

// withoutCursor returns a list that is only looked at.
func withoutCursor[R row](rows []R) *list[R] {
	return &list[R]{cursor: cursor{at: -1, count: len(rows)}, rows: rows}
}

func (l *list[R]) set(rows []R) {
	if current, ok := l.current(); ok && l.placed && l.wanted == "" {
		l.wanted = current.identity()
	}
	l.rows, l.count = rows, len(rows)
	if at := l.find(l.wanted); at >= 0 {
		l.at, l.placed = at, true
	}
	l.at = max(0, min(l.at, l.count-1))
	if l.count > 0 {
		l.wanted = ""
	}
}

func (l *list[R]) find(identity string) int {
	return slices.IndexFunc(l.rows, func(r R) bool { return r.identity() == identity })
}

func (l *list[R]) current() (r R, ok bool) {
	if l.at >= len(l.rows) {
		return r, false
	}
	return l.rows[l.at], true
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
