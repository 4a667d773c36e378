package theme

import "math"

// A sparkline stops short of a full cell, so that those of neighbouring lines stay apart.
var (
	sparks = []rune(" ▁▂▃▄▅▆▇")
	dots   = []rune(" ⣀⣤⣶⣿")
)

// Series is the history of a figure, oldest first. NaN is a gap.
type Series struct {
	Values []float64
	// Top is the value that fills a chart.
	Top float64
	// Role colours each value.
	Role func(value float64) Role
}

// Sparkline draws the latest values in one line, the newest on the right.
func (s Series) Sparkline(width int) Line { return s.draw(sparks, width, 1)[0] }

// Chart is a sparkline of several lines.
func (s Series) Chart(width, height int) []Line { return s.draw(dots, width, max(0, height)) }

func (s Series) draw(glyphs []rune, width, height int) []Line {
	values, perLine := s.Values[max(0, len(s.Values)-max(0, width)):], len(glyphs)-1
	lines := make([]Line, height)
	for y := range lines {
		lines[y] = Gap(width - len(values))
		var run []rune
		for x, value := range values {
			level := 0
			if !math.IsNaN(value) {
				level = max(1, steps(value/s.Top, perLine*height))
			}
			run = append(run, glyphs[min(perLine, max(0, level-perLine*(height-1-y)))])
			if role := s.Role(value); x == len(values)-1 || s.Role(values[x+1]) != role {
				lines[y], run = append(lines[y], role.Of(string(run))...), run[:0]
			}
		}
	}
	return lines
}
