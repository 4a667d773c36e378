package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

func databaseLine(db vitals.Database) theme.Line {
	text := fmt.Sprintf("%s keys, %s with a TTL", units.Short(db.Keys), units.Percent(share(db.Expires, db.Keys)))
	if db.Expires > 0 && db.AverageTTL.Known {
		text += ", avg " + units.Duration(db.AverageTTL.Value)
	}
	return theme.Join(theme.Accent.Sprintf("db%d ", db.Number), theme.Plain.Of(text))
}

func databaseLines(sample *vitals.Sample) (lines []theme.Line) {
	for _, db := range sample.Databases {
		lines = append(lines, databaseLine(db))
	}
	if lines == nil {
		return []theme.Line{theme.Dim.Of("no keys")}
	}
	return lines
}

func traffic(status *vitals.Status) theme.Line {
	return theme.Dotted(
		theme.Plain.Of(known(status.Sample.Clients, func(n int64) string { return counted(n, "client") })),
		theme.Plain.Of(known(status.Rates.Commands, func(rate float64) string { return units.Short(int64(rate)) })+" ops/s"))
}

// databasesPane gives each database a line, or runs them together if they are too many for that.
func databasesPane(status *vitals.Status) pane {
	return pane{
		title: theme.Heading.Of("Keyspace"),
		note:  func() theme.Line { return traffic(status) },
		content: func(width, height int) []theme.Line {
			lines := databaseLines(status.Sample)
			if len(lines) > height {
				return theme.Separate(theme.Gap(3), lines...).Wrap(width)
			}
			lines = slices.Concat(lines, []theme.Line{nil}, serverFacts(status.Sample, width))
			return lines[:min(height, len(lines))]
		},
	}
}

func serverFacts(sample *vitals.Sample, width int) []theme.Line {
	var evicts string
	switch {
	case !sample.Memory.Limited():
		evicts = "no maxmemory"
	case strings.HasPrefix(sample.Policy, "volatile"):
		evicts = "evicts only keys with a TTL"
	case strings.HasPrefix(sample.Policy, "allkeys"):
		evicts = "evicts any key"
	case sample.Policy == "noeviction":
		evicts = "refuses writes when full"
	}
	return slices.Concat(
		fact("Policy", theme.Dotted(theme.Plain.Of(cmp.Or(sample.Policy, unknown)), theme.Dim.Of(evicts)), width),
		fact("Resident", theme.Plain.Of(known(sample.Memory.Resident, units.Bytes)), width))
}
