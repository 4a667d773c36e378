package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/report"
)

func init() { register(newDiffCommand) }

func newDiffCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show which groups grew, shrank, appeared or lost their TTLs",
		Long: `Show which groups grew, shrank, appeared or lost their TTLs.

OLD and NEW are each a server, a dump, or a file saved from scan --json.`,
		Example: `  rdtop diff yesterday.rdb today.rdb
  rdtop diff before.json cache-3:6379`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "-" && args[1] == "-" {
				return errors.New("diff takes OLD and NEW, of which only one may be standard input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runDiff(cmd.Context(), a, args, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return cmd
}

func runDiff(ctx context.Context, a *app, args []string, asJSON bool) error {
	db, err := a.connection.database()
	if err != nil {
		return err
	}
	// Both sides are opened before either is read, so that a slip in NEW costs no scan.
	var scans [2]report.Scan
	var targets [2]*opened
	for side, arg := range args {
		if scans[side], err = readSavedScan(arg); errors.Is(err, report.ErrNotAScan) {
			if targets[side], err = a.open(ctx, []string{arg}); err == nil {
				defer targets[side].close()
			}
		}
		if err != nil {
			return err
		}
		scans[side].DB = cmp.Or(scans[side].DB, db)
	}
	var partial error
	for side, target := range targets {
		if target == nil {
			continue
		}
		query := keyspace.Query{DB: target.db}
		summary, err := summarise(ctx, report.NewBar(a.stderr, "Reading "+target.name).Watch(target.source), query, 0)
		if err != nil {
			err = fmt.Errorf("%s: %w", target.name, err)
		}
		if summary == nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		scans[side], partial = report.NewScan(summary, query), errors.Join(partial, err)
	}
	diff := report.NewDiff(scans[0], scans[1])
	if asJSON {
		return cmp.Or(report.JSON(a.stdout, diff), partial)
	}
	return cmp.Or(diff.WriteText(a.stdout), partial)
}

// readSavedScan gives report.ErrNotAScan for any other target. A pipe is left unread, since it
// could not then be opened as a dump.
func readSavedScan(path string) (report.Scan, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return report.Scan{}, report.ErrNotAScan
	}
	file, err := os.Open(path)
	if err != nil {
		return report.Scan{}, err
	}
	defer func() { _ = file.Close() }()
	scan, err := report.ReadScan(file)
	if err != nil {
		return scan, fmt.Errorf("%s: %w", path, err)
	}
	return scan, nil
}
