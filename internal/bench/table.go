package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/internal/units"
)

// memoryGoal bounds rdtop's peak on any shape and at any size.
const memoryGoal = 100_000_000

// row is a line of the table.
type row struct {
	name, ours, against, result string
	goal                        goal
	peak                        int64
	// wall, if set, is compared across sizes.
	wall time.Duration
}

// goal is a target, and how a figure stands against it.
type goal struct {
	text string
	// gap is the figure over its limit, or the other way for a floor. Above 1 is a miss.
	gap float64
}

func atMost(text string, figure, limit float64) goal { return goal{"at most " + text, figure / limit} }

func within(figure, limit time.Duration) goal {
	return atMost(units.Duration(limit), figure.Seconds(), limit.Seconds())
}

func timed(c *contender) row {
	return row{name: c.name, ours: units.Duration(c.wall), peak: c.peak, wall: c.wall}
}

// faster compares with a peer that ours should beat by a factor.
func faster(ours, peer *contender, factor float64) row {
	line := timed(ours)
	if peer.absent != "" {
		line.against = peer.name + ": " + peer.absent
		return line
	}
	ratio := peer.wall.Seconds() / ours.wall.Seconds()
	line.against, line.result = peer.name+": "+units.Duration(peer.wall), fmt.Sprintf("%.2fx as fast", ratio)
	line.goal = goal{fmt.Sprintf("%gx", factor), factor / ratio}
	return line
}

// noSlower compares with a time that ours may exceed by a factor.
func noSlower(ours *contender, name string, wall time.Duration, factor float64) row {
	line, ratio := timed(ours), ours.wall.Seconds()/wall.Seconds()
	line.against, line.result = name+": "+units.Duration(wall), fmt.Sprintf("%.2fx as long", ratio)
	line.goal = atMost(fmt.Sprintf("%gx", factor), ratio, factor)
	return line
}

// table prints rows as they come, and keeps what the closing sections need.
type table struct {
	out io.Writer
	// where is the server and the shape of the present section.
	where  string
	size   int
	timing map[string]sizedTime
	growth []row
	misses []row
}

type sizedTime struct {
	size int
	wall time.Duration
}

func newTable(out io.Writer) *table {
	fmt.Fprintf(out, "%s/%s, %d cores, %s. Times are medians of alternating runs; memory is rdtop's highest peak.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	return &table{out: out, timing: map[string]sizedTime{}}
}

func (t *table) begin(product, shape string, size int, keys, victims int64) {
	t.where, t.size = product+", "+shape, size
	t.heading(fmt.Sprintf("%s %s: %s keys, jobs on %s", t.where, units.Short(int64(size)), units.Count(keys), units.Count(victims)))
}

func (t *table) heading(title string) {
	fmt.Fprintf(t.out, "\n### %s\n\n| Case | rdtop | Against | Result | Goal | Peak RSS |\n|---|--:|---|--:|---|--:|\n", title)
}

func (t *table) add(rows ...row) {
	for _, line := range rows {
		t.print(line)
		line.name += " (" + t.where
		t.noteGrowth(line)
		line.name += " " + units.Short(int64(t.size)) + ")"
		if line.goal.gap > 1 {
			t.misses = append(t.misses, line)
		}
		tooLarge := row{name: line.name, ours: units.Bytes(line.peak), goal: atMost("100 MB", float64(line.peak), memoryGoal)}
		if tooLarge.goal.gap > 1 && !slices.Contains(t.misses, tooLarge) {
			t.misses = append(t.misses, tooLarge)
		}
	}
}

// noteGrowth compares a time with the same case at the size before.
func (t *table) noteGrowth(line row) {
	if line.wall == 0 {
		return
	}
	before, found := t.timing[line.name]
	t.timing[line.name] = sizedTime{t.size, line.wall}
	if !found || before.size >= t.size {
		return
	}
	limit := math.Pow(12, math.Log10(float64(t.size)/float64(before.size)))
	if strings.HasPrefix(line.name, sampleName) || strings.HasPrefix(line.name, firstTableName) {
		limit = 1
	}
	later := &contender{name: line.name + " " + units.Short(int64(t.size)) + ")", outcome: outcome{wall: line.wall}}
	t.growth = append(t.growth, noSlower(later, "at "+units.Short(int64(before.size)), before.wall, math.Round(limit*10)/10))
}

func (t *table) print(line row) {
	verdict, peak := line.goal.text, ""
	if line.goal.gap > 1 {
		verdict += ": **missed**"
	} else if verdict != "" {
		verdict += ": met"
	}
	if line.peak > 0 {
		peak = units.Bytes(line.peak)
	}
	fmt.Fprintln(t.out, "|", strings.Join([]string{line.name, line.ours, line.against, line.result, verdict, peak}, " | "), "|")
}

func (t *table) finish() {
	for _, line := range t.growth {
		if line.goal.gap > 1 {
			t.misses = append(t.misses, line)
		}
	}
	slices.SortStableFunc(t.misses, func(a, b row) int { return cmp.Compare(b.goal.gap, a.goal.gap) })
	t.section("Growth", t.growth)
	t.section("Missed goals, widest gap first", t.misses)
}

func (t *table) section(title string, rows []row) {
	if len(rows) > 0 {
		t.heading(title)
	}
	for _, line := range rows {
		t.print(line)
	}
}
