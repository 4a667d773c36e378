package theme

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Line is one row of styled text. Its methods return new lines and leave the old as they are.
type Line []span

type span struct {
	text  string
	width int
	role  Role
}

// Of returns text in this role. Control characters in it are spelt out.
func (r Role) Of(text string) Line {
	if text == "" {
		return nil
	}
	text = harmless(text)
	return Line{{text: text, width: ansi.StringWidthWc(text), role: r}}
}

// Sprintf returns formatted text in this role.
func (r Role) Sprintf(format string, args ...any) Line { return r.Of(fmt.Sprintf(format, args...)) }

// Repeat returns a glyph of one cell, that many times.
func (r Role) Repeat(glyph string, cells int) Line {
	if cells <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(harmless(glyph), cells), width: cells, role: r}}
}

// Gap returns blank cells.
func Gap(cells int) Line { return Plain.Repeat(" ", cells) }

// Join puts pieces side by side.
func Join(pieces ...Line) Line { return slices.Concat(pieces...) }

// Separate joins the pieces that are not empty, with a separator between them.
func Separate(separator Line, pieces ...Line) Line {
	var line Line
	for _, piece := range pieces {
		if len(line) > 0 && len(piece) > 0 {
			line = append(line, separator...)
		}
		line = append(line, piece...)
	}
	return line
}

// Dotted joins the pieces that are not empty with dots.
func Dotted(pieces ...Line) Line { return Separate(Dim.Of(" · "), pieces...) }

// Spread puts left and right at the two ends of the width. Left gives way if both do not fit.
func Spread(left, right Line, width int) Line {
	if len(right) == 0 {
		return left.Fit(width)
	}
	return Join(left.Fit(width-right.Width()-1), Gap(1), right).Fit(width)
}

// Width counts terminal cells.
func (l Line) Width() (cells int) {
	for _, s := range l {
		cells += s.width
	}
	return cells
}

// String returns the text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// As returns the same text, all in one role.
func (l Line) As(role Role) Line { return Line{{text: l.String(), width: l.Width(), role: role}} }

// Clip shortens a line that is wider than the width, and shows that it did.
func (l Line) Clip(width int) Line {
	switch {
	case width <= 0:
		return nil
	case l.Width() <= width:
		return l
	}
	head, _ := l.Cut(width - 1)
	return Join(head, Dim.Of("…"))
}

// Fit clips or pads the line to exactly the width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return Join(l, Gap(width-l.Width()))
}

// Right is [Line.Fit] with the padding on the left, for numbers.
func (l Line) Right(width int) Line {
	l = l.Clip(width)
	return Join(Gap(width-l.Width()), l)
}

// Cut splits the line after at most that many cells, never inside a wide character.
func (l Line) Cut(cells int) (head, tail Line) {
	for i, s := range l {
		if s.width > cells {
			kept := ansi.TruncateWc(s.text, max(0, cells), "")
			width := ansi.StringWidthWc(kept)
			return Join(l[:i], Line{{kept, width, s.role}}), Join(Line{{s.text[len(kept):], s.width - width, s.role}}, l[i+1:])
		}
		cells -= s.width
	}
	return l, nil
}

// Wrap breaks the line at spaces, or inside a word where that would leave most of a line empty.
func (l Line) Wrap(width int) []Line {
	width = max(2, width)
	var lines []Line
	for l.Width() > width {
		ahead, _ := l.Cut(width + 1)
		text := ahead.String()
		var head Line
		if space := strings.LastIndexByte(text, ' '); space > width/3 {
			head, l = l.Cut(ansi.StringWidthWc(text[:space]))
			_, l = l.Cut(1)
		} else if head, l = l.Cut(width); head.Width() == 0 {
			break
		}
		lines = append(lines, head)
	}
	return append(lines, l)
}

// Hang wraps text beside a label, and indents the further lines to match.
func Hang(label, text Line, width int) []Line {
	lines := text.Wrap(width - label.Width())
	for i, line := range lines {
		lines[i] = Join(label, line)
		label = Gap(label.Width())
	}
	return lines
}
