package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/internal/report"
)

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
	var sides [2]side
	for i, arg := range args {
		if sides[i], err = a.openSide(ctx, arg, db); err != nil {
			return err
		}
		if target := sides[i].target; target != nil {
			defer target.close()
		}
	}
	var partial error
	for i, side := range sides {
		target := side.target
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
		sides[i].scan, partial = report.NewScan(summary, query), errors.Join(partial, err)
	}
	diff := report.NewDiff(sides[0].scan, sides[1].scan)
	if asJSON {
		return cmp.Or(report.JSON(a.stdout, diff), partial)
	}
	return cmp.Or(diff.WriteText(a.stdout), partial)
}

// side is a saved scan, or a target that is still to be scanned.
type side struct {
	scan   report.Scan
	target *opened
}

func (a *app) openSide(ctx context.Context, arg string, db keyspace.Maybe[int]) (side, error) {
	if _, err := resolve(arg); errors.Is(err, errNotAServer) && (arg != "-" || !isTerminal(a.stdin)) {
		return interruptibly(ctx, func() (side, error) { return openFileSide(arg, db) })
	}
	target, err := a.open(ctx, []string{arg})
	return side{target: target}, err
}

// openFileSide tells a saved scan from a dump by its first bytes. A pipe stays open until exit.
func openFileSide(path string, db keyspace.Maybe[int]) (side, error) {
	file, err := openInput(path)
	if err != nil {
		return side{}, fmt.Errorf("%s: %w", path, err)
	}
	peeked := bufio.NewReader(file)
	scan, err := report.ReadScan(peeked)
	if scan.DB = cmp.Or(scan.DB, db); err == nil {
		return side{scan: scan}, file.Close()
	} else if !errors.Is(err, report.ErrNotAScan) {
		return side{}, fmt.Errorf("%s: %w", path, err)
	}
	var dump *rdb.Dump
	if info, statErr := os.Stat(path); path != "-" && statErr == nil && info.Mode().IsRegular() {
		_ = file.Close()
		dump, err = rdb.Open(path)
	} else {
		dump, err = rdb.OpenPipe(path, peeked)
	}
	if err != nil {
		return side{}, err
	}
	return side{target: openedDump(dump, db)}, nil
}
