package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
)

const redialEvery = 500 * time.Millisecond

// connect reaches the server that the TARGET argument, if any, and the flags name.
func (a *app) connect(ctx context.Context, args []string) (*server.Topology, error) {
	target, err := a.target(args)
	if err != nil {
		return nil, err
	}
	return a.dial(ctx, target)
}

// dial reaches the server that a command works on, asking for the password if it is to.
func (a *app) dial(ctx context.Context, target server.Target) (*server.Topology, error) {
	if a.connection.askPassword {
		var err error
		if target.Password, err = a.askPassword(ctx, target); err != nil {
			return nil, err
		}
	}
	return a.reach(ctx, target, "set "+passwordVariable+" or use --askpass")
}

// dialDestination reaches the server that --to names.
func (a *app) dialDestination(ctx context.Context, target server.Target) (*server.Topology, error) {
	return a.reach(ctx, target, "set "+destinationPasswordVariable)
}

// reach fails at once in a script. With a person at the terminal, it asks for a missing
// password, and keeps trying a server that is there but cannot serve yet.
func (a *app) reach(ctx context.Context, target server.Target, passwordHint string) (*server.Topology, error) {
	topology, err := server.Connect(ctx, target)
	state := server.StateOf(err)
	if a.attended() && (state == server.Full || state == server.Busy || state == server.Stalled) {
		topology, err = a.keepTrying(ctx, target, err)
	}
	if !errors.Is(err, server.ErrNeedsPassword) {
		return topology, err
	}
	if !a.attended() || target.Password != "" {
		return nil, fmt.Errorf("%w: %s", err, passwordHint)
	}
	if target.Password, err = a.askPassword(ctx, target); err != nil {
		return nil, err
	}
	return a.reach(ctx, target, passwordHint)
}

// keepTrying also waits out a restart, which is a common cure.
func (a *app) keepTrying(ctx context.Context, target server.Target, err error) (topology *server.Topology, _ error) {
	ctx, stop := a.untilQuit(ctx)
	defer stop()
	told := server.Healthy
	for state := server.StateOf(err); state != server.Healthy && state != server.LoginRefused; state = server.StateOf(err) {
		if state != told {
			told = state
			fmt.Fprintf(a.stderr, "rdtop: %s; still trying, q gives up\r\n", oneLine(err))
		}
		if err = server.Sleep(ctx, redialEvery); err == nil {
			topology, err = server.Connect(ctx, target)
		}
	}
	return topology, err
}
