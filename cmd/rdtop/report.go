package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/internal/report"
)

type reportFlags struct {
	output, window string
	sample         int64
}

func newReportCommand(a *app) *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report [TARGET] -o FILE.html",
		Short: "Write a post-mortem as one HTML page",
		Long: `Write a post-mortem as one HTML page that needs no network: findings, a timeline,
memory by group, the biggest keys and the jobs run on this server. It holds key
names, but no values and no passwords. If interrupted, it writes what it has.`,
		Example: `  rdtop report cache-3:6379 -o incident.html --window 2m
  rdtop report dump.rdb -o dump.html`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the page to `FILE`, whose name ends in .html")
	flags.StringVar(&f.window, "window", "5s", "after the scan, watch the server for this `DURATION`")
	flags.Int64Var(&f.sample, "sample", 0, "stop the scan after about `N` keys, and estimate the totals")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (f *reportFlags) run(ctx context.Context, a *app, args []string) error {
	// The page replaces any file of its name, so a slip must not be able to name a dump.
	if !strings.HasPrefix(strings.ToLower(filepath.Ext(f.output)), ".htm") {
		return usagef("-o takes a file whose name ends in .html")
	}
	if f.sample < 0 {
		return usagef("--sample cannot be negative")
	}
	window, err := parseWindow(f.window)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(f.output)); err != nil {
		return err
	}
	target, err := a.open(ctx, args)
	if err != nil {
		return err
	}
	defer target.close()
	incident, gap, err := f.gather(ctx, a, target, window)
	if err == nil {
		err = report.SavePostMortem(f.output, incident)
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "Wrote", keyspace.Spell(f.output))
	return asPartial(gap)
}

// gather returns whatever could be learnt, and in gap why the rest could not.
func (f *reportFlags) gather(ctx context.Context, a *app, target *opened, window time.Duration) (incident report.Incident, gap, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	store, err := actions.OpenStore()
	if err != nil {
		return incident, nil, err
	}
	examiner, monitor := a.startDoctor(ctx, target)
	keys := examiner.Survey(survey.Options{Query: keyspace.Query{DB: target.db, Sample: f.sample}, Top: report.PageBiggest})
	scanErr := keys.Run(ctx)
	diagnosis, examineErr := examiner.Examine(ctx, window, target.db, false)
	incident, gap = report.Incident{Target: target.name, Doctor: diagnosis, Keys: keys.Snapshot()}, cmp.Or(scanErr, examineErr)
	if target.dump != nil {
		incident.Dump = new(target.dump.Header())
		return incident, gap, nil
	}
	incident.Vitals = monitor.Snapshot()
	incident.Jobs, err = store.ListOn(target.topology)
	return incident, errors.Join(gap, err), nil
}
