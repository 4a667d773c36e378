package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/report"
	"github.com/rdtop/rdtop/internal/units"
)

func newJobsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "jobs [ID]",
		Short: "List past jobs, or one job with every key that it left",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listJobs(a, asJSON)
			}
			store, job, err := findJob(args[0])
			if err != nil {
				return err
			}
			return writeJob(a, store, job.Summary, asJSON, math.MaxInt)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	cmd.AddCommand(newPruneCommand(a))
	return cmd
}

func listJobs(a *app, asJSON bool) error {
	store, err := actions.OpenStore()
	if err != nil {
		return err
	}
	jobs, unreadable := store.List()
	if asJSON {
		err = report.JSON(a.stdout, map[string][]actions.Summary{"jobs": jobs})
	} else {
		err = report.JobsText(a.stdout, jobs)
	}
	if err == nil && unreadable != nil {
		return partialError{unreadable}
	}
	return err
}

type pruneFlags struct {
	yes       bool
	olderThan time.Duration
}

func newPruneCommand(a *app) *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune [ID...]",
		Short: "Remove jobs and their undo logs, for good",
		RunE:  func(cmd *cobra.Command, ids []string) error { return f.run(cmd.Context(), a, ids) },
	}
	cmd.Flags().BoolVar(&f.yes, "yes", false, "remove them without asking; otherwise a script only lists them")
	cmd.Flags().Func("older-than", "only jobs that ended this `duration` ago or more", setOnce(&f.olderThan, units.AboveZero(units.ParseDuration)))
	return cmd
}

func (f *pruneFlags) run(ctx context.Context, a *app, ids []string) error {
	store, err := actions.OpenStore()
	if err != nil {
		return err
	}
	for _, id := range ids {
		if _, err := store.Find(actions.ID(id)); err != nil {
			return err
		}
	}
	// A job that cannot be read may be a newer rdtop's, and stays.
	jobs, _ := store.List()
	jobs = slices.DeleteFunc(jobs, func(job actions.Summary) bool {
		return job.State == actions.Running || time.Since(job.Ended) < f.olderThan || len(ids) > 0 && !slices.Contains(ids, string(job.ID))
	})
	if err := report.JobsText(a.stdout, jobs); err != nil || len(jobs) == 0 {
		return err
	}
	fmt.Fprintln(a.stdout, "Once removed, these cannot be undone or resumed.")
	switch wanted := fmt.Sprintf("prune %d", len(jobs)); {
	case f.yes:
	case !a.attended():
		fmt.Fprintln(a.stdout, "Nothing was removed: --yes removes them.")
		return nil
	default:
		if err := a.confirm(ctx, wanted, func(typed string) bool { return strings.TrimSpace(typed) == wanted }); err != nil {
			return err
		}
	}
	var freed int64
	for _, job := range jobs {
		if failure := store.Prune(ctx, job.ID); failure != nil {
			err = errors.Join(err, failure)
		} else {
			freed += job.DiskBytes
		}
	}
	if fmt.Fprintf(a.stdout, "Freed %s.\n", units.Bytes(freed)); err != nil {
		return partialError{err}
	}
	return nil
}
