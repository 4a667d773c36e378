// Package report writes results as text, JSON, CSV and HTML.
package report

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// JSON writes a result as indented JSON.
func JSON[T any](w io.Writer, result T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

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
