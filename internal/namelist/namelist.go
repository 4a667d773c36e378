// Package namelist reads a file of key names: one to a line, or a CSV with a key column.
package namelist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	maxNames     = 10_000_000
	maxNameBytes = 1 << 30
	maxLineBytes = 8 << 20
	// headBytes is how much of the file is searched for a header.
	headBytes = 64 << 10
)

var errLongLine = errors.New("a line is longer than " + units.Bytes(maxLineBytes))

// list is a file being read.
type list struct {
	names        *keyspace.NameSet
	warning      string
	count, bytes int
}

// Read adds a file's names, spelt as rdtop prints them, to the set. A file without any is an
// error. The warning, unless empty, points to the first line that may not mean what its author thinks.
func Read(file io.Reader, names *keyspace.NameSet) (warning string, err error) {
	decoded := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), headBytes)
	peeked, err := decoded.Peek(headBytes)
	head, text := string(peeked), io.Reader(decoded)
	switch inner := strings.TrimSpace(head); {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case strings.Contains(head, "\x00"):
		return "", errors.New(`this is not UTF-8 text: save it as CSV UTF-8, and write a NUL in a name as \x00`)
	case strings.Contains(head, "\r") && !strings.Contains(head, "\n"):
		head, text = strings.ReplaceAll(head, "\r", "\n"), bareReturns{decoded}
	case strings.Contains(inner, "\r") && !strings.Contains(inner, "\n"):
		return "", errors.New(`the line endings are mixed: use one kind, and write a carriage return in a name as \x0d`)
	}
	layout, err := findHeader(head)
	if err != nil {
		return "", err
	}
	l := &list{names: names}
	if layout != nil {
		err = l.readTable(text, layout)
	} else if err = l.readLines(text); looksLikeTable(head) {
		l.warning = "each whole line is taken as a name; if this is a table, head one column with the word key"
	}
	if err == nil && l.count == 0 {
		err = errors.New("there are no names in it")
	}
	return l.warning, err
}

func (l *list) readLines(text io.Reader) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLineBytes)
	for number := 1; lines.Scan(); number++ {
		// A name's own tabs and carriage returns are spelt \xNN, so these are not part of it.
		line := strings.Trim(lines.Text(), "\t\r")
		if strings.TrimSpace(line) == "" {
			continue
		}
		if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' {
			l.warn(number, "is in quotes, which are taken as part of the name; for CSV quoting, add a first line that says key")
		}
		if strings.HasPrefix(strings.TrimSpace(line), `1) "`) {
			l.warn(number, "is numbered and quoted, which is taken as part of the name; list names with redis-cli --raw")
		}
		if err := l.add(number, line, keyspace.Maybe[int]{}); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLongLine
	}
	return lines.Err()
}

func (l *list) add(line int, spelt string, db keyspace.Maybe[int]) error {
	if l.count, l.bytes = l.count+1, l.bytes+len(spelt); l.count > maxNames || l.bytes > maxNameBytes {
		return fmt.Errorf("there are more than %s names, or %s of them: split the file, or select by --prefix or --group",
			units.Count(maxNames), units.Bytes(maxNameBytes))
	}
	if strings.TrimSpace(spelt) != spelt {
		l.warn(line, "has a space at one end, which is taken as part of the name")
	}
	if spelt == "" {
		l.warn(line, "has an empty key cell, which selects the key whose name is empty")
	}
	if !utf8.ValidString(spelt) {
		l.warn(line, "is not UTF-8, and its bytes are taken as they are; if it has accents, save the file as UTF-8")
	}
	l.names.Add(keyspace.ParseName(spelt), db)
	return nil
}

func (l *list) warn(line int, doubt string) {
	if l.warning == "" {
		l.warning = fmt.Sprintf("line %d %s", line, doubt)
	}
}

// bareReturns reads a file whose lines end in a carriage return alone, as in Excel's Macintosh CSV.
type bareReturns struct{ io.Reader }

func (b bareReturns) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}
