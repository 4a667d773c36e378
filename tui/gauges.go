package tui

import (
	"fmt"
	"math"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

const (
	// trendPoints is how far back a trend looks, and trendStep the change in hit rate that makes one.
	trendPoints = 5
	trendStep   = 0.15
	// longestChart is the most points that any chart shows.
	longestChart = 90
)

// gauge is one vital sign. Its state is a word as well as a colour.
type gauge struct {
	label, value, state string
	role                theme.Role
	fraction            float64
	history             theme.Series
	// scale says what the top of the chart stands for, where the value does not.
	scale string
}

// verdict judges one value of a gauge.
type verdict func(value float64) (state string, role theme.Role)

// newGauge judges the present value, and colours the history by the same measure. The history's
// top is its peak.
func newGauge[T int64 | float64](label string, status *vitals.Status, figure func(vitals.Point) keyspace.Maybe[T], now keyspace.Maybe[T], judge verdict) gauge {
	g := gauge{label: label, value: unknown}
	g.history.Role = func(value float64) theme.Role {
		_, role := judge(value)
		return role
	}
	for _, point := range status.History[max(0, len(status.History)-longestChart):] {
		value := math.NaN()
		if f := figure(point); f.Known {
			value = float64(f.Value)
			g.history.Top = max(g.history.Top, value)
		}
		g.history.Values = append(g.history.Values, value)
	}
	if now.Known {
		g.state, g.role = judge(float64(now.Value))
	}
	return g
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

func memoryGauge(status *vitals.Status) gauge {
	memory := status.Sample.Memory
	pressure, limit := memory.Pressure(), float64(memory.Limit().Value)
	now := vitals.Figure{Value: memory.Counted(), Known: pressure.Known}
	g := newGauge("Memory", status, func(p vitals.Point) vitals.Figure { return p.Used }, now, func(used float64) (string, theme.Role) {
		switch {
		case !pressure.Known:
			return "", theme.Plain
		case used >= 0.97*limit:
			return "full", theme.Critical
		case used >= 0.85*limit:
			return "high", theme.Warning
		case !memory.Limited():
			return "of host", theme.Good
		}
		return "ok", theme.Good
	})
	g.value, g.fraction, g.history.Top = known(memory.Used, units.Bytes), pressure.Value, max(g.history.Top, limit)
	if pressure.Known {
		most := units.Bytes(memory.Limit().Value)
		_, unit, _ := strings.Cut(most, " ")
		g.value = strings.TrimSuffix(units.Bytes(now.Value), " "+unit) + " / " + most
	}
	return g
}

// rateGauge shows a rate against its recent peak, in the given state while it is above zero.
func rateGauge(label string, status *vitals.Status, figure func(vitals.Point) vitals.Rate, now vitals.Rate, state string, role theme.Role) gauge {
	g := newGauge(label, status, figure, now, func(rate float64) (string, theme.Role) {
		if rate > 0 {
			return state, role
		}
		return "none", theme.Good
	})
	g.value, g.fraction = known(now, perSecond), now.Value/g.history.Top
	if g.history.Top > 0 {
		g.scale = "peak " + perSecond(g.history.Top)
	}
	if now == keyspace.Some(0.0) && g.history.Top > 0 && role != theme.Good {
		g.state = "stopped"
	}
	return g
}

func evictionsGauge(status *vitals.Status) gauge {
	return rateGauge("Evictions", status, func(p vitals.Point) vitals.Rate { return p.Evictions }, status.Rates.Evictions, "evicting", theme.Warning)
}

func hitRateGauge(status *vitals.Status) gauge {
	now := status.Rates.HitRate()
	g := newGauge("Hit rate", status, func(p vitals.Point) keyspace.Maybe[float64] { return p.HitRate }, now, func(rate float64) (string, theme.Role) {
		switch {
		case rate < 0.6:
			return "low", theme.Critical
		case rate < 0.8:
			return "fair", theme.Warning
		}
		return "good", theme.Good
	})
	g.value, g.fraction, g.history.Top = known(now, units.Percent), now.Value, 1
	if past := len(g.history.Values) - 1 - trendPoints; past >= 0 && now.Known && now.Value < 0.95 {
		if change := now.Value - g.history.Values[past]; change > trendStep {
			g.state = "rising"
		} else if change < -trendStep {
			g.state = "falling"
		}
	}
	if !now.Known && status.Rates.Hits.Known {
		g.value = "no lookups"
	} else if now.Known && status.Rates.Uncorrected {
		g.value = "~" + g.value + " with rdtop's"
	}
	return g
}

func fragmentationGauge(status *vitals.Status) gauge {
	memory := status.Sample.Memory
	g := newGauge("Fragments", status, func(p vitals.Point) vitals.Figure { return p.Wasted }, memory.Wasted, func(wasted float64) (string, theme.Role) {
		then := memory
		if then.Wasted.Value = int64(wasted); then.Fragmented() {
			return "high", theme.Warning
		}
		return "ok", theme.Good
	})
	// The scale has a floor, so that the high ratio of an empty server draws as nothing much.
	g.history.Top = max(g.history.Top, float64(memory.Allocated.Value), 2*vitals.NotableWaste)
	if ratio := memory.Fragmentation(); ratio.Known {
		g.value, g.fraction = fmt.Sprintf("%.2fx, %s", ratio.Value, known(memory.Wasted, units.Bytes)), float64(memory.Wasted.Value)/g.history.Top
	}
	if memory.Defragging {
		g.state = "defrag"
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
	return theme.Join(line, theme.Strong.Of(g.value).Fit(valueWidth), g.role.Of(g.state).Fit(stateWidth), g.history.Sparkline(spare))
}

// pane draws the gauge with a chart of its history.
func (g gauge) pane() pane {
	return pane{
		title: theme.Heading.Of(g.label),
		note:  func() theme.Line { return theme.Dotted(theme.Dim.Of(g.scale), g.role.Of(g.state)) },
		content: func(width, height int) []theme.Line {
			figure := theme.Spread(theme.Strong.Of(g.value), theme.Gauge(g.role, g.fraction, min(width/2, width-21)), width)
			return append([]theme.Line{figure}, g.history.Chart(width, height-1)...)
		},
	}
}
