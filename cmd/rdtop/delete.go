package main

import (
	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
)

func newDeleteCommand(a *app) *cobra.Command {
	cmd, _ := newRequestCommand(a, actions.Delete, &cobra.Command{
		Use:   "delete [TARGET] SELECTOR",
		Short: "Delete keys at a safe pace, saving them first",
		Example: `  rdtop delete cache-3:6379 --group 'legacy:report:<n>:<n>' --no-ttl
  rdtop delete --prefix tmp: --idle 7d --yes --json`,
	})
	return cmd
}
