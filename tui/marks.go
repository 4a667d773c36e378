package tui

import (
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

const groupIsGone = "This group has had no keys since the last scan."

// mark is a selector, with the row that it was made from.
type mark struct {
	keyspace.Path
	bytes int64
	// under is the filter that the row was seen through.
	under    keyspace.Filter
	selector *keyspace.Selector
}

// covers reports whether the mark takes in the row, as itself or as a part of a wider one.
func (k mark) covers(row keyspace.Row) bool {
	switch {
	case k.Path == row.Path:
		return true
	case k.DB != row.DB:
		return false
	case row.Record != nil:
		return k.selector.Match(row.Record)
	}
	holds := func(group keyspace.Group) bool { return group.Covers(row.Group) }
	return slices.ContainsFunc(k.selector.Groups, func(rule keyspace.GroupRule) bool {
		return holds(rule.Group) && !slices.ContainsFunc(rule.Without, holds)
	})
}

// hides reports whether a view through one filter leaves out keys of a group that a view through
// the other has.
func hides(one, other keyspace.Filter, path keyspace.Path) bool {
	byName := path.Kind == keyspace.BranchRow && !strings.Contains(strings.ToLower(other.Text), strings.ToLower(one.Text)) && !one.ShowsText(path.String)
	return path.Kind != keyspace.KeyRow && (one.NoTTL && !other.NoTTL || one.Node != "" && one.Node != other.Node || byName)
}

type marks []mark

// reaches reports whether the mark can have keys in a view. Two nodes have none in common.
func (k mark) reaches(view keyspace.Filter) bool {
	return k.under.Node == "" || view.Node == "" || k.under.Node == view.Node
}

func (ms marks) covering(view keyspace.Filter, row keyspace.Row) int {
	return slices.IndexFunc(ms, func(k mark) bool { return k.reaches(view) && k.covers(row) })
}

// with returns the marks and those of the rows that can be marked and are not yet.
func (ms marks) with(under keyspace.Filter, rows ...keyRow) marks {
	ms = slices.Clip(ms)
	for _, row := range rows {
		if row.Kind != keyspace.OverflowRow && !row.gone() && ms.covering(under, row.Row) < 0 {
			ms = append(ms, mark{row.Path, row.Bytes, under, row.Selector()})
		}
	}
	return ms
}

func (ms marks) selector() *keyspace.Selector {
	return keyspace.Union(mapped(ms, func(k mark) *keyspace.Selector { return k.selector })...)
}

func (ms marks) summary() theme.Line {
	if len(ms) == 0 {
		return nil
	}
	var bytes int64
	for _, k := range ms {
		bytes += k.bytes
	}
	return theme.Marked.Sprintf("* %d marked, ~%s", len(ms), units.Bytes(bytes))
}
