package namelist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// headerLines is how far down a header may be, under a title or blank lines.
const headerLines = 20

// layout is what a header says of a table.
type layout struct {
	line      int
	delimiter rune
	// db is -1 where there is no such column.
	key, db, columns int
	// padded is set where the header has spaces around its cells, so that the rows will too.
	padded bool
	// repeats is set where two columns could be the key, or the database.
	repeats bool
}

var headlessRow = regexp.MustCompile(`^"?\d+"?[,;\t]"?(string|list|set|zset|hash|stream)"?[,;\t]`)

// findHeader returns nil for a plain list. Below the first line a header needs a second known
// column or a row of its own width under it, so that a key that is called "key" stays a name.
func findHeader(head string) (*layout, error) {
	number, first := 0, true
	for line := range strings.Lines(head) {
		number, head = number+1, head[len(line):]
		if strings.TrimSpace(line) == "" {
			continue
		}
		if !first && number > headerLines {
			break
		}
		for _, delimiter := range ",;\t|" {
			found, known := parseHeader(line, delimiter)
			found.line = number
			// A bar is common inside names, so it takes a known column to make it a delimiter.
			inPlace := delimiter != '|' && (first || found.columns > 1 && found.columns == width(head, delimiter))
			switch isHeader := found.key >= 0 && (known > 0 || inPlace); {
			case isHeader && found.repeats:
				return nil, fmt.Errorf("line %d has two columns for the key or for the database", number)
			case isHeader:
				return &found, nil
			case known >= 2 || found.db >= 0 && found.columns > 1 && first && inPlace:
				return nil, fmt.Errorf("line %d looks like a CSV header, but no column is called key", number)
			}
		}
		if first && headlessRow.MatchString(line) {
			return nil, fmt.Errorf("line %d looks like a row of scan --csv, but the header line is missing", number)
		}
		first = false
	}
	return nil, nil
}

// width returns the number of cells in the first row of the text.
func width(text string, delimiter rune) int {
	cells, _ := newReader(strings.NewReader(text), delimiter, true).Read()
	return len(cells)
}

// looksLikeTable reports whether the first two lines have the same number of cells, and more than one.
func looksLikeTable(head string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(head), "\n")
	return strings.ContainsFunc(",;\t", func(delimiter rune) bool {
		return width(first, delimiter) > 1 && width(first, delimiter) == width(rest, delimiter)
	})
}

func isDatabase(cell string) bool { return cell == "database" || cell == "db" }

// parseHeader also returns how many cells name another column of scan --csv.
func parseHeader(line string, delimiter rune) (found layout, known int) {
	reader := newReader(strings.NewReader(line), delimiter, true)
	cells, _ := reader.Read()
	found = layout{delimiter: delimiter, key: -1, db: -1, columns: len(cells)}
	found.padded = strings.Contains(line, string(delimiter)+" ") || strings.Contains(line, " "+string(delimiter))
	for column, cell := range cells {
		switch cell = strings.ToLower(strings.TrimSpace(cell)); {
		case cell == "key":
			found.key, found.repeats = column, found.repeats || found.key >= 0
		case isDatabase(cell):
			found.db, found.repeats = column, found.repeats || found.db >= 0
			known++
		case slices.Contains([]string{"type", "size_in_bytes", "encoding", "expiry"}, cell):
			known++
		}
	}
	return found, known
}
