package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/rdtop/rdtop/internal/units"
)

const (
	firstTableName = "TUI: first table"
	scanEnded      = `Scanned ([\d,]+) keys? `
)

// tui times the screens that only look.
func (r *rig) tui() error {
	dump, err := r.savedDump()
	if err != nil {
		return err
	}
	return r.tabulate(func(f *figures) error {
		return errors.Join(
			r.operate(r.server.Addr, func(o *operator) {
				f.duration("TUI: first frame", o.sinceOpened(`1 Overview`), 100*time.Millisecond)
				f.duration(firstTableName, o.sinceOpened(regexp.QuoteMeta(r.data.label)), 0)
				whole := r.awaitScan(o)
				f.duration("TUI: whole scan", whole, 0)
				f.flow("TUI: output while scanning", len(o.Look().Output), max(whole, time.Second), 20_000)
				r.watchRest(o, f)
				r.pressKeys(o, f)
				f.duration("TUI: the doctor's findings", o.press("4", `Findings`), 0)
				f.duration("TUI: export the report", r.export(o, func(page outcome) error { return contains(page.text(), units.Count(r.data.keys)+" keys") }), 0)
				f.duration("TUI: a rescan, with each group's change", r.rescan(o), 0)
				f.peak("TUI: peak memory on a server", o.pid)
			}),
			r.operate(dump.path, func(o *operator) {
				f.duration("TUI: first table of a dump", o.sinceOpened(regexp.QuoteMeta(r.data.label)), 0)
				f.duration("TUI: whole dump", r.awaitScan(o), 0)
				f.peak("TUI: peak memory on a dump", o.pid)
			}))
	})
}

// awaitScan returns when the end of the first scan was drawn.
func (r *rig) awaitScan(o *operator) time.Duration {
	count, at := o.sees(scanEnded)
	if count[1] != units.Count(r.data.keys) {
		o.check(fmt.Errorf("the TUI scanned %s of %d keys", count[1], r.data.keys))
	}
	return at.Sub(o.opened)
}

// rescan adds a key first, by which the end of this scan is told from that of the last.
func (r *rig) rescan(o *operator) time.Duration {
	defer r.addKey()()
	return o.press("2r", `Scanned `+units.Count(r.data.keys+1)+` keys`)
}

func (r *rig) watchRest(o *operator, f *figures) {
	length := cmp.Or(r.settings.rest, scaled(r, 2*time.Second, 10*time.Second))
	// The doctor takes a closer look once a scan has ended.
	o.pause(2 * time.Second)
	cpuBefore, memoryBefore, outputBefore := cpuOf(o.pid), memoryOf(o.pid, "VmRSS"), len(o.Look().Output)
	o.pause(length)
	f.flow("TUI: output at rest", len(o.Look().Output)-outputBefore, length, 2000)
	if cpu := cpuOf(o.pid); cpu.Known {
		f.share("TUI: share of a core at rest", (cpu.Value-cpuBefore.Value).Seconds()/length.Seconds(), 0.01)
		f.size("TUI: memory before "+units.Duration(length)+" at rest", memoryBefore, 0)
		f.size("TUI: memory after it", memoryOf(o.pid, "VmRSS"), 0)
	}
}

// pressKeys switches screens, and starts another scan whenever the last has ended.
func (r *rig) pressKeys(o *operator, f *figures) {
	var waits []time.Duration
	ended := regexp.MustCompile(scanEnded)
	for n := range scaled(r, 4, 60) {
		screenNumber := fmt.Sprint(2 - n%2)
		keys := screenNumber
		if ended.MatchString(o.Look().Screen) {
			keys = "r" + keys
		}
		waits = append(waits, o.press(keys, `\[`+screenNumber+` `))
		// An uneven pace keeps the presses from falling in step with the frames.
		o.pause(time.Duration(40+7*(n%5)) * time.Millisecond)
	}
	f.duration("TUI: key press while scanning, p95", percentile(waits, 95), 30*time.Millisecond)
	o.sees(scanEnded)
}
