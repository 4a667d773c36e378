package main

import (
	"fmt"
	"time"

	"github.com/rdtop/rdtop/internal/units"
)

// figures gathers named measurements over several runs, in the order in which they are first taken.
type figures struct {
	order  []*figure
	byName map[string]*figure
}

type figure struct {
	name   string
	format func(float64) string
	// limit is the goal, or 0 for none.
	limit float64
	runs  []float64
	// isTime marks a duration, which is compared across sizes.
	isTime bool
}

// tabulate gives a row to the median of each figure that measure takes.
func (r *rig) tabulate(measure func(*figures) error) error {
	f := &figures{byName: map[string]*figure{}}
	for range r.runs {
		if err := measure(f); err != nil {
			return err
		}
	}
	for _, figure := range f.order {
		middle := median(figure.runs)
		line := row{name: figure.name, ours: figure.format(middle)}
		if figure.limit > 0 {
			line.goal = atMost(figure.format(figure.limit), middle, figure.limit)
		} else if figure.isTime {
			line.wall = time.Duration(middle)
		}
		r.out.add(line)
	}
	return nil
}

func (f *figures) add(kind figure, value float64) {
	if f.byName[kind.name] == nil {
		f.byName[kind.name], f.order = &kind, append(f.order, &kind)
	}
	f.byName[kind.name].runs = append(f.byName[kind.name].runs, value)
}

func (f *figures) duration(name string, took, limit time.Duration) {
	format := func(nanos float64) string { return units.Duration(time.Duration(nanos)) }
	f.add(figure{name: name, format: format, limit: float64(limit), isTime: true}, float64(took))
}

func (f *figures) flow(name string, bytes int, over time.Duration, limit float64) {
	format := func(perSecond float64) string { return fmt.Sprintf("%.1f KB/s", perSecond/1000) }
	f.add(figure{name: name, format: format, limit: limit}, float64(bytes)/over.Seconds())
}

func (f *figures) share(name string, part, limit float64) {
	f.add(figure{name: name, format: func(part float64) string { return fmt.Sprintf("%.2f%%", 100*part) }, limit: limit}, part)
}

func (f *figures) size(name string, bytes, limit int64) {
	f.add(figure{name: name, format: func(bytes float64) string { return units.Bytes(int64(bytes)) }, limit: float64(limit)}, float64(bytes))
}

// peak takes a running process's greatest resident size, where that is known.
func (f *figures) peak(name string, pid int) {
	if bytes := memoryOf(pid, "VmHWM"); bytes > 0 {
		f.size(name, bytes, memoryGoal)
	}
}
