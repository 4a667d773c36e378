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

// tuiFigures are the measurements of one session. Durations are in seconds.
type tuiFigures map[string]float64

func (r *rig) tui() error {
	dump, _, err := r.saveDump()
	if err != nil {
		return err
	}
	runs, peak := map[string][]float64{}, 0.0
	for range r.runs {
		figures := tuiFigures{}
		if err := errors.Join(r.restore(), r.liveSession(figures), r.dumpSession(dump, figures)); err != nil {
			return err
		}
		for name, figure := range figures {
			runs[name] = append(runs[name], figure)
		}
		peak = max(peak, figures["peak"])
	}
	took := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	asTime := func(seconds float64) string { return units.Duration(took(seconds)) }
	asFlow := func(bytes float64) string { return fmt.Sprintf("%.1f KB/s", bytes/1000) }
	asSize := func(bytes float64) string { return units.Bytes(int64(bytes)) }
	asShare := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	for _, line := range []struct {
		figure, name string
		format       func(float64) string
		limit        float64
	}{
		{"frame", "TUI: first frame", asTime, 0.1},
		{"table", firstTableName, asTime, 0},
		{"scan", "TUI: whole scan", asTime, 0},
		{"scanning output", "TUI: output while scanning", asFlow, 20_000},
		{"key", "TUI: key press while scanning, p95", asTime, 0.03},
		{"resting CPU", "TUI: share of a core at rest", asShare, 0.01},
		{"resting output", "TUI: output at rest", asFlow, 2000},
		{"resting growth", "TUI: memory gained in " + units.Duration(r.restTime()) + " at rest", asSize, 0},
		{"plan", "TUI: plan a delete", asTime, 0},
		{"job", "TUI: delete at the default rate", asTime, 0},
		{"dump table", "TUI: first table of a dump", asTime, 0},
		{"dump", "TUI: whole dump", asTime, 0},
	} {
		if len(runs[line.figure]) == 0 {
			continue
		}
		figure := median(runs[line.figure])
		out := row{name: line.name, ours: line.format(figure)}
		if line.limit > 0 {
			out.goal = atMost(line.format(line.limit), figure, line.limit)
		}
		switch line.figure {
		case "scan":
			out.peak, out.wall = int64(peak), took(figure)
		case "table":
			out.wall = took(figure)
		}
		r.out.add(out)
	}
	return nil
}

func (r *rig) restTime() time.Duration {
	return cmp.Or(r.settings.rest, scaled(r, 500*time.Millisecond, 5*time.Second))
}

func (r *rig) liveSession(figures tuiFigures) error {
	t, err := r.openTerminal(r.server.Addr)
	if err != nil {
		return err
	}
	defer t.close()
	frame, err := t.sinceOpened(`1 Overview`)
	if err != nil {
		return err
	}
	table, whole, err := r.watchScan(t)
	if err != nil {
		return err
	}
	_, _, received := t.look()
	figures["frame"], figures["table"], figures["scan"] = frame.Seconds(), table.Seconds(), whole.Seconds()
	figures["scanning output"] = float64(received) / whole.Seconds()
	for _, step := range []func(*terminal, tuiFigures) error{r.watchRest, r.pressKeys, r.deleteByHand} {
		if err := step(t, figures); err != nil {
			return err
		}
	}
	figures["peak"] = float64(memoryOf(t.cmd.Process.Pid, "VmHWM"))
	return nil
}

func (r *rig) dumpSession(path string, figures tuiFigures) error {
	t, err := r.openTerminal(path)
	if err != nil {
		return err
	}
	defer t.close()
	table, whole, err := r.watchScan(t)
	figures["dump table"], figures["dump"] = table.Seconds(), whole.Seconds()
	return err
}

// watchScan returns when the first table and the end of the scan were drawn.
func (r *rig) watchScan(t *terminal) (table, whole time.Duration, err error) {
	if table, err = t.sinceOpened(regexp.QuoteMeta(r.data.label)); err != nil {
		return 0, 0, err
	}
	count, at, err := t.await(scanEnded)
	if err == nil && count[1] != units.Count(r.data.keys) {
		err = fmt.Errorf("the TUI scanned %s of %d keys", count[1], r.data.keys)
	}
	return table, at.Sub(t.opened), err
}

func (r *rig) watchRest(t *terminal, figures tuiFigures) error {
	// The doctor takes a closer look once a scan has ended.
	if err := pause(r.ctx, scaled(r, 0, 2*time.Second)); err != nil {
		return err
	}
	pid, began := t.cmd.Process.Pid, time.Now()
	cpuBefore, memoryBefore := cpuOf(pid), memoryOf(pid, "VmRSS")
	_, _, receivedBefore := t.look()
	err := pause(r.ctx, r.restTime())
	_, _, received := t.look()
	seconds := time.Since(began).Seconds()
	figures["resting output"] = float64(received-receivedBefore) / seconds
	if cpu := cpuOf(pid); cpu.Known {
		figures["resting CPU"] = (cpu.Value - cpuBefore.Value).Seconds() / seconds
		figures["resting growth"] = float64(memoryOf(pid, "VmRSS") - memoryBefore)
	}
	return err
}

// pressKeys switches screens, and starts another scan whenever the last has ended.
func (r *rig) pressKeys(t *terminal, figures tuiFigures) error {
	var waits []float64
	ended := regexp.MustCompile(scanEnded)
	for n := range scaled(r, 4, 60) {
		screenNumber := fmt.Sprint(2 - n%2)
		keys := screenNumber
		if screen, _, _ := t.look(); ended.MatchString(screen) {
			keys = "r" + keys
		}
		wait, err := t.press(keys, `\[`+screenNumber+` `)
		// An uneven pace keeps the presses from falling in step with the frames.
		if err := errors.Join(err, pause(r.ctx, time.Duration(40+7*(n%5))*time.Millisecond)); err != nil {
			return err
		}
		waits = append(waits, wait.Seconds())
	}
	figures["key"] = percentile(waits, 95)
	_, _, err := t.await(scanEnded)
	return err
}

// deleteByHand deletes the victims as a user would, on shapes where one filter shows just them.
func (r *rig) deleteByHand(t *terminal, figures tuiFigures) error {
	if r.data.label != r.data.victims || len(r.data.databases) > 1 {
		return nil
	}
	r.spoilt = true
	_, filterErr := t.press("2/"+r.data.victims, `Filter: `+r.data.victims)
	_, markErr := t.press("\r ", `(?i)marked`)
	if err := errors.Join(filterErr, markErr); err != nil {
		return err
	}
	plan, err := t.press("d", `DELETE \d`)
	if err != nil {
		return err
	}
	asked, _, err := t.await(`Type  (.+?)  to start|Press  (y)  to start`)
	if err != nil {
		return err
	}
	began := time.Now()
	if _, err := t.pty.WriteString(cmp.Or(asked[2], asked[1]+"\r")); err != nil {
		return err
	}
	err = r.await("the TUI's delete", 10*time.Millisecond, func() bool { return r.victimsGone(outcome{}) == nil })
	figures["plan"], figures["job"] = plan.Seconds(), time.Since(began).Seconds()
	return err
}
