package main

import (
	"context"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/report"
	"github.com/rdtop/rdtop/tui/session"
)

// glanceSample takes about as long as the second that the rates need.
const glanceSample = 200_000

// glance prints once, as text, what the TUI opens on. It samples a server, and reads all of a dump.
func (a *app) glance(ctx context.Context, options session.Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var overview report.Overview
	target, query := &opened{source: options.Dump, dump: options.Dump}, keyspace.Query{DB: options.DB}
	if options.Dump == nil {
		topology, err := a.dial(ctx, *options.Target)
		if err != nil {
			return err
		}
		target = openLive(topology)
		defer target.close()
		target.throttle.SetRate(options.ScanRate)
		overview.Name, query.Sample = target.name, glanceSample
	} else {
		overview.Name, overview.Dump = options.Dump.String(), new(options.Dump.Header())
	}

	examiner, monitor := a.startDoctor(ctx, target)
	keys := examiner.Survey(survey.Options{Query: query})
	readErr := keys.Run(ctx)
	overview.Keys = keys.Snapshot().Summary
	diagnosis, _ := examiner.Examine(ctx, vitals.Interval, options.DB, false) // its error is the scan's
	if overview.Findings = diagnosis.Findings; monitor != nil {
		overview.Vitals = monitor.Snapshot()
	}
	if err := overview.WriteText(a.stdout); err != nil {
		return err
	}
	return asPartial(readErr)
}
