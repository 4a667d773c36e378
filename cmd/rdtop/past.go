package main

import (
	"context"
	"fmt"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/server"
)

// findJob opens the store, and looks up a past job in it.
func findJob(id string) (*actions.Store, actions.Found, error) {
	store, err := actions.OpenStore()
	if err != nil {
		return nil, actions.Found{}, err
	}
	job, err := store.Find(actions.ID(id))
	return store, job, err
}

// rejoin connects to the servers of a past job. args and the connection flags can give the
// source a new address, and to can give the destination one. An undo can do without that.
func (a *app) rejoin(ctx context.Context, job *actions.Found, args []string, to string, needsDestination bool) (servers actions.Servers, err error) {
	if servers.Source, err = a.rejoinSource(ctx, job, args); err != nil || job.Destination == nil {
		return servers, err
	}
	var destination server.Target
	if to != "" {
		destination, err = a.destination(to)
		destination.DB = job.Destination.DB
	} else {
		destination, err = a.storedDestination(*job.Destination)
	}
	if err == nil {
		servers.Destination, err = a.dialDestination(ctx, destination)
	}
	switch {
	case err != nil && needsDestination:
		servers.Close()
		return servers, fmt.Errorf("the move's destination: %w", err)
	case err != nil:
		fmt.Fprintln(a.stderr, "rdtop: note: going on without the move's destination:", oneLine(err))
	}
	return servers, nil
}

func (a *app) rejoinSource(ctx context.Context, job *actions.Found, args []string) (*server.Topology, error) {
	var source server.Target
	var err error
	dial := a.dial
	switch {
	case a.connection.namings(args) > 0:
		source, err = a.target(args)
		source.DB = job.Source.DB
	case job.Elsewhere:
		// It was named by --to, and so must not be sent the other server's password.
		source, err = a.storedDestination(job.Source)
		dial = a.dialDestination
	default:
		source, err = a.storedTarget(job.Source)
	}
	if err != nil {
		return nil, err
	}
	return dial(ctx, source)
}
