package main

import (
	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
)

func newMoveCommand(a *app) *cobra.Command {
	cmd, f := newRequestCommand(a, actions.Move, &cobra.Command{
		Use:     "move [TARGET] SELECTOR --to TARGET",
		Short:   "Move keys to another server, of any version",
		Example: `  rdtop move cache-3:6379 --prefix legacy: --no-ttl --to store-1:6379`,
	})
	flags := cmd.Flags()
	flags.StringVar(&f.to, "to", "", "the destination `TARGET`; its password comes from its URL or "+destinationPasswordVariable)
	flags.BoolVar(&f.request.Copy, "copy", false, "leave the keys at the source too")
	flags.BoolVar(&f.request.Replace, "replace", false, "overwrite keys of the same name, saving them first")
	_ = cmd.MarkFlagRequired("to")
	return cmd
}
