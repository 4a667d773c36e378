package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/report"
)

const (
	progressEvery = 200 * time.Millisecond
	// problemsOnTerminal is how many left keys are named where a person is reading.
	problemsOnTerminal = 20
)

var errNotConfirmed = errors.New("not confirmed, so nothing was changed")

// jobFlags are those of every command that runs a job.
type jobFlags struct {
	yes, asJSON bool
	rate        uint
}

func (f *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.yes, "yes", false, "start without asking; otherwise a script only prints the plan")
	flags.UintVar(&f.rate, "rate", actions.DefaultRate, "at most `N` keys a second; 0 lifts the cap but not the health checks")
	flags.BoolVar(&f.asJSON, "json", false, "write the result as JSON, and the plan to standard error")
}

func (f *jobFlags) keysPerSecond() int { return int(min(f.rate, math.MaxInt32)) }

// carryOut shows a plan and, once it is confirmed, runs it to its end.
func (f *jobFlags) carryOut(ctx context.Context, a *app, store *actions.Store, plan *actions.Plan) error {
	defer plan.Discard()
	text := a.stdout
	if f.asJSON {
		text = a.stderr
	}
	if err := report.PlanText(text, plan); err != nil {
		return err
	}
	summary := plan.Summary()
	switch {
	case plan.Keys == 0 && summary.Action != actions.Undo:
		fmt.Fprintln(text, "Nothing to do.")
		if err := f.writeUnstarted(a, summary); err != nil || summary.Gap == "" {
			return err
		}
		return partialError{errors.New(summary.Gap)}
	case f.yes:
	case !a.attended():
		fmt.Fprintln(text, "Nothing was changed: --yes starts the job.")
		return f.writeUnstarted(a, summary)
	default:
		if err := a.confirm(ctx, plan.Confirmation(), plan.Confirms); err != nil {
			return err
		}
	}
	job, err := plan.Start(ctx)
	if err != nil {
		return err
	}
	follow(a, job)
	return f.conclude(a, store, job)
}

func (f *jobFlags) writeUnstarted(a *app, summary actions.Summary) error {
	if !f.asJSON {
		return nil
	}
	return writeJobJSON(a, summary, nil)
}

func writeJobJSON(a *app, summary actions.Summary, problems report.Problems) error {
	result, err := report.NewJob(summary, problems)
	if err != nil {
		return err
	}
	return report.JSON(a.stdout, result)
}

// confirm asks for a typed confirmation. What was typed before the question is dropped.
func (a *app) confirm(ctx context.Context, wanted string, confirms func(typed string) bool) error {
	ahead, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	_, _ = io.Copy(io.Discard, keyboard{ahead, a})
	fmt.Fprintf(a.stderr, "\nType  %s  to start: ", wanted)
	if typed, err := bufio.NewReader(keyboard{ctx, a}).ReadString('\n'); err != nil {
		fmt.Fprintln(a.stderr)
	} else if confirms(typed) {
		return nil
	}
	return errNotConfirmed
}

// follow shows a job's progress until it ends. It stops the job if the terminal goes away,
// which does not always come with a SIGHUP.
func follow(a *app, job *actions.Job) {
	summary, watched := job.Snapshot(), isTerminal(a.stderr)
	fmt.Fprintf(a.stderr, "Job %s has started.\n", summary.ID)
	bar := report.NewBar(a.stderr, string(summary.Action))
	defer bar.Clear()
	told := time.Time{}
	for tick := time.Tick(progressEvery); ; {
		select {
		case <-job.Ended():
			return
		case <-tick:
		}
		summary = job.Snapshot()
		switch bar.ShowJob(&summary); {
		case watched && !isTerminal(a.stderr):
			job.Stop()
		case !watched && summary.Waiting != "" && time.Since(told) > 5*time.Second:
			told = time.Now()
			fmt.Fprintln(a.stderr, "Waiting:", summary.Waiting)
		}
	}
}

func (f *jobFlags) conclude(a *app, store *actions.Store, job *actions.Job) error {
	cause, summary := job.Wait(), job.Snapshot()
	most := math.MaxInt
	if isTerminal(a.stdout) {
		most = problemsOnTerminal
	}
	err := writeJob(a, store, summary, f.asJSON, most)
	switch {
	case cause != nil:
		return partialError{fmt.Errorf("job %s stopped: %w", summary.ID, cause)}
	case !summary.Whole():
		return partialError{fmt.Errorf("job %s left some keys: %s", summary.ID, summary.Tally())}
	}
	return err
}

func writeJob(a *app, store *actions.Store, summary actions.Summary, asJSON bool, most int) error {
	if asJSON {
		return writeJobJSON(a, summary, store.Problems(summary.ID))
	}
	return report.JobText(a.stdout, &summary, store.Problems(summary.ID), most)
}
