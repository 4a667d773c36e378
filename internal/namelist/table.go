package namelist

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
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
// column, so that a key that happens to be called "key" stays a name.
func findHeader(head string) (*layout, error) {
	number, first := 0, true
	for line := range strings.Lines(head) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		if !first && number > headerLines {
			break
		}
		for _, delimiter := range ",;\t|" {
			found, known := parseHeader(line, delimiter)
			found.line = number
			switch isHeader := found.key >= 0 && (known > 0 || first && delimiter != '|'); {
			case isHeader && found.repeats:
				return nil, fmt.Errorf("line %d has two columns for the key or for the database", number)
			case isHeader:
				return &found, nil
			case known >= 2 || known == 1 && found.db >= 0 && found.columns > 1 && first && delimiter != '|':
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

func newReader(text io.Reader, delimiter rune, padded bool) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	reader.TrimLeadingSpace = padded && delimiter != '\t'
	return reader
}

func (l *list) readTable(text *bufio.Reader, header *layout) error {
	for range header.line {
		if _, err := text.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	rows := newReader(text, header.delimiter, header.padded)
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w", header.line+bad.StartLine, bad.Err)
		}
		if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		if err := l.addRow(header.line+line, row, header); err != nil {
			return fmt.Errorf("line %d: %w", header.line+line, err)
		}
	}
}

func (l *list) addRow(line int, row []string, header *layout) error {
	filled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	switch {
	case !slices.ContainsFunc(row, filled):
		return nil
	case len(row) <= max(header.key, header.db):
		return fmt.Errorf("the row has %d of the header's %d cells", len(row), header.columns)
	case len(row) > header.columns && slices.ContainsFunc(row[header.columns:], filled):
		return fmt.Errorf("the row has more cells than the header; put quotes around a name that contains %q", header.delimiter)
	}
	name := row[header.key]
	if header.padded {
		name = strings.TrimSpace(name)
	}
	switch {
	case header.db < 0 && name == "":
		return nil
	case header.db < 0:
		return l.add(line, name, keyspace.Maybe[int]{})
	}
	cell := strings.ToLower(strings.TrimSpace(row[header.db]))
	if isDatabase(cell) {
		// Files that were joined repeat their header.
		return nil
	}
	db, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(cell, "db"), ".0"), 10, 31)
	if err != nil {
		return fmt.Errorf("the database is \"%s\", which is not a plain whole number", keyspace.Name(row[header.db]).Brief())
	}
	return l.add(line, name, keyspace.Some(int(db)))
}
