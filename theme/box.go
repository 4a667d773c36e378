package theme

import "charm.land/lipgloss/v2"

// BoxMargin is the cells that a box's border and padding take from its width.
const BoxMargin = 4

// Block clips or pads lines to exactly the width and height.
func Block(lines []Line, width, height int) []Line {
	block := make([]Line, max(0, height))
	for i := range block {
		var line Line
		if i < len(lines) {
			line = lines[i]
		}
		block[i] = line.Fit(width)
	}
	return block
}

// Beside puts blocks side by side. Each must be of one width and they of one height.
func Beside(blocks ...[]Line) []Line {
	joined := make([]Line, len(blocks[0]))
	for _, block := range blocks {
		for i := range min(len(joined), len(block)) {
			joined[i] = append(joined[i], block[i]...)
		}
	}
	return joined
}

// Rule is a horizontal line with a title near its left end and a note near its right.
func Rule(title, note Line, width int) Line {
	padded := func(l Line) Line {
		if l.Width() == 0 {
			return nil
		}
		return Join(Gap(1), l, Gap(1))
	}
	note = padded(note.Clip(width - min(title.Width(), width/3) - 7))
	title = padded(title.Clip(width - note.Width() - 4))
	return Join(Dim.Of("─"), title, Dim.Repeat("─", width-title.Width()-note.Width()-2), note, Dim.Of("─")).Fit(width)
}

// Box draws a border of exactly the width and height around the lines.
func Box(title, note Line, lines []Line, width, height int) []Line {
	if height < 2 || width < BoxMargin {
		return Block(nil, width, height)
	}
	border := lipgloss.RoundedBorder()
	left, right := Dim.Of(border.Left+" "), Dim.Of(" "+border.Right)
	box := []Line{Join(Dim.Of(border.TopLeft), Rule(title, note, width-2), Dim.Of(border.TopRight))}
	for _, line := range Block(lines, width-BoxMargin, height-2) {
		box = append(box, Join(left, line, right))
	}
	return append(box, Join(Dim.Of(border.BottomLeft), Dim.Repeat(border.Bottom, width-2), Dim.Of(border.BottomRight)))
}

// Overlay draws a block over the middle of a dimmed background of the given width.
func Overlay(background, block []Line, width int) []Line {
	top := (len(background) - len(block)) / 2
	merged := make([]Line, len(background))
	for y, line := range background {
		merged[y] = line.As(Dim)
		if y < top || y >= top+len(block) {
			continue
		}
		over := block[y-top]
		x := (width - over.Width()) / 2
		before, _ := merged[y].Cut(x)
		_, after := merged[y].Cut(x + over.Width())
		after, _ = after.Cut(width - x - over.Width())
		merged[y] = Join(before.Fit(x), over, after)
	}
	return merged
}
