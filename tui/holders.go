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

// holder is one of the things that memory is divided among.
type holder struct {
	name, meaning string
	bytes         int64
	role          theme.Role
}

// holders leaves out what is unknown or nothing.
func (m *model) holders() []holder {
	var scanned, noTTL int64
	if m.Keys != nil && m.session.Dump() == nil {
		scanned, noTTL = m.Keys.Bytes, m.Keys.NoTTLBytes
	}
	h := m.Vitals.Total.Sample.Memory.Holders(scanned, noTTL)
	all := []holder{{"keys", "", h.Keys, theme.Accent}}
	if h.NoTTL.Known {
		all = []holder{{"no TTL", "keys that never expire", h.NoTTL.Value, theme.Warning}, {"with TTL", "keys that will expire", h.WithTTL.Value, theme.Accent}}
	}
	all = append(all,
		holder{"clients", "connections and buffers", h.Clients.Value, theme.Marked},
		holder{"scripts", "scripts and functions", h.Scripts.Value, theme.Good},
		holder{"replication", "backlog, replicas, AOF", h.Replication.Value, theme.Critical},
		holder{"other", "the server and its tables", h.Other, theme.Plain})
	return slices.DeleteFunc(all, func(h holder) bool { return h.bytes <= 0 })
}

// largestHolders keeps that many, in their usual order.
func (m *model) largestHolders(most int) []holder {
	holders := m.holders()
	for len(holders) > max(0, most) {
		smallest := slices.Index(holders, slices.MinFunc(holders, func(a, b holder) int { return cmp.Compare(a.bytes, b.bytes) }))
		holders = slices.Delete(holders, smallest, smallest+1)
	}
	return holders
}

func (m *model) holdersLine(width int) theme.Line {
	for most := len(m.holders()); ; most-- {
		line := theme.Dotted(mapped(m.largestHolders(most), func(h holder) theme.Line {
			return theme.Join(h.role.Of(h.name), theme.Plain.Of(" "+units.Bytes(h.bytes)))
		})...)
		if line.Width() <= width || most <= 1 {
			return line
		}
	}
}

func (m *model) holdersPane() pane {
	return pane{title: theme.Heading.Of("Held by"), content: func(width, height int) []theme.Line {
		used := m.Vitals.Total.Sample.Memory.Used.Value
		var parts []theme.Part
		lines := []theme.Line{nil}
		for _, h := range m.largestHolders(height - 1) {
			parts = append(parts, theme.Part{Role: h.role, Fraction: share(h.bytes, used)})
			line := theme.Join(h.role.Of("■ "), theme.Plain.Of(h.name).Fit(11), theme.Strong.Of(units.Bytes(h.bytes)).Right(9), theme.Plain.Of(units.Percent(share(h.bytes, used))).Right(6))
			if meaning := theme.Dim.Of("  " + h.meaning); line.Width()+meaning.Width() <= width {
				line = append(line, meaning...)
			}
			lines = append(lines, line)
		}
		lines[0] = theme.Stack(width, parts...)
		return lines
	}}
}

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
