package main

import (
	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
)

func newResumeCommand(a *app) *cobra.Command {
	var f jobFlags
	var to string
	cmd := &cobra.Command{
		Use:   "resume ID [TARGET]",
		Short: "Go on with a job that stopped, and try its failed keys again",
		Long: `Go on with a job that stopped, and try its failed keys again.

The job knows its server, but not the password. TARGET gives the server's new
address after a failover; any other server is refused.`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			store, job, err := findJob(args[0])
			if err != nil {
				return err
			}
			servers, err := a.rejoin(ctx, &job, args[1:], to, job.Action == actions.Move)
			if err != nil {
				return err
			}
			defer servers.Close()
			if !cmd.Flags().Changed("rate") {
				f.rate = uint(job.RateToResume())
			}
			plan, err := store.PlanResume(ctx, job.ID, servers, f.keysPerSecond())
			if err != nil {
				return err
			}
			return f.carryOut(ctx, a, store, plan)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&to, "to", "", "the present address of a move's destination, as a `TARGET`")
	return cmd
}
