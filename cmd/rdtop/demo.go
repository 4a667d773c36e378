package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/sandbox/scenario"
	"github.com/rdtop/rdtop/tui/session"
)

func newDemoCommand(a *app) *cobra.Command {
	var help strings.Builder
	help.WriteString(`Start a private server in the middle of an incident, and open rdtop on it. The
server, its data and its jobs are removed on exit. It needs redis-server or
valkey-server on PATH, or named by RDTOP_SERVER.

The first scenario is the default:
`)
	for _, s := range scenario.All {
		fmt.Fprintf(&help, "\n  %-15s %s", s.Name, s.Story)
	}
	return &cobra.Command{
		Use:       "demo [SCENARIO]",
		Short:     "Try rdtop on a private server in the middle of an incident",
		Long:      help.String(),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: scenario.Names(),
		RunE:      func(cmd *cobra.Command, args []string) error { return a.demo(cmd.Context(), args) },
	}
}

func (a *app) demo(ctx context.Context, args []string) error {
	if a.connection.namings(nil) > 0 || a.connection.askPassword {
		return usagef("the demo starts a server of its own; leave out demo to look at another")
	}
	chosen, err := scenario.Find(append(args, scenario.All[0].Name)[0])
	if err != nil {
		return usageError{err}
	}
	incident, err := chosen.Start(ctx)
	if err != nil {
		return err
	}
	defer incident.Close()
	target := incident.Target()
	target.ReadOnly, target.MayTouch = a.connection.ReadOnly, a.connection.Touch
	err = a.watch(ctx, session.Options{Target: &target, Store: actions.StoreAt(filepath.Join(incident.Dir, "jobs"))})
	if errors.As(err, new(stoppedJobError)) {
		// Its server goes with it, so there is nothing to resume.
		return nil
	}
	return err
}
