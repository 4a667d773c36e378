package main

import (
	"context"

	"github.com/rdtop/rdtop/collectors/server"
)

// connect reaches the server that the TARGET argument, if any, and the flags name.
func (a *app) connect(ctx context.Context, args []string) (*server.Topology, error) {
	target, err := a.target(args)
	if err != nil {
		return nil, err
	}
	return a.dial(ctx, target)
}

// dial reaches a target.
func (a *app) dial(ctx context.Context, target server.Target) (*server.Topology, error) {
	return server.Connect(ctx, target)
}
