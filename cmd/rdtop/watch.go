package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui"
	"github.com/rdtop/rdtop/tui/session"
)

func addWatch(a *app, root *cobra.Command) {
	var live string
	var rate int
	root.Flags().StringVar(&live, "live", "", "with a dump, the `TARGET` on which marked keys are acted on")
	root.Flags().IntVar(&rate, "rate", 0, "scan at most `N` keys a second (default: as fast as the server has time for)")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if rate < 0 {
			return usagef("--rate cannot be negative")
		}
		options := session.Options{ScanRate: rate}
		target, err := a.target(args)
		switch isDump, hasLive := errors.Is(err, errNotAServer), cmd.Flags().Changed("live"); {
		case isDump:
			if options.Dump, err = openDump(cmd.Context(), args[0]); err != nil {
				return err
			}
			if options.DB, err = a.connection.database(); err != nil || !hasLive {
				break
			}
			target, err = a.target([]string{live})
			options.Target = &target
		case hasLive && err == nil:
			return usagef("--live goes with a dump, as in: rdtop dump.rdb --live HOST:PORT")
		default:
			options.Target, options.DB = &target, target.DB
		}
		if err != nil {
			return err
		}
		return a.watch(cmd.Context(), options)
	}
}

// watch shows the TUI or, without a terminal, prints the overview. Jobs go to the user's own
// store unless the options name another.
func (a *app) watch(ctx context.Context, options session.Options) (err error) {
	if !isTerminal(a.stdout) || os.Getenv("TERM") == "dumb" {
		return a.glance(ctx, options)
	}
	keys := a.stdin
	if !isTerminal(keys) {
		if keys, err = os.Open("/dev/tty"); err != nil {
			return a.glance(ctx, options)
		}
		defer func() { _ = keys.Close() }()
	}
	if options.Store == nil && options.Target != nil {
		if options.Store, err = actions.OpenStore(); err != nil {
			return err
		}
	}
	options.Destination, options.StoredDestination = a.destination, a.storedDestination
	theme.UseLocale(os.Getenv)

	attended := &app{stdin: keys, stdout: a.stdout, stderr: a.stderr}
	for ask := a.connection.askPassword && options.Target != nil; ; ask = true {
		if ask {
			if options.Target.Password, err = attended.askPassword(ctx, *options.Target); err != nil {
				return err
			}
		}
		err = attended.showScreens(ctx, options)
		if !errors.Is(err, server.ErrNeedsPassword) || ask || options.Dump != nil {
			return err
		}
	}
}

func (a *app) showScreens(ctx context.Context, options session.Options) error {
	s := session.Start(ctx, options)
	terminal := tui.Terminal{Keys: a.stdin, Screen: a.stdout, Environ: os.Environ()}
	// An image without a shell has no rescue, and needs the screens all the same.
	if dismiss, err := terminal.RescueOnCrash(); err == nil {
		defer dismiss()
	}
	err := tui.Run(s, terminal)
	if job := s.Close(); job != nil && job.Remaining > 0 && err == nil {
		return stoppedJobError{job}
	}
	return err
}

// stoppedJobError is a job that quitting cut short.
type stoppedJobError struct{ job *actions.Summary }

func (e stoppedJobError) Unwrap() error { return context.Canceled }

func (e stoppedJobError) Error() string {
	return fmt.Sprintf("job %s stopped with %s of %s keys left; to go on: rdtop resume %[1]s",
		e.job.ID, units.Count(e.job.Remaining), units.Count(e.job.Planned))
}
