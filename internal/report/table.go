package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// figureTable lays out rows of figures, aligned to the right, each ending in a name.
func figureTable(rows [][]string) string {
	widths := make([]int, len(rows[0])-1)
	for _, row := range rows {
		for column := range widths {
			widths[column] = max(widths[column], ansi.StringWidth(row[column]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for column, width := range widths {
			text.WriteString(strings.Repeat(" ", width-ansi.StringWidth(row[column])) + row[column] + "  ")
		}
		text.WriteString(row[len(widths)] + "\n")
	}
	return text.String()
}
