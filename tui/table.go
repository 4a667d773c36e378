package tui

import (
	"slices"

	"github.com/rdtop/rdtop/theme"
)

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
	// marked, if set, gives the sign of a marked row, and nothing for any other.
	marked func(R) string
	// faded dims figures that no longer hold.
	faded bool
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
		if t.faded {
			line = line.As(theme.Dim)
		}
		if t.marked != nil {
			if sign := t.marked(r); sign != "" {
				mark, line = theme.Marked.Of(sign), line.As(theme.Marked)
			}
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
