package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// Diff is how the groups changed between two scans.
type Diff struct {
	Format    int  `json:"format"`
	Complete  bool `json:"complete"`
	Estimated bool `json:"estimated"`
	tallyDelta
	// Groups holds those that differ, the largest change first.
	Groups []groupChange `json:"groups"`
	Notes  []string      `json:"notes,omitempty"`
}

type tallyDelta struct {
	Keys       int64 `json:"keys_delta"`
	Bytes      int64 `json:"bytes_delta"`
	NoTTLKeys  int64 `json:"no_ttl_keys_delta"`
	NoTTLBytes int64 `json:"no_ttl_bytes_delta"`
}

func deltaOf(t keyspace.Tally) tallyDelta {
	return tallyDelta{t.Keys, t.Bytes, t.NoTTLKeys, t.NoTTLBytes}
}

type groupChange struct {
	DB    int    `json:"db"`
	Group string `json:"group"`
	// Change is appeared, vanished, grew, shrank or changed.
	Change   string `json:"change"`
	LostTTLs bool   `json:"lost_ttls"`
	tallyDelta
	Old keyspace.Tally `json:"old"`
	New keyspace.Tally `json:"new"`
}

// NewDiff compares two scans. If either was limited to one database, so is the comparison.
func NewDiff(before, after Scan) Diff {
	diff := Diff{Format: scanFormat, Groups: []groupChange{}}
	if db := cmp.Or(before.DB, after.DB); db.Known {
		elsewhere := func(t keyspace.Total) bool { return t.DB != db.Value }
		before.Groups = slices.DeleteFunc(slices.Clone(before.Groups), elsewhere)
		after.Groups = slices.DeleteFunc(slices.Clone(after.Groups), elsewhere)
		diff.Notes = append(diff.Notes, fmt.Sprintf("Only db%d is compared.", db.Value))
	}
	var total keyspace.Tally
	for _, change := range keyspace.Compare(before.Groups, after.Groups) {
		if delta := deltaOf(change.Delta()); delta != (tallyDelta{}) {
			diff.Groups = append(diff.Groups, groupChange{change.DB, change.String(), trend(change), change.LostTTLs(), delta, change.Old, change.New})
			total = total.Plus(change.Delta())
		}
	}
	diff.tallyDelta = deltaOf(total)
	if diff.Estimated = before.Estimated || after.Estimated; diff.Estimated {
		diff.Notes = append(diff.Notes, "A scan did not count every key exactly, so the changes are estimates.")
	}
	diff.Complete = before.Complete && after.Complete
	if !before.Complete && !before.Estimated || !after.Complete && !after.Estimated {
		diff.Notes = append(diff.Notes, "A scan is partial, so the keys that it did not reach show as changes.")
	}
	if before.Modelled != after.Modelled {
		diff.Notes = append(diff.Notes, "One side's sizes are estimates and the other's are measured, so a few percent of change in size means nothing.")
	}
	if before.Selection != after.Selection || before.DB.Known && after.DB.Known && before.DB != after.DB {
		describe := func(s Scan) string {
			text := keyspace.ParseName(cmp.Or(s.Selection, "all keys")).String()
			if s.DB.Known {
				text += fmt.Sprintf(" in db%d", s.DB.Value)
			}
			return text
		}
		diff.Notes = append(diff.Notes, fmt.Sprintf("The scans cover different keys. Old: %s. New: %s.", describe(before), describe(after)))
	}
	return diff
}

func trend(change keyspace.Change) string {
	switch growth := cmp.Or(change.Delta().Bytes, change.Delta().Keys); {
	case change.Old.Keys == 0:
		return "appeared"
	case change.New.Keys == 0:
		return "vanished"
	case growth > 0:
		return "grew"
	case growth < 0:
		return "shrank"
	}
	return "changed"
}

// WriteText writes the largest changes for people, and every group that lost its TTLs.
func (d Diff) WriteText(w io.Writer) error {
	signed := func(n int64, format func(int64) string) string {
		if n > 0 {
			return "+" + format(n)
		}
		return format(n)
	}
	text := "No group changed.\n"
	if len(d.Groups) > 0 {
		rows := [][]string{{"SIZE", "KEYS", "NO TTL KEYS", "CHANGE", "DB", "GROUP"}}
		for i, group := range d.Groups {
			change := group.Change
			if group.LostTTLs {
				change = "lost TTLs"
			} else if i >= listedGroups {
				continue
			}
			rows = append(rows, []string{
				signed(group.Bytes, units.Bytes), signed(group.Keys, units.Count), signed(group.NoTTLKeys, units.Count),
				change, fmt.Sprint(group.DB), group.Group,
			})
		}
		text = fmt.Sprintf("Keys %s, size %s. Without a TTL: keys %s, size %s.\n\n%s",
			signed(d.Keys, units.Count), signed(d.Bytes, units.Bytes),
			signed(d.NoTTLKeys, units.Count), signed(d.NoTTLBytes, units.Bytes), figureTable(rows))
		if more := len(d.Groups) - (len(rows) - 1); more > 0 {
			text += fmt.Sprintf("(%s more; diff --json lists every change)\n", units.Count(int64(more)))
		}
	}
	if len(d.Notes) > 0 {
		text += "\n" + strings.Join(d.Notes, "\n") + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
