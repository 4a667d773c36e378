package main

import (
	"context"
	"errors"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
)

// opened is a live server or a dump.
type opened struct {
	source keyspace.Source
	// name is the target or the file, for people.
	name string
	// db is the database that the user named, for the query.
	db keyspace.Maybe[int]
	// throttle paces the scan of a live server. It starts without a cap.
	throttle *server.Throttle

	// Either topology and scanner are set, or dump is.
	topology *server.Topology
	scanner  *scan.Scanner
	dump     *rdb.Dump
}

// open reaches the server, or opens the dump, that the TARGET argument and the flags name.
func (a *app) open(ctx context.Context, args []string) (*opened, error) {
	topology, err := a.connect(ctx, args)
	if err == nil {
		return openLive(topology), nil
	} else if !errors.Is(err, errNotAServer) {
		return nil, err
	}
	db, err := a.connection.database()
	if err != nil {
		return nil, err
	}
	dump, err := openDump(ctx, args[0])
	if err != nil {
		return nil, err
	}
	return openedDump(dump, db), nil
}

func openDump(ctx context.Context, path string) (*rdb.Dump, error) {
	return interruptibly(ctx, func() (*rdb.Dump, error) { return rdb.Open(path) })
}

func openedDump(dump *rdb.Dump, db keyspace.Maybe[int]) *opened {
	return &opened{source: dump, name: dump.String(), db: db, throttle: server.NewThrottle(0), dump: dump}
}

func openLive(topology *server.Topology) *opened {
	throttle := server.NewThrottle(0)
	scanner := scan.New(topology, throttle)
	return &opened{
		source: scanner, name: topology.Target.String(), db: topology.Target.DB,
		throttle: throttle, topology: topology, scanner: scanner,
	}
}

func (o *opened) close() {
	if o.topology != nil {
		o.topology.Close()
	}
}
