package tui

import (
	"slices"
	"strings"

	"github.com/rdtop/rdtop/theme"
)

const (
	helpKeysWidth   = 19
	helpColumnWidth = 58
)

func (m *model) showHelp() {
	// The keys of a running job lead the footer, but not the help.
	sections := m.sections()
	sections = slices.Concat(sections[1:3], sections[:1], sections[3:])
	m.push(&pager{title: theme.Heading.Of("Help"), widest: 2*helpColumnWidth + 2, content: func(width int) []theme.Line {
		if width < 2*helpColumnWidth {
			return helpLines(sections, width)
		}
		left, right := helpLines(sections[:2], helpColumnWidth), helpLines(sections[2:], helpColumnWidth)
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
