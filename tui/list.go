package tui

import (
	"slices"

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
	return theme.Dim.Sprintf("%d of %d", c.at+1, c.count)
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

// column is one column of a table. A column without a width takes what the others leave.
type column[R any] struct {
	title string
	width int
	right bool
	// from is the narrowest table that has room for this column.
	from int
	cell func(R) theme.Line
}

// table says how to draw a list.
type table[R row] struct {
	columns []column[R]
	// marked, if set, says which rows are marked.
	marked func(R) bool
	// empty stands in for a list without rows.
	empty theme.Line
}

const gutter = 2

func (t table[R]) draw(l *list[R], width, height int) []theme.Line {
	if len(l.rows) == 0 {
		return notice(t.empty, width, height)
	}
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c column[R]) bool { return c.from > width })
	spare := width - gutter - (len(columns) - 1)
	for _, c := range columns {
		spare -= c.width
	}
	cells := func(text func(column[R]) theme.Line) (line theme.Line) {
		for _, c := range columns {
			switch cell := text(c); {
			case c.width == 0:
				line = append(line, cell.Fit(spare)...)
			case c.right:
				line = append(line, cell.Right(c.width)...)
			default:
				line = append(line, cell.Fit(c.width)...)
			}
			line = append(line, theme.Gap(1)...)
		}
		line, _ = line.Cut(width - gutter)
		return line
	}
	var lines []theme.Line
	if height > 2 {
		lines = append(lines, theme.Join(theme.Gap(gutter), cells(func(c column[R]) theme.Line { return theme.Dim.Of(c.title) })))
	}
	from, to := l.window(height - len(lines))
	for at := from; at < to; at++ {
		r := l.rows[at]
		line := cells(func(c column[R]) theme.Line { return c.cell(r) })
		pointer, mark := theme.Gap(1), theme.Gap(1)
		if t.marked != nil && t.marked(r) {
			mark, line = theme.Marked.Of("*"), line.As(theme.Marked)
		}
		if at == l.at {
			pointer, line = theme.Heading.Of(">"), line.As(theme.Cursor)
		}
		lines = append(lines, theme.Join(pointer, mark, line))
	}
	return lines
}

// notice centres a message in an area that has nothing else to show.
func notice(text theme.Line, width, height int) []theme.Line {
	wrapped := text.Wrap(min(width, 64))
	lines := make([]theme.Line, max(0, (height-len(wrapped))/2))
	for _, line := range wrapped {
		lines = append(lines, theme.Join(theme.Gap((width-line.Width())/2), line))
	}
	return lines
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
