package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/report"
	"github.com/rdtop/rdtop/internal/units"
)

const longestWindow = time.Hour

type doctorFlags struct {
	window, failOn string
	full, asJSON   bool
}

func newDoctorCommand(a *app) *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor [TARGET]",
		Short: "Name the cause of a memory incident, with evidence and a remedy",
		Example: `  rdtop doctor cache-3:6379
  rdtop doctor --full --fail-on warning --json
  rdtop doctor dump.rdb`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.window, "window", "5s", "watch the server for this `DURATION`")
	flags.BoolVar(&f.full, "full", false, "read every key, and not only a sample")
	flags.StringVar(&f.failOn, "fail-on", "", "exit with 4 on a finding of this `SEVERITY` or worse: warning or critical")
	flags.BoolVar(&f.asJSON, "json", false, "write JSON")
	return cmd
}

func (f *doctorFlags) run(ctx context.Context, a *app, args []string) error {
	window, err := parseWindow(f.window)
	if err != nil {
		return err
	}
	var failOn doctor.Severity
	if err := failOn.UnmarshalText([]byte(f.failOn)); err != nil && f.failOn != "" {
		return usagef("--fail-on: %w", err)
	}
	target, err := a.open(ctx, args)
	if err != nil {
		return err
	}
	defer target.close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	examiner, _ := a.startDoctor(ctx, target)
	snapshot, readErr := examiner.Examine(ctx, window, target.db, f.full)
	if diagnosis := report.NewDiagnosis(snapshot); f.asJSON {
		err = report.JSON(a.stdout, diagnosis)
	} else {
		err = diagnosis.WriteText(a.stdout)
	}
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(snapshot.Findings, func(found doctor.Finding) bool { return found.Severity >= failOn }); at >= 0 && f.failOn != "" {
		return failOnError{fmt.Errorf("%s: %s", snapshot.Findings[at].Severity, snapshot.Findings[at].Rule)}
	}
	return asPartial(readErr)
}

func parseWindow(text string) (time.Duration, error) {
	window, err := units.ParseDuration(text)
	if err != nil {
		return 0, usagef("--window: %w", err)
	} else if window <= 0 || window > longestWindow {
		return 0, usagef("--window takes more than zero and at most %s", units.Duration(longestWindow))
	}
	return window, nil
}

// asPartial marks a failure to read the keys, after the rest of the result was written.
func asPartial(err error) error {
	if err == nil || errors.As(err, new(*keyspace.PartialError)) {
		return err
	}
	return partialError{err}
}

// startDoctor returns a doctor for the target and, for a live one, the monitor that it reads,
// which polls until the context ends.
func (a *app) startDoctor(ctx context.Context, target *opened) (*doctor.Doctor, *vitals.Monitor) {
	source := report.NewBar(a.stderr, "Scanning").Watch(target.source)
	if target.dump != nil {
		return doctor.ForDump(target.dump.Header().Model(), source), nil
	}
	monitor := vitals.NewMonitor(target.topology)
	go monitor.Run(ctx)
	examiner := doctor.New(target.topology, monitor, source)
	// Where there is no place for jobs, there are none to watch.
	if store, err := actions.OpenStore(); err == nil {
		examiner.SetCleaned(store.Cleaned(target.topology))
	}
	return examiner, monitor
}
