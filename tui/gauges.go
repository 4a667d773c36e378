package tui

import (
	"fmt"
	"math"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

const (
	// trendPoints is how far back a trend looks, and trendStep the change in hit rate that makes one.
	trendPoints = 5
	trendStep   = 0.05
	// longestChart is the most points that any chart shows.
	longestChart = 240
)

// gauge is one vital sign. Its state is a word as well as a colour.
type gauge struct {
	label, value, state string
	role                theme.Role
	fraction            float64
	history             []float64
	// top is the value that fills the chart.
	top float64
}

func gauges(status *vitals.Status) []gauge {
	all := []gauge{
		memoryGauge(status), evictionsGauge(status), hitRateGauge(status),
		rateGauge("OOM errors", status, func(p vitals.Point) vitals.Rate { return p.OOMErrors }, status.Rates.OOMErrors, "refusing", theme.Critical),
		rateGauge("Expiries", status, func(p vitals.Point) vitals.Rate { return p.Expiries }, status.Rates.Expiries, "normal", theme.Good),
		fragmentationGauge(status),
	}
	for i := range all {
		if status.Stale {
			all[i].role, all[i].state = theme.Dim, "old"
		}
	}
	return all
}

// series returns one figure's latest history, with NaN where it was unknown, and its peak.
func series[T int64 | float64](status *vitals.Status, figure func(vitals.Point) keyspace.Maybe[T]) (values []float64, peak float64) {
	for _, point := range status.History[max(0, len(status.History)-longestChart):] {
		value := math.NaN()
		if f := figure(point); f.Known {
			value = float64(f.Value)
			peak = max(peak, value)
		}
		values = append(values, value)
	}
	return values, peak
}

func memoryGauge(status *vitals.Status) gauge {
	memory := status.Sample.Memory
	pressure := memory.Pressure()
	g := gauge{label: "Memory", value: known(memory.Used, units.Bytes), fraction: pressure.Value, state: "ok", role: theme.Good}
	g.history, g.top = series(status, func(p vitals.Point) vitals.Figure { return p.Used })
	if limit := memory.Limit(); pressure.Known {
		g.value, g.top = units.Bytes(memory.Counted())+" / "+units.Bytes(limit.Value), max(g.top, float64(limit.Value))
	}
	switch {
	case !pressure.Known:
		g.state, g.role = "", theme.Plain
	case pressure.Value >= 0.97:
		g.state, g.role = "full", theme.Critical
	case pressure.Value >= 0.85:
		g.state, g.role = "high", theme.Warning
	case !memory.Limited():
		g.state = "of host"
	}
	return g
}

// rateGauge shows a rate against its recent peak, in the given state while it is above zero.
func rateGauge(label string, status *vitals.Status, figure func(vitals.Point) vitals.Rate, now vitals.Rate, state string, role theme.Role) gauge {
	g := gauge{label: label, value: known(now, perSecond), state: state, role: role}
	g.history, g.top = series(status, figure)
	g.fraction = now.Value / g.top
	switch {
	case !now.Known:
		g.state, g.role = "", theme.Plain
	case now.Value == 0 && g.top > 0 && role != theme.Good:
		g.state, g.role = "stopped", theme.Good
	case now.Value == 0:
		g.state, g.role = "none", theme.Good
	}
	return g
}

func evictionsGauge(status *vitals.Status) gauge {
	return rateGauge("Evictions", status, func(p vitals.Point) vitals.Rate { return p.Evictions }, status.Rates.Evictions, "evicting", theme.Warning)
}

func hitRateGauge(status *vitals.Status) gauge {
	now := status.Rates.HitRate()
	g := gauge{label: "Hit rate", value: known(now, units.Percent), fraction: now.Value, top: 1}
	g.history, _ = series(status, func(p vitals.Point) keyspace.Maybe[float64] { return p.HitRate })
	switch {
	case !now.Known && status.Rates.Hits.Known:
		g.value = "no lookups"
	case !now.Known:
	case now.Value < 0.5:
		g.state, g.role = "low", theme.Critical
	case now.Value < 0.8:
		g.state, g.role = "fair", theme.Warning
	default:
		g.state, g.role = "good", theme.Good
	}
	if past := len(g.history) - 1 - trendPoints; past >= 0 && now.Known && now.Value < 1-trendStep {
		if change := now.Value - g.history[past]; change > 2*trendStep {
			g.state = "rising"
		} else if change < -2*trendStep {
			g.state = "falling"
		}
	}
	if now.Known && status.Rates.Uncorrected {
		g.value = "~" + g.value + " with rdtop's"
	}
	return g
}

func fragmentationGauge(status *vitals.Status) gauge {
	memory := status.Sample.Memory
	g := gauge{label: "Fragments", value: unknown}
	g.history, g.top = series(status, func(p vitals.Point) vitals.Figure { return p.Wasted })
	ratio := memory.Fragmentation()
	if !ratio.Known {
		return g
	}
	// The scale has a floor, so that the high ratio of an empty server draws as nothing much.
	g.top = max(g.top, float64(memory.Allocated.Value), 2*vitals.NotableWaste)
	g.value, g.fraction = fmt.Sprintf("%.2fx, %s", ratio.Value, known(memory.Wasted, units.Bytes)), float64(memory.Wasted.Value)/g.top
	switch {
	case memory.Defragging:
		g.state, g.role = "defrag", theme.Accent
	case memory.Fragmented():
		g.state, g.role = "high", theme.Warning
	default:
		g.state, g.role = "ok", theme.Good
	}
	return g
}

// line draws the gauge in one line: bar, figure, state and sparkline, as far as they fit.
func (g gauge) line(width int) theme.Line {
	const valueWidth, stateWidth = 20, 9
	spare := width - labelWidth - 1 - valueWidth - stateWidth
	bar := min(20, spare*2/5)
	line := theme.Dim.Of(g.label).Fit(labelWidth + 1)
	if bar >= 4 {
		line, spare = theme.Join(line, theme.Gauge(g.role, g.fraction, bar), theme.Gap(1)), spare-bar-1
	}
	return theme.Join(line, theme.Strong.Of(g.value).Fit(valueWidth), g.role.Of(g.state).Fit(stateWidth), theme.Chart(g.role, g.history, g.top, spare, 1)[0])
}

// pane draws the gauge with a chart of its history.
func (g gauge) pane() pane {
	return pane{
		title: theme.Heading.Of(g.label),
		note:  func() theme.Line { return g.role.Of(g.state) },
		content: func(width, height int) []theme.Line {
			figure := theme.Spread(theme.Strong.Of(g.value), theme.Gauge(g.role, g.fraction, min(width/2, width-21)), width)
			return append([]theme.Line{figure}, theme.Chart(g.role, g.history, g.top, width, height-1)...)
		},
	}
}
