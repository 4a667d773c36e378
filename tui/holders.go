package tui

import (
	"cmp"
	"slices"

	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// meaningsFrom is the width that has room for the longest meaning.
const meaningsFrom = 55

// holder is one of the things that memory is divided among.
type holder struct {
	name, meaning string
	bytes         int64
	role          theme.Role
}

// holders leaves out what is unknown or nothing. A job makes the split by TTL unknown until the next scan.
func (m *model) holders() []holder {
	var scanned, noTTL int64
	if m.Keys != nil && m.session.Dump() == nil && !m.outdated() {
		scanned, noTTL = m.Keys.Bytes, m.Keys.NoTTLBytes
	}
	h := m.Vitals.Total.Sample.Memory.Holders(scanned, noTTL)
	all := []holder{{"keys", "with and without a TTL", h.Keys, theme.Accent}}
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
			if width >= meaningsFrom {
				line = append(line, theme.Dim.Of("  "+h.meaning)...)
			}
			lines = append(lines, line)
		}
		lines[0] = theme.Stack(width, parts...)
		return lines
	}}
}
