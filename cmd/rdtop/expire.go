package main

import (
	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/units"
)

func newExpireCommand(a *app) *cobra.Command {
	cmd, f := newRequestCommand(a, actions.Expire, &cobra.Command{
		Use:     "expire [TARGET] SELECTOR --ttl DURATION",
		Short:   "Give keys a TTL, never a longer one than they have",
		Example: `  rdtop expire cache-3:6379 --prefix legacy: --no-ttl --ttl 24h --spread 25%`,
	})
	request, flags := &f.request, cmd.Flags()
	request.Spread = actions.DefaultSpread
	flags.Func("ttl", "the shortest TTL to give, a `duration` such as 24h or 7d; a bare number is seconds", setOnce(&request.TTL, units.ParseDuration))
	flags.Func("spread", "spread the TTLs upward by this `percentage`, so that they do not end at once (default 10%)", func(text string) (err error) {
		request.Spread, err = units.ParsePercent(text)
		return err
	})
	_ = cmd.MarkFlagRequired("ttl")
	return cmd
}
