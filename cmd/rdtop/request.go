package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/report"
)

// requestFlags are those that delete, expire and move share.
type requestFlags struct {
	jobFlags
	selection selectorFlags
	request   actions.Request
	// to is a move's destination.
	to string
}

// newRequestCommand completes a command that selects keys and acts on them.
func newRequestCommand(a *app, action actions.Action, cmd *cobra.Command) (*cobra.Command, *requestFlags) {
	f := &requestFlags{request: actions.Request{Action: action}}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args) }
	f.selection.register(cmd.Flags())
	f.register(cmd)
	cmd.Flags().BoolVar(&f.request.NoUndo, "no-undo", false, "save no values, so that the job cannot be undone")
	return cmd, f
}

func (f *requestFlags) run(ctx context.Context, a *app, args []string) (err error) {
	request := f.request
	if request.Selector, err = f.selection.selector(ctx); err != nil {
		return err
	}
	request.Rate = f.keysPerSecond()
	if err := request.Check(); err != nil {
		return usageError{err}
	}
	store, err := actions.OpenStore()
	if err != nil {
		return err
	}
	if request.Action == actions.Move {
		target, err := a.destination(f.to)
		if err != nil {
			return err
		}
		if request.To, err = a.dialDestination(ctx, target); err != nil {
			return err
		}
		defer request.To.Close()
	}
	topology, err := a.connect(ctx, args)
	if err != nil {
		return err
	}
	defer topology.Close()
	request.DB = keyspace.Some(topology.Target.DB.Value)
	noteOtherDatabases(a.stderr, request.Selector.Names, request.DB.Value)

	past, _ := store.ListOn(topology)
	for _, job := range past {
		if job.State == actions.Stopped && job.Resumable() {
			fmt.Fprintf(a.stderr, "rdtop: note: job %s on this server is unfinished: `rdtop resume %[1]s` goes on\n", job.ID)
		}
	}
	bar := report.NewBar(a.stderr, "Planning")
	plan, err := store.Plan(ctx, topology, request, bar.Show)
	if bar.Clear(); err != nil {
		return err
	}
	return f.carryOut(ctx, a, store, plan)
}
