package tui

import (
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

type nodeRow struct{ *vitals.Status }

func (n nodeRow) identity() string { return n.Addr }

var nodeColumns = []column[nodeRow]{
	{width: 10, from: 70, cell: func(n nodeRow) theme.Line {
		g := memoryGauge(n.Status)
		return theme.Gauge(g.role, g.fraction, 10)
	}},
	{title: "MEMORY", width: 8, right: true, cell: func(n nodeRow) theme.Line { return theme.Strong.Of(known(n.Sample.Memory.Used, units.Bytes)) }},
	{title: "LIMIT", width: 9, right: true, from: 90, cell: func(n nodeRow) theme.Line { return theme.Plain.Of(known(n.Sample.Memory.Limit(), units.Bytes)) }},
	{title: "KEYS", width: 6, right: true, from: 50, cell: func(n nodeRow) theme.Line {
		if !n.Sample.Memory.Used.Known {
			return theme.Plain.Of(unknown)
		}
		keys, _ := n.Sample.Keys()
		return theme.Plain.Of(units.Short(keys))
	}},
	{title: "EVICT", width: 7, right: true, from: 60, cell: func(n nodeRow) theme.Line { return theme.Plain.Of(known(n.Rates.Evictions, perSecond)) }},
	{title: "HIT", width: 5, right: true, from: 70, cell: func(n nodeRow) theme.Line {
		if rate := n.Rates.HitRate(); rate.Known || !n.Rates.Hits.Known {
			return theme.Plain.Of(known(rate, units.Percent))
		}
		return theme.Dim.Of("-")
	}},
	{title: "OPS", width: 7, right: true, from: 90, cell: func(n nodeRow) theme.Line { return theme.Plain.Of(known(n.Rates.Commands, perSecond)) }},
	{title: " STATE", width: 14, cell: func(n nodeRow) theme.Line {
		if n.State != server.Healthy {
			return theme.Critical.Of(" " + string(n.State))
		}
		if g := memoryGauge(n.Status); g.role != theme.Good {
			return g.role.Of(" " + g.state)
		}
		return theme.Good.Of(" ok")
	}},
	{width: 30, from: 130, cell: func(n nodeRow) theme.Line { return memoryGauge(n.Status).history.Sparkline(30) }},
}

// nodesPane lists a cluster's primaries, those in trouble and the fullest first.
func nodesPane(nodes []vitals.Status) pane {
	rows := withoutCursor(mapped(nodes, func(n vitals.Status) nodeRow { return nodeRow{&n} }))
	name := column[nodeRow]{title: "NODE", cell: func(n nodeRow) theme.Line { return theme.Plain.Of(n.Addr) }}
	longest := 0
	for i := range nodes {
		longest = max(longest, len(nodes[i].Addr))
	}
	return pane{
		title: theme.Heading.Of("Nodes"),
		note: func() theme.Line {
			return theme.Dim.Sprintf("%d of %d, fullest first · n shows one node's keys", min(rows.page, rows.count), rows.count)
		},
		content: func(width, height int) []theme.Line {
			if width > 130+longest {
				name.width = longest + 1
			}
			return table[nodeRow]{columns: append([]column[nodeRow]{name}, nodeColumns...)}.draw(rows, width, height)
		},
	}
}
