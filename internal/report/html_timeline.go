package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

// pageGauge says how to draw one figure of the history.
type pageGauge struct {
	title  string
	read   func(vitals.Point) keyspace.Maybe[float64]
	format func(float64) string
	// isShare marks a figure from 0 to 1, of which less is worse.
	isShare bool
}

func pageFloat(figure vitals.Figure) keyspace.Maybe[float64] {
	return keyspace.Maybe[float64]{Value: float64(figure.Value), Known: figure.Known}
}

func pageBytes(n float64) string { return units.Bytes(int64(n)) }
func pageRate(n float64) string  { return units.Short(int64(math.Ceil(n))) + "/s" }

var (
	memoryGauge   = pageGauge{title: "Memory", format: pageBytes, read: func(p vitals.Point) vitals.Rate { return pageFloat(p.Used) }}
	evictionGauge = pageGauge{title: "Evictions", format: pageRate, read: func(p vitals.Point) vitals.Rate { return p.Evictions }}
	hitGauge      = pageGauge{title: "Hit rate", format: units.Percent, isShare: true, read: func(p vitals.Point) vitals.Rate { return p.HitRate }}
	pageGauges    = []pageGauge{
		memoryGauge, evictionGauge, hitGauge,
		{title: "Commands", format: pageRate, read: func(p vitals.Point) vitals.Rate { return p.Commands }},
		{title: "OOM errors", format: pageRate, read: func(p vitals.Point) vitals.Rate { return p.OOMErrors }},
		{title: "Expiries", format: pageRate, read: func(p vitals.Point) vitals.Rate { return p.Expiries }},
		{title: "Lost to fragmentation", format: pageBytes, read: func(p vitals.Point) vitals.Rate { return pageFloat(p.Wasted) }},
	}
)

func (g pageGauge) known(history []vitals.Point) (values []float64) {
	for _, point := range history {
		if figure := g.read(point); figure.Known {
			values = append(values, figure.Value)
		}
	}
	return values
}

func (g pageGauge) worst(history []vitals.Point) string {
	switch values := g.known(history); {
	case len(values) == 0:
		return "no reading"
	case g.isShare:
		return "lowest " + g.format(slices.Min(values))
	default:
		return "highest " + g.format(slices.Max(values))
	}
}

// pageTimeline is the gauges on one axis of time. Positions are percentages of a chart's width.
type pageTimeline struct {
	From, To time.Time
	Charts   []pageChart
	Jobs     []pageSpan
	Ticks    []pageSpan
	// Moments tell the script where each point is, and what the charts read there.
	Moments     []pageMoment
	Uncorrected bool
}

// pageChart has paths in a box of 1000 by 100.
type pageChart struct {
	Title, Top, Last, Worst string
	Line, Area, Limit       string
}

type pageSpan struct {
	X, Width, Label string
	// Late is set where a label would run off the right edge.
	Late bool
}

type pageMoment struct {
	X        float64  `json:"x"`
	Time     string   `json:"time"`
	Readings []string `json:"readings"`
}

// pageTimelineOf returns nil until there are two points to join.
func pageTimelineOf(history []vitals.Point, jobs []actions.Summary) *pageTimeline {
	if len(history) < 2 || !history[len(history)-1].At.After(history[0].At) {
		return nil
	}
	t := &pageTimeline{From: history[0].At, To: history[len(history)-1].At}
	for _, point := range history {
		moment := pageMoment{X: math.Round(1e5*t.place(point.At)) / 1e5, Time: point.At.UTC().Format(time.TimeOnly)}
		for _, gauge := range pageGauges {
			moment.Readings = append(moment.Readings, pageKnown(gauge.read(point), gauge.format))
		}
		t.Moments, t.Uncorrected = append(t.Moments, moment), t.Uncorrected || point.Uncorrected
	}
	for i, gauge := range pageGauges {
		chart := t.chart(gauge, history)
		chart.Last = t.Moments[len(history)-1].Readings[i]
		t.Charts = append(t.Charts, chart)
	}
	const ticks = 4
	for i := range ticks + 1 {
		at := t.From.Add(t.To.Sub(t.From) * time.Duration(i) / ticks)
		t.Ticks = append(t.Ticks, pageSpan{Label: at.UTC().Format(time.TimeOnly)})
	}
	for _, job := range slices.Backward(jobs) {
		from, to := t.place(job.Started), 1.0
		if !job.Ended.IsZero() {
			to = min(t.place(job.Ended), 1)
		}
		// A job that began after the last poll still belongs at the edge.
		if from = min(max(from, 0), 0.997); to >= 0 {
			t.Jobs = append(t.Jobs, pageSpan{pagePercent(from), pagePercent(max(to-from, 0.003)), fmt.Sprint(job.Action, " ", job.ID), from > 0.8})
		}
	}
	return t
}

func (t *pageTimeline) place(at time.Time) float64 {
	return at.Sub(t.From).Seconds() / t.To.Sub(t.From).Seconds()
}

func (t *pageTimeline) chart(gauge pageGauge, history []vitals.Point) pageChart {
	chart := pageChart{Title: gauge.title, Worst: gauge.worst(history)}
	top := slices.Max(append(gauge.known(history), 1))
	limit := pageGauge{read: func(p vitals.Point) vitals.Rate { return pageFloat(p.Limit) }}
	// A limit far above, as the host's memory is, would flatten the line.
	if highest := slices.Max(append(limit.known(history), 0)); gauge.title == memoryGauge.title && highest > 0 && highest <= 4*top {
		top = max(top, highest)
		chart.Limit, _ = t.paths(limit, history, top)
	}
	chart.Top = gauge.format(top)
	chart.Line, chart.Area = t.paths(gauge, history, top)
	return chart
}

// paths draws a line and the area under it, with a gap wherever the figure is unknown.
func (t *pageTimeline) paths(gauge pageGauge, history []vitals.Point, top float64) (line, area string) {
	var lines, areas strings.Builder
	var run []string
	var left, right float64
	for _, point := range append(slices.Clip(history), vitals.Point{}) {
		if figure := gauge.read(point); figure.Known {
			if right = 1000 * t.place(point.At); len(run) == 0 {
				left = right
			}
			run = append(run, fmt.Sprintf("%.1f %.1f", right, 100-100*figure.Value/top))
		} else if len(run) > 0 {
			points := strings.Join(run, "L")
			fmt.Fprintf(&lines, "M%sh0", points)
			fmt.Fprintf(&areas, "M%.1f 100L%sL%.1f 100Z", left, points, right)
			run = nil
		}
	}
	return lines.String(), areas.String()
}
