package tui

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// keyRow is a branch, a group or a key in a list.
type keyRow struct {
	keyspace.Row
	// id starts with the whole name, so it also sorts by name. The kind tells a group from a key
	// that is spelt like it.
	id string
}

func (r keyRow) identity() string { return r.id }

// gone reports whether the row is of a group that only the earlier scan found.
func (r keyRow) gone() bool { return r.Keys == 0 }

func asKeyRows(rows []keyspace.Row) []keyRow {
	return mapped(rows, func(row keyspace.Row) keyRow {
		name := string(row.Name)
		if row.Kind != keyspace.KeyRow {
			name = row.String()
		}
		return keyRow{row, name + "\x00" + strconv.Itoa(row.DB) + " " + strconv.Itoa(int(row.Kind))}
	})
}

func rowName(row keyspace.Row) string {
	if row.Kind == keyspace.KeyRow {
		return keyName(row.Name)
	}
	return cmp.Or(brief(row.String()), keyName(""))
}

var placeholder = regexp.MustCompile(`<[^<>]*>`)

// pathLine colours a group's placeholders. In a group, a literal < is spelt out.
func pathLine(path keyspace.Path) (line theme.Line) {
	name := rowName(keyspace.Row{Path: path})
	if path.Kind == keyspace.KeyRow {
		return theme.Plain.Of(name)
	}
	from := 0
	for _, at := range placeholder.FindAllStringIndex(name, -1) {
		line, from = theme.Join(line, theme.Plain.Of(name[from:at[0]]), theme.Accent.Of(name[at[0]:at[1]])), at[1]
	}
	return append(line, theme.Plain.Of(name[from:])...)
}

// summary returns the unfiltered keys, or nil before a scan has begun.
func (m *model) summary() *keyspace.Summary {
	if m.Keys == nil {
		return nil
	}
	return m.Keys.Summary
}

// outdated reports whether a job has changed the server since the keys in view were scanned.
func (m *model) outdated() bool {
	if m.session.Dump() != nil || m.Keys == nil || m.Job == nil || m.Job.Action == actions.Remedy {
		return false
	}
	return m.Job.Done > 0 && m.Keys.Started.Before(m.Job.Began)
}

func (m *model) outdatedNote() theme.Line {
	if !m.outdated() {
		return nil
	}
	return theme.Warning.Of("from before the job")
}

// estimates returns the signs that go before a row's size and its count.
func (m *model) estimates(kind keyspace.RowKind) (size, count string) {
	if (m.Keys.Estimated() || m.outdated()) && kind != keyspace.KeyRow {
		return "~", "~"
	}
	if m.Keys.Progress.Modelled {
		return "~", ""
	}
	return "", ""
}

func (m *model) totalNote(summary *keyspace.Summary) theme.Line {
	if summary == nil || summary.Keys == 0 {
		return nil
	}
	size, count := m.estimates(keyspace.BranchRow)
	return theme.Dim.Sprintf("%s%s in %s%s", size, units.Bytes(summary.Bytes), count, counted(summary.Keys, "key"))
}

// keyColumns returns the columns that both tables start with: size, and a bar of the row's share.
func (m *model) keyColumns(whole int64, barFrom int) []column[keyRow] {
	bar := 10
	if m.width >= 160 {
		bar = 20
	}
	return []column[keyRow]{
		{title: "SIZE", width: 9, right: true, cell: func(r keyRow) theme.Line {
			if r.gone() {
				return theme.Dim.Of("gone")
			}
			sign, _ := m.estimates(r.Kind)
			return theme.Strong.Of(sign + units.Bytes(r.Bytes))
		}},
		{width: bar, from: barFrom, cell: func(r keyRow) theme.Line {
			return theme.Stack(bar, theme.Part{Role: theme.Warning, Fraction: share(r.NoTTLBytes, whole)}, theme.Part{Role: theme.Accent, Fraction: share(r.Bytes-r.NoTTLBytes, whole)})
		}},
	}
}

func (m *model) finishKeyTable(columns []column[keyRow], rows []keyRow, title string, empty theme.Line) table[keyRow] {
	if slices.ContainsFunc(rows, func(r keyRow) bool { return r.DB != 0 }) {
		columns = append(columns, column[keyRow]{title: "DB", width: 3, right: true, cell: func(r keyRow) theme.Line { return theme.Dim.Sprintf("%d", r.DB) }})
	}
	columns = append(columns, column[keyRow]{title: " " + title, cell: func(r keyRow) theme.Line { return indent(pathLine(r.Path)) }})
	return table[keyRow]{columns: columns, marked: m.markedRows(), faded: m.outdated(), empty: empty}
}

func (m *model) groupTable(rows []keyRow, empty theme.Line) table[keyRow] {
	var whole int64
	for _, row := range rows {
		whole += row.Bytes
	}
	columns := append(m.keyColumns(whole, 72),
		column[keyRow]{title: "SHARE", width: 5, right: true, from: 90, cell: func(r keyRow) theme.Line { return theme.Plain.Of(units.Percent(share(r.Bytes, m.Keys.Bytes))) }},
		column[keyRow]{title: "KEYS", width: 6, right: true, from: 40, cell: func(r keyRow) theme.Line {
			_, sign := m.estimates(r.Kind)
			return theme.Plain.Of(sign + units.Short(r.Keys))
		}},
		column[keyRow]{title: "AVERAGE", width: 9, right: true, from: 110, cell: func(r keyRow) theme.Line { return theme.Plain.Of(units.Bytes(r.Bytes / max(1, r.Keys))) }},
		column[keyRow]{title: "NO TTL", width: 7, right: true, from: 48, cell: func(r keyRow) theme.Line {
			if r.gone() {
				return nil
			}
			if r.NoTTLShare() >= 0.5 {
				return theme.Warning.Of(units.Percent(r.NoTTLShare()))
			}
			return theme.Dim.Of(units.Percent(r.NoTTLShare()))
		}})
	if slices.ContainsFunc(rows, func(r keyRow) bool { return r.Change.Known }) {
		columns = append(columns, column[keyRow]{title: "CHANGE", width: 9, right: true, from: 60, cell: changeCell})
	}
	return m.finishKeyTable(columns, rows, "GROUP", empty)
}

func changeCell(r keyRow) theme.Line {
	switch change := r.Change.Value.Bytes; {
	case !r.Change.Known:
		return nil
	case change > 0:
		return theme.Warning.Of(signed(units.Bytes(change), change))
	case change < 0:
		return theme.Good.Of(units.Bytes(change))
	}
	return theme.Dim.Of("same")
}

// recordTable is for rows that are all keys.
func (m *model) recordTable(rows []keyRow, empty theme.Line) table[keyRow] {
	var largest int64
	for _, row := range rows {
		largest = max(largest, row.Bytes)
	}
	return m.finishKeyTable(append(m.keyColumns(largest, 100),
		column[keyRow]{title: " TYPE", width: 7, from: 44, cell: func(r keyRow) theme.Line { return theme.Plain.Of(" " + cmp.Or(string(r.Record.Type), unknown)) }},
		column[keyRow]{title: "LENGTH", width: 6, right: true, from: 52, cell: func(r keyRow) theme.Line { return theme.Plain.Of(known(r.Record.Elements, units.Short)) }},
		column[keyRow]{title: " ENCODING", width: 11, from: 90, cell: func(r keyRow) theme.Line { return theme.Dim.Of(" " + cmp.Or(r.Record.Encoding, unknown)) }},
		column[keyRow]{title: "TTL", width: 7, right: true, from: 60, cell: func(r keyRow) theme.Line { return ttl(r.Record) }},
	), rows, "KEY", empty)
}
