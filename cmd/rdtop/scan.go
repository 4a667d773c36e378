package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/internal/report"
	"github.com/rdtop/rdtop/internal/units"
)

type scanFlags struct {
	selection     selectorFlags
	top, rate     int
	sample        int64
	asJSON, asCSV bool
}

func newScanCommand(a *app) *cobra.Command {
	var f scanFlags
	cmd := &cobra.Command{
		Use:   "scan [TARGET]",
		Short: "Show which groups and keys fill a server or a dump",
		Example: `  rdtop scan --sample 20000
  rdtop scan cache-3:6379 --no-ttl --json > before.json
  rdtop scan dump.rdb --group 'user:<n>:tags' --csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args) },
	}
	flags := cmd.Flags()
	f.selection.register(flags)
	flags.IntVar(&f.top, "top", 20, "list the `N` biggest keys")
	flags.Int64Var(&f.sample, "sample", 0, "stop after about `N` keys, and estimate the totals")
	flags.IntVar(&f.rate, "rate", 0, "read at most `N` keys a second (default: as fast as the server has time for)")
	flags.BoolVar(&f.asJSON, "json", false, "write JSON, which diff can read back")
	flags.BoolVar(&f.asCSV, "csv", false, "write a row for every key, which --names-from can read back")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	cmd.MarkFlagsMutuallyExclusive("top", "csv")
	return cmd
}

func (f *scanFlags) run(ctx context.Context, a *app, args []string) (err error) {
	switch {
	case f.top < 0 || f.top > keyspace.MaxTop:
		return usagef("--top takes 0 to %s; --csv lists every key", units.Count(keyspace.MaxTop))
	case f.sample < 0 || f.rate < 0:
		return usagef("--sample and --rate cannot be negative")
	case slices.Contains(args, "-") && slices.Contains(f.selection.nameFiles, "-"):
		return usagef("the dump and --names-from cannot both be standard input")
	}
	query := keyspace.Query{Sample: f.sample}
	if f.selection.given() {
		if query.Selector, err = f.selection.selector(ctx); err != nil {
			return err
		}
	}
	target, err := a.open(ctx, args)
	if err != nil {
		return err
	}
	defer target.close()
	target.throttle.SetRate(f.rate)
	query.DB = target.db

	if f.asCSV {
		return writeCSV(ctx, a, target.source, query)
	}
	summary, readErr := summarise(ctx, report.NewBar(a.stderr, "Scanning").Watch(target.source), query, f.top)
	switch {
	case summary == nil:
	case f.asJSON:
		err = report.JSON(a.stdout, report.NewScan(summary, query))
	default:
		err = report.ScanText(a.stdout, summary)
	}
	if err != nil {
		return err
	}
	return readErr
}

// summarise reads a source into a tree. It returns both a summary and an error where the
// reading was stopped or partial.
func summarise(ctx context.Context, source keyspace.Source, query keyspace.Query, top int) (*keyspace.Summary, error) {
	worker := survey.New(source, survey.Options{Query: query, Top: top})
	err := worker.Run(ctx)
	if err != nil && !errors.As(err, new(*keyspace.PartialError)) && !errors.Is(err, context.Canceled) {
		return nil, err
	}
	return worker.Snapshot().Summary, err
}

func writeCSV(ctx context.Context, a *app, source keyspace.Source, query keyspace.Query) error {
	if !isTerminal(a.stdout) {
		source = report.NewBar(a.stderr, "Scanning").Watch(source)
	}
	progress, err := report.ScanCSV(ctx, a.stdout, source, query)
	for _, note := range progress.Notes {
		fmt.Fprintln(a.stderr, "rdtop: note:", keyspace.ParseName(note))
	}
	return cmp.Or(err, survey.Repeats(progress))
}
