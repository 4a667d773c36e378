package main

import (
	"context"
	"errors"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/report"
	"github.com/rdtop/rdtop/tui/session"
)

const (
	glanceSample = 20_000
	glanceTop    = 5
)

// glance prints once, as text, what the TUI opens on. It samples a server, and reads all of a dump.
func (a *app) glance(ctx context.Context, options session.Options) error {
	var source keyspace.Source = options.Dump
	query := keyspace.Query{DB: options.DB}
	if options.Dump == nil {
		topology, err := a.dial(ctx, *options.Target)
		if err != nil {
			return err
		}
		live := openLive(topology)
		defer live.close()
		live.throttle.SetRate(options.ScanRate)
		source, query.Sample = live.source, glanceSample
	}
	summary, err := summarise(ctx, source, query, glanceTop)
	if summary == nil {
		return err
	}
	return errors.Join(report.ScanText(a.stdout, summary), err)
}
