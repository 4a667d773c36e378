package theme

import "math"

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// steps scales a fraction to whole steps. Anything above zero shows as at least one.
func steps(fraction float64, most int) int {
	if !(fraction > 0) {
		return 0
	}
	return min(most, max(1, int(math.Round(min(1, fraction)*float64(most)))))
}

// Gauge is a bar that is filled to the fraction.
func Gauge(role Role, fraction float64, width int) Line {
	return Stack(width, Part{Role: role, Fraction: fraction})
}

// Part is one stretch of a stacked bar.
type Part struct {
	Role     Role
	Fraction float64
}

// Stack is a bar of several parts, one after the other.
func Stack(width int, parts ...Part) Line {
	var bar Line
	var sum float64
	for _, part := range parts {
		if part.Fraction > 0 {
			sum += part.Fraction
			bar = append(bar, part.Role.Repeat("■", steps(sum, width)-bar.Width())...)
		}
	}
	return Join(bar, Dim.Repeat("·", width-bar.Width()))
}

// Chart draws the latest values as columns, the newest on the right, scaled so that top
// fills the height. NaN is a gap. A chart one line high is a sparkline.
func Chart(role Role, values []float64, top float64, width, height int) []Line {
	values = values[max(0, len(values)-max(0, width)):]
	lines := make([]Line, height)
	for y := range lines {
		cells := make([]rune, len(values))
		for x, value := range values {
			level := 0
			if !math.IsNaN(value) {
				level = max(1, steps(value/top, 8*height))
			}
			cells[x] = eighths[min(8, max(0, level-8*(height-1-y)))]
		}
		lines[y] = Join(Gap(width-len(values)), role.Of(string(cells)))
	}
	return lines
}
