package tui

import (
	"fmt"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// header always holds the target, its role and its memory. The rest is shown as it fits.
func (m *model) header(width int) theme.Line {
	name, role := theme.Strong.Of(m.session.Name()), m.role()
	var product, policy, evictions, hits theme.Line
	if m.Vitals != nil {
		total := &m.Vitals.Total
		product, policy = theme.Dim.Of(total.Sample.Product+" "+total.Sample.Version), theme.Dim.Of(total.Sample.Policy)
		if rate := total.Rates.Evictions; rate.Known && !total.Stale {
			evictions = theme.Join(theme.Dim.Of("evict "), evictionsGauge(total).role.Of(perSecond(rate.Value)))
		}
		if rate := total.Rates.HitRate(); rate.Known && !total.Stale {
			hits = theme.Join(theme.Dim.Of("hit "), hitRateGauge(total).role.Of(units.Percent(rate.Value)))
		}
	}
	gap := theme.Gap(2)
	for _, optional := range []*theme.Line{&hits, &product, &evictions, &policy, nil} {
		left, right := theme.Separate(gap, name, product, role, policy), theme.Separate(gap, m.memoryNote(), evictions, hits)
		if left.Width()+2+right.Width() <= width {
			return theme.Spread(left, right, width)
		}
		if optional != nil {
			*optional = nil
		}
	}
	memory := m.memoryNote()
	return theme.Spread(name, theme.Separate(gap, role.Clip(width*2/3-memory.Width()), memory), width)
}

func (m *model) role() theme.Line {
	if m.Vitals == nil {
		if m.session.Live() {
			return theme.Warning.Of("connecting")
		}
		return theme.Plain.Of("dump")
	}
	total := &m.Vitals.Total
	role := theme.Plain.Of("primary")
	switch {
	case len(m.Vitals.Nodes) > 1:
		role = theme.Plain.Sprintf("cluster of %d", len(m.Vitals.Nodes))
	case total.Sample.IsReplica:
		role = theme.Warning.Of("replica")
	}
	if m.session.ReadOnly() {
		role = theme.Join(role, theme.Accent.Of("  read-only"))
	}
	if total.State != server.Healthy {
		role = theme.Join(role, theme.Gap(2), stateBadge(total.State))
	}
	return role
}

func (m *model) memoryNote() theme.Line {
	if m.Vitals == nil {
		if dump := m.session.Dump(); dump != nil {
			return theme.Join(theme.Dim.Of("mem "), theme.Plain.Of(known(dump.Header().UsedMemory, units.Bytes)))
		}
		return nil
	}
	total := &m.Vitals.Total
	text := known(total.Sample.Memory.Used, units.Bytes)
	if total.Sample.Memory.Limited() {
		text = known(total.Sample.Memory.Pressure(), units.Percent)
	}
	if total.Stale {
		return theme.Dim.Of(fmt.Sprintf("mem %s, %s ago", text, units.Duration(total.Age())))
	}
	note := theme.Join(theme.Dim.Of("mem "), memoryGauge(total).role.Of(text))
	// One full shard is an incident that the total hides.
	if fullest := &m.Vitals.Nodes[0]; len(m.Vitals.Nodes) > 1 && fullest.Sample.Memory.Limited() && !fullest.Stale {
		note = theme.Join(note, theme.Dim.Of(" max "), memoryGauge(fullest).role.Of(known(fullest.Sample.Memory.Pressure(), units.Percent)))
	}
	return note
}
