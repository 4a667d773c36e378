package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox"
)

const noCap = `Pace +no cap`

// submitRate replaces the rate under the cursor, and submits the form.
func submitRate(keysPerSecond int) string { return clearLine + strconv.Itoa(keysPerSecond) + enter }

// atRate is submitRate from the first question of a plan's form.
func atRate(keysPerSecond int) string { return backTab + backTab + submitRate(keysPerSecond) }

// tuiJobs acts on the victims as a user would, on shapes where one filter shows just them.
func (r *rig) tuiJobs() error {
	if r.data.label != r.data.victims || len(r.data.databases) > 1 {
		return nil
	}
	to, err := sandbox.Start(r.ctx, sandbox.Options{Binary: r.binary})
	if err != nil {
		return err
	}
	defer to.Close()
	lasting := r.lasting()
	jobs := []func(*operator, *figures){
		func(o *operator, f *figures) {
			f.duration("TUI: export the marked keys", r.export(o, func(list outcome) error { return hasRows(list, r.data.victimKeys) }), 0)
			f.duration("TUI: plan a delete", o.press("d", `DELETE \d`), 0)
			o.press("/"+atRate(0), noCap)
			f.duration("TUI: delete, uncapped", o.confirm(`DELETE done`), 0)
			o.check(r.victimsGone(outcome{}))

			o.press("U", `to start`)
			o.press("/"+backTab+submitRate(0), noCap)
			f.duration("TUI: undo, uncapped", o.confirm(`UNDO done`), 0)
			o.check(expect("keys after undo", r.held(), r.data.firstKeys))
			f.peak("TUI: peak memory with those jobs", o.pid)
		},
		func(o *operator, f *figures) {
			o.press("t1d"+atRate(0), noCap)
			f.duration("TUI: expire, uncapped", o.confirm(`EXPIRE done`), 0)
			o.check(expect("keys without a TTL", r.lasting(), lasting-r.data.victimKeys))
		},
		func(o *operator, f *figures) {
			o.press("m"+to.Addr+atRate(0), noCap)
			f.duration("TUI: move, uncapped", o.confirm(`MOVE done`), 0)
			o.check(r.victimsMovedTo(to)(outcome{}))
		},
		func(o *operator, f *figures) {
			o.press("d", `DELETE \d`)
			o.press("/"+atRate(1), `at most 1 key`)
			o.confirm(`cap 1/s`)
			o.press("x", `R resume`)
			o.press("R", `to start`)
			o.press("/"+submitRate(0), noCap)
			f.duration("TUI: resume, uncapped", o.confirm(`DELETE done`), 0)
			o.check(r.victimsGone(outcome{}))
		},
	}
	return r.tabulate(func(f *figures) error {
		for _, job := range jobs {
			if err := r.withVictimsMarked(func(o *operator) { job(o, f) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *rig) withVictimsMarked(work func(*operator)) error {
	if err := r.spoil(nil); err != nil {
		return err
	}
	return r.operate(r.server.Addr, func(o *operator) {
		r.awaitScan(o)
		o.press("2/"+r.data.victims, `Filter: `+r.data.victims)
		o.press(enter+" ", `(?i)marked`)
		work(o)
	})
}

// export writes the marked keys or, without marks, the report.
func (r *rig) export(o *operator, check func(file outcome) error) time.Duration {
	path := filepath.Join(r.dir, "export")
	o.press("E", `File `)
	took := o.press(clearLine+path+enter, `Wrote `)
	o.check(errors.Join(check(outcome{output: path}), os.Remove(path)))
	return took
}
