package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

type undoFlags struct {
	jobFlags
	to, prefix string
}

func newUndoCommand(a *app) *cobra.Command {
	var f undoFlags
	cmd := &cobra.Command{
		Use:   "undo ID [TARGET]",
		Short: "Put back what a job changed, overwriting nothing",
		Long: `Put back what a job changed, overwriting nothing.

The job knows its server, but not the password. TARGET gives the server's new
address after a failover; --to sends the values to any other server.`,
		Example: `  rdtop undo 0102-7f3a
  rdtop undo 0102-7f3a --add-prefix restored: --to spare:6379`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("to") && f.to == "" || cmd.Flags().Changed("add-prefix") && f.prefix == "" {
				return usagef("--to and --add-prefix cannot be empty")
			}
			if f.to != "" && len(args) > 1 {
				return usagef("give TARGET or --to, not both")
			}
			return f.run(cmd.Context(), a, args)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.to, "to", "", "restore to this `TARGET` instead; its password comes from its URL or "+destinationPasswordVariable)
	cmd.Flags().StringVar(&f.prefix, "add-prefix", "", "restore each key with this `text` before its name")
	return cmd
}

func (f *undoFlags) run(ctx context.Context, a *app, args []string) error {
	store, job, err := findJob(args[0])
	if err != nil {
		return err
	}
	servers, err := f.connect(ctx, a, &job, args[1:])
	if err != nil {
		return err
	}
	defer servers.Close()
	request := actions.UndoRequest{Elsewhere: f.to != "", Prefix: keyspace.ParseName(f.prefix), Rate: f.keysPerSecond()}
	plan, err := store.PlanUndo(ctx, job.ID, servers, request)
	if err != nil {
		return err
	}
	return f.carryOut(ctx, a, store, plan)
}

func (f *undoFlags) connect(ctx context.Context, a *app, job *actions.Found, args []string) (servers actions.Servers, err error) {
	if f.to == "" {
		return a.rejoin(ctx, job, args, "", false)
	}
	target, err := a.destination(f.to)
	if err == nil {
		servers.Source, err = a.dialDestination(ctx, target)
	}
	return servers, err
}
