// Package theme draws text for a terminal: colours by role, glyphs, boxes, gauges and charts.
// Everything is built from [Line] values, so no text can carry an escape sequence to the screen.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Role is what a piece of text means. Roles use the terminal's own 16 colours, so that they
// read on a light and on a dark background.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Dim
	Strong
	Accent
	Heading
	Good
	Warning
	Critical
	Marked
	Cursor
	CurrentTab
	NoteBadge
	WarningBadge
	CriticalBadge
)

var styles = [...]lipgloss.Style{
	Plain:         lipgloss.NewStyle(),
	Dim:           lipgloss.NewStyle().Faint(true),
	Strong:        lipgloss.NewStyle().Bold(true),
	Accent:        lipgloss.NewStyle().Foreground(lipgloss.Cyan),
	Heading:       lipgloss.NewStyle().Foreground(lipgloss.Cyan).Bold(true),
	Good:          lipgloss.NewStyle().Foreground(lipgloss.Green),
	Warning:       lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	Critical:      lipgloss.NewStyle().Foreground(lipgloss.Red),
	Marked:        lipgloss.NewStyle().Foreground(lipgloss.Magenta).Bold(true),
	Cursor:        lipgloss.NewStyle().Reverse(true),
	CurrentTab:    lipgloss.NewStyle().Foreground(lipgloss.Cyan).Bold(true).Underline(true),
	NoteBadge:     lipgloss.NewStyle().Foreground(lipgloss.Cyan).Bold(true).Reverse(true),
	WarningBadge:  lipgloss.NewStyle().Foreground(lipgloss.Yellow).Bold(true).Reverse(true),
	CriticalBadge: lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true).Reverse(true),
}

// escapes holds what each style puts around its text. A frame has hundreds of spans, and
// asking Lip Gloss for each one would be most of the cost of drawing it.
var escapes = func() (all [len(styles)]struct{ open, shut string }) {
	for role, style := range styles {
		all[role].open, all[role].shut, _ = strings.Cut(style.Render("x"), "x")
	}
	return all
}()

// Render turns lines into the text of a frame.
func Render(lines []Line) string {
	var frame strings.Builder
	for i, line := range lines {
		if i > 0 {
			frame.WriteByte('\n')
		}
		for _, s := range line {
			frame.WriteString(escapes[s.role].open)
			frame.WriteString(s.text)
			frame.WriteString(escapes[s.role].shut)
		}
	}
	return frame.String()
}
