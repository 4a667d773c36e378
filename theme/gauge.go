package theme

import "math"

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
