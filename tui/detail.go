package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// drawnDetail keeps the detail pane between frames, since a branch can sum up thousands of groups.
type drawnDetail struct {
	of    detailOf
	lines []theme.Line
}

type detailOf struct {
	list *cursor
	viewpoint
	path          keyspace.Path
	width, height int
}

// withKeyDetail draws a list of keys with a pane that describes the row under the cursor.
func (m *model) withKeyDetail(rows pane, seen viewpoint, width, height int) []theme.Line {
	row, ok := m.currentRow()
	if !ok {
		return m.drawPane(rows, width, height)
	}
	return m.listAndDetail(rows, pane{title: pathLine(row.Path).As(theme.Heading), content: func(width, height int) []theme.Line {
		if of := (detailOf{m.screen.focus(), seen, row.Path, width, height}); of != m.detail.of {
			m.detail = drawnDetail{of, m.describeRow(row.Row, width, height)}
		}
		return slices.Clone(m.detail.lines)
	}}, detailHeight, width, height)
}

// describeRow says as much of a row as the height allows. A key is followed by its group.
func (m *model) describeRow(row keyspace.Row, width, height int) []theme.Line {
	if row.Record == nil {
		return m.describeGroup(row, width, height)
	}
	lines := m.describeRecord(row.Record, width)
	if room := height - len(lines) - 2; room >= detailHeight {
		at := slices.IndexFunc(m.Keys.Groups, func(g keyspace.Row) bool {
			return g.Kind == keyspace.GroupRow && g.DB == row.DB && g.Group.Match(row.Name) && g.Selector().Match(row.Record)
		})
		if at >= 0 && m.Keys.Groups[at].Keys > 1 {
			group := m.Keys.Groups[at]
			title := theme.Rule(theme.Join(theme.Dim.Of("in "), pathLine(group.Path).As(theme.Heading)), nil, width)
			return slices.Concat(lines, []theme.Line{nil, title}, m.describeGroup(group, width, room))
		}
	}
	return lines
}

func (m *model) describeGroup(row keyspace.Row, width, height int) []theme.Line {
	size, count := m.estimates(row.Kind)
	total := theme.Plain.Sprintf("%s%s in %s%s, %s each", size, units.Bytes(row.Bytes), count, counted(row.Keys, "key"), units.Bytes(row.Bytes/max(1, row.Keys)))
	if row.ExpiredKeys > 0 {
		total = append(total, theme.Warning.Sprintf("; %s expired", units.Count(row.ExpiredKeys))...)
	}
	lines := fact("Size", total, width)
	if change := row.Change.Value; row.Change.Known {
		lines = append(lines, fact("Change", theme.Plain.Sprintf("%s and %s keys since the last scan", signed(units.Bytes(change.Bytes), change.Bytes), signed(units.Count(change.Keys), change.Keys)), width)...)
	}
	detail := row.Detail()
	histograms := slices.Concat(spreads(row, &detail, width, true), []theme.Line{nil})
	if notes := facts("Note", theme.Dim, m.Keys.Progress.Notes, width); notes != nil {
		histograms = slices.Concat(histograms, notes, []theme.Line{nil})
	}
	if len(lines)+len(histograms) < height {
		lines = append(lines, histograms...)
	} else {
		lines = append(lines, spreads(row, &detail, width, false)...)
	}
	members, label := row.Members(), "Biggest"
	for _, member := range members[:min(len(members), max(0, height-len(lines)))] {
		lines = append(lines, theme.Join(theme.Dim.Of(label).Fit(labelWidth), theme.Plain.Of(units.Bytes(member.Bytes)).Fit(9), theme.Plain.Of(keyName(member.Name))).Clip(width))
		label = ""
	}
	return lines
}

// spreads gives a row's types, TTLs and use a line each or, if tall, a histogram.
func spreads(row keyspace.Row, detail *keyspace.Detail, width int, tall bool) []theme.Line {
	var types []band
	for _, t := range detail.Types() {
		types = append(types, band{string(t.Type), t.Share, theme.Accent})
	}
	noTTL := share(row.NoTTLKeys, row.Keys)
	ttls := append([]band{{"none", noTTL, theme.Warning}}, bands(keyspace.AgeBands, detail.TTL, 1-noTTL)...)
	use := spread("Idle", bands(keyspace.AgeBands, detail.Idle, 1), width, tall)
	if detail.Frequency.Total() > 0 {
		use = spread("LFU count", bands(keyspace.FrequencyBands, detail.Frequency, 1), width, tall)
	}
	return slices.Concat(spread("Types", types, width, tall), spread("TTL", ttls, width, tall), use)
}

// band is one share of a spread.
type band struct {
	label string
	share float64
	role  theme.Role
}

func bands(labels [len(keyspace.Spread{})]string, counts keyspace.Spread, scale float64) (all []band) {
	for i, count := range counts {
		all = append(all, band{labels[i], scale * share(count, counts.Total()), theme.Accent})
	}
	return all
}

func spread(label string, all []band, width int, tall bool) []theme.Line {
	all = slices.DeleteFunc(all, func(b band) bool { return b.share <= 0 })
	var lines []theme.Line
	for _, b := range all {
		if name, percent := b.role.Of(b.label), theme.Plain.Of(units.Percent(b.share)); tall {
			lines = append(lines, theme.Join(name.Fit(8), theme.Gauge(b.role, b.share, min(30, width-labelWidth-14)), percent.Right(6)))
		} else {
			lines = append(lines, theme.Join(name, indent(percent)))
		}
	}
	if len(lines) == 0 {
		lines = []theme.Line{theme.Dim.Of("not known")}
	}
	if !tall {
		return []theme.Line{theme.Join(theme.Dim.Of(label).Fit(labelWidth), theme.Dotted(lines...)).Clip(width)}
	}
	for i := range lines {
		lines[i], label = theme.Join(theme.Dim.Of(label).Fit(labelWidth), lines[i]), ""
	}
	return append([]theme.Line{nil}, lines...)
}

func (m *model) describeRecord(r *keyspace.Record, width int) []theme.Line {
	sign, _ := m.estimates(keyspace.KeyRow)
	length := theme.Dim.Of("not known; i asks the server")
	if r.Elements.Known {
		length = theme.Plain.Of(counted(r.Elements.Value, "element"))
		if r.Type == keyspace.String {
			length = theme.Plain.Of(counted(r.Elements.Value, "byte"))
		} else if r.Largest.Known {
			length = append(length, theme.Plain.Of(", the largest "+units.Bytes(r.Largest.Value))...)
		}
	}
	var use theme.Line
	if r.Idle.Known {
		use = theme.Plain.Of("idle " + units.Duration(r.Idle.Value))
	} else if r.Frequency.Known {
		use = theme.Plain.Sprintf("LFU count %d", r.Frequency.Value)
	}
	where := fmt.Sprintf("db%d", r.DB)
	if r.Node != "" {
		where = r.Node
	}
	return slices.Concat(
		fact("Size", theme.Dotted(theme.Strong.Of(sign+units.Bytes(r.Bytes)), theme.Plain.Of("in "+where)), width),
		fact("Type", theme.Dotted(theme.Plain.Of(cmp.Or(string(r.Type), unknown)), theme.Plain.Of(r.Encoding)), width),
		fact("Length", length, width),
		fact("TTL", theme.Dotted(ttl(r), use), width),
		fact("Name", theme.Plain.Of(keyName(r.Name)), width))
}
