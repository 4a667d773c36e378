package namelist

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

func newReader(text io.Reader, delimiter rune, padded bool) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	reader.TrimLeadingSpace = padded && delimiter != '\t'
	return reader
}

func (l *list) readTable(file io.Reader, header *layout) error {
	// A CSV reader would hold an endless row whole, so each gets an allowance.
	allowance := &io.LimitedReader{R: file, N: maxLineBytes}
	text := bufio.NewReader(allowance)
	for range header.line {
		if _, err := text.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	rows := newReader(text, header.delimiter, header.padded)
	for {
		row, err := rows.Read()
		if allowance.N == 0 {
			return fmt.Errorf("%w, or a quote is never closed", errLongLine)
		}
		allowance.N = maxLineBytes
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
