package main

import (
	"context"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/report"
)

// overviewSample keeps the overview of any server to a second or two.
const overviewSample = 200_000

// printOverview writes the first screen as text, for where there is no terminal.
func (a *app) printOverview(ctx context.Context, target *opened) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	examiner, monitor := a.startDoctor(ctx, target)
	overview, query := report.Overview{Name: target.name}, keyspace.Query{DB: target.db}
	if target.dump == nil {
		query.Sample = overviewSample
	} else {
		overview.Dump = new(target.dump.Header())
	}
	var readErr error
	overview.Keys, readErr = summarise(ctx, examiner.Observe(report.NewBar(a.stderr, "Scanning").Watch(target.source)), query, 0)
	snapshot, _ := examiner.Examine(ctx, vitals.Interval, target.db, false) // its error is the scan's
	if overview.Findings = snapshot.Findings; monitor != nil {
		overview.Vitals = monitor.Snapshot()
	}
	if err := overview.WriteText(a.stdout); err != nil {
		return err
	}
	return asPartial(readErr)
}
