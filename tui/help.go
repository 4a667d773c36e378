package tui

import (
	"strings"

	"github.com/rdtop/rdtop/theme"
)

const (
	helpKeysWidth   = 18
	helpColumnWidth = 62
)

func (m *model) showHelp() {
	sections := m.sections()
	m.push(&pager{title: theme.Heading.Of("Help"), widest: 2*helpColumnWidth + 2, content: func(width int) []theme.Line {
		if width < 2*helpColumnWidth {
			return helpLines(sections, width)
		}
		left, right := helpLines(sections[:2], helpColumnWidth), helpLines(sections[2:3], helpColumnWidth)
		left, right = append(left, helpLines(sections[3:4], helpColumnWidth)...), append(right, helpLines(sections[4:], helpColumnWidth)...)
		height := max(len(left), len(right))
		return theme.Beside(theme.Block(left, helpColumnWidth+2, height), theme.Block(right, helpColumnWidth, height))
	}})
}

// helpLines dims the keys that would do nothing now.
func helpLines(sections []section, width int) (lines []theme.Line) {
	for _, s := range sections {
		lines = append(lines, theme.Strong.Of(s.title))
		for _, b := range s.bindings {
			keys, help := theme.Heading, theme.Plain
			if b.why != "" {
				keys, help = theme.Dim, theme.Dim
			}
			lines = append(lines, theme.Hang(keys.Of(" "+strings.Join(b.keys, " ")).Fit(helpKeysWidth), help.Of(b.help), width)...)
		}
		lines = append(lines, nil)
	}
	return lines
}
