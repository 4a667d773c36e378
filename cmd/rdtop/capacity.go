package main

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/collectors/capacity"
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/report"
	"github.com/rdtop/rdtop/internal/units"
)

type capacityFlags struct {
	request capacity.Request
	model   keyspace.Maybe[*footprint.Model]
	group   keyspace.Maybe[keyspace.Group]
	json    bool
}

func newCapacityCommand(a *app) *cobra.Command {
	f := capacityFlags{request: capacity.Request{ForkShare: 0.5}}
	cmd := &cobra.Command{
		Use:   "capacity [TARGET]",
		Short: "Work out the maxmemory and host memory that a flow of keys needs",
		Long: `Work out the maxmemory and host memory that a flow of expiring keys needs.

With a TARGET, the server's version, its fragmentation and all else that it holds are
taken into account. With --group too, any of --size, --ttl and --per-day that is left out
is taken from the real keys.`,
		Example: `  rdtop capacity --per-day 200000 --size 3000 --ttl 5d
  rdtop capacity cache-3:6379 --group 'session:<hex>' --per-day 2M`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args) },
	}
	flags, r := cmd.Flags(), &f.request
	flags.Func("per-day", "`number` of keys written each day", setKnown(&r.PerDay, parseKeyCount))
	flags.Func("size", "`size` of each key's string value", setKnown(&r.Size, units.ParseSize))
	flags.Func("ttl", "`duration` for which each key lives", setKnown(&r.TTL, units.ParseDuration))
	flags.Func("name-length", "`size` of each key's name, with --size (default 32)", setKnown(&r.NameLength, units.ParseSize))
	flags.Func("group", "measure the keys of this `group`, as scan prints it", setKnown(&f.group, keyspace.ParseGroup))
	flags.Func("model", "size for this `server`, such as valkey-9.1 (default: the target's, or redis-8.8)", setKnown(&f.model, footprint.Parse))
	flags.Func("fragmentation", "`ratio` of resident to used memory (default: measured, or 1.4)", setKnown(&r.Fragmentation, parseRatio))
	flags.Func("fork-room", "`percent` of memory written during a save; 0 without saves or replicas (default 50%)", func(text string) (err error) {
		r.ForkShare, err = units.ParsePercent(text)
		return err
	})
	flags.BoolVar(&f.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("group", "model")
	return cmd
}

func (f *capacityFlags) run(ctx context.Context, a *app, args []string) error {
	r := &f.request
	switch {
	case !f.group.Known && (!r.PerDay.Known || !r.Size.Known || !r.TTL.Known):
		return usagef("give --per-day, --size and --ttl, or a TARGET and a --group to measure")
	case r.NameLength.Known && !r.Size.Known:
		return usagef("--name-length needs --size")
	}
	r.Server.Model = footprint.New(footprint.Redis, "8.8")
	var incomplete error
	if f.group.Known || a.connection.namings(args) > 0 {
		incomplete = f.measure(ctx, a, args)
		if incomplete != nil && r.Group == nil {
			return incomplete
		}
	}
	if f.model.Known {
		r.Server.Model = f.model.Value
	}
	plan, err := r.Plan()
	if err != nil {
		return usageError{err}
	}
	if f.json {
		return errors.Join(report.JSON(a.stdout, plan), incomplete)
	}
	return errors.Join(report.Capacity(a.stdout, plan), incomplete)
}

// measure fills in what the target tells of itself and of the group.
func (f *capacityFlags) measure(ctx context.Context, a *app, args []string) error {
	target, err := a.open(ctx, args)
	if err != nil {
		return err
	}
	defer target.close()
	if target.dump != nil {
		f.request.Server = capacity.OfDump(target.dump.Header())
	} else {
		var readings []*server.Reading
		for _, node := range target.topology.Nodes() {
			readings = append(readings, node.Last())
		}
		f.request.Server = capacity.OfPrimaries(readings)
	}
	if f.group.Known {
		query := keyspace.Query{DB: target.db, Selector: &keyspace.Selector{Groups: []keyspace.GroupRule{{Group: f.group.Value}}}}
		source := report.NewBar(a.stderr, "Measuring").Watch(target.source)
		f.request.Group, err = capacity.Measure(ctx, source, query, f.request.Server.Model)
	}
	return err
}

func setKnown[T any](figure *keyspace.Maybe[T], parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*figure = keyspace.Some(value)
		return err
	}
}

// parseKeyCount reads a number as a size without a unit of bytes is written: 200,000 or 1.5M.
func parseKeyCount(text string) (int64, error) {
	count, err := units.ParseSize(text)
	if err != nil || strings.ContainsAny(text, "bBiI") {
		return 0, errors.New("write a number of keys like 200000, 200k or 1.5M")
	}
	return count, nil
}

func parseRatio(text string) (float64, error) {
	ratio, err := strconv.ParseFloat(strings.TrimSuffix(text, "x"), 64)
	if err != nil {
		return 0, errors.New("write a ratio like 1.4")
	}
	return ratio, nil
}
