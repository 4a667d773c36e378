// Bench times a built rdtop beside its peers, on servers and data of its own making, and prints
// Markdown. Every result is checked, so a broken command fails the run and cannot look fast.
// No timing fails it. Memory and the TUI's CPU time are read from /proc, and unknown without it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox"
)

// settings are the flags.
type settings struct {
	keys                   []int
	shapes, cases, servers []string
	dumpServer, rdtop      string
	repeats                int
	rest                   time.Duration
}

// benchCase is one feature, measured on one server with one data set.
type benchCase struct {
	name string
	run  func(*rig) error
	// once marks a case that is slow or has no peer. It is repeated only if asked for by name.
	once bool
}

var cases = []benchCase{
	{"startup", (*rig).startup, false},
	{"scan", (*rig).scan, false},
	{"sample", (*rig).sample, false},
	{"csv", (*rig).csv, true},
	{"doctor", (*rig).doctor, true},
	{"report", (*rig).report, true},
	{"diff", (*rig).diff, true},
	{"dump", (*rig).readDump, false},
	{"plan", (*rig).plan, true},
	{"delete", (*rig).delete, false},
	{"move", (*rig).move, false},
	{"expire", (*rig).expire, true},
	{"undo", (*rig).undo, true},
	{"resume", (*rig).resume, true},
	{"rate", (*rig).rate, true},
	{"harm", (*rig).harm, true},
	{"network", (*rig).network, false},
	{"tui", (*rig).tui, true},
	{"tui-jobs", (*rig).tuiJobs, true},
	// Last, because it empties the server.
	{"memory", (*rig).memory, true},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	s, err := parseFlags(os.Args[1:])
	if err == nil {
		err = run(ctx, s)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (*settings, error) {
	s := &settings{}
	shapeNames := namesOf(shapes, func(s shape) string { return s.name })
	caseNames := namesOf(cases, func(c benchCase) string { return c.name })
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	keys := flags.String("keys", "1000000", "sizes, such as 1000000,10000000; two or more also show growth")
	chosenShapes := flags.String("shapes", "mixed", "all, or some of "+strings.Join(shapeNames, ","))
	chosenCases := flags.String("cases", "all", "all, or some of "+strings.Join(caseNames, ","))
	servers := flags.String("servers", "", "server programs, with commas between (default $RDTOP_SERVER, or one on PATH)")
	flags.StringVar(&s.dumpServer, "dump-server", "", "the server program that writes the dump; hdt3213/rdb reads none from after Redis 7.4")
	flags.StringVar(&s.rdtop, "rdtop", "", "the rdtop program (default: build it)")
	flags.IntVar(&s.repeats, "repeats", 0, "runs of each command; a case that is slow or has no peer runs once unless -cases names it (default 3, or 1 for 1,000 keys)")
	flags.DurationVar(&s.rest, "rest", 0, "how long to watch the TUI at rest; 1h shows whether its memory is flat (default 10s)")
	_ = flags.Parse(args)
	if flags.NArg() > 0 || s.repeats < 0 {
		return nil, errors.New("it takes only flags, and no negative -repeats: see -help")
	}
	for text := range strings.SplitSeq(*keys, ",") {
		n, err := strconv.Atoi(text)
		if err != nil || n < smallest {
			return nil, fmt.Errorf("-keys: %q is not a number of at least %d", text, smallest)
		}
		s.keys = append(s.keys, n)
	}
	slices.Sort(s.keys)
	var shapesErr, casesErr, serverErr error
	s.shapes, shapesErr = choose("-shapes", *chosenShapes, shapeNames)
	s.cases, casesErr = choose("-cases", *chosenCases, caseNames)
	if *servers == "" {
		*servers, serverErr = sandbox.FindBinary()
	}
	s.servers = strings.Split(*servers, ",")
	return s, errors.Join(shapesErr, casesErr, serverErr)
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

func choose(flag, text string, known []string) ([]string, error) {
	if text == "all" {
		return known, nil
	}
	chosen := strings.Split(text, ",")
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s: %q is none of %s", flag, name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// run goes on after a case fails, so that one fault does not cost the other figures.
func run(ctx context.Context, s *settings) error {
	tools, err := buildTools(ctx, s.rdtop)
	if err != nil {
		return err
	}
	defer tools.close()
	out := newTable(os.Stdout)
	chosen := slices.DeleteFunc(slices.Clone(cases), func(c benchCase) bool { return !slices.Contains(s.cases, c.name) })
	var failures []error
	for _, binary := range s.servers {
		for _, shape := range shapes {
			for _, keys := range s.keys {
				if slices.Contains(s.shapes, shape.name) && ctx.Err() == nil {
					r := &rig{ctx: ctx, settings: s, tools: tools, out: out, binary: binary, data: dataset{shape: shape, size: keys}}
					failures = append(failures, r.runCases(chosen))
				}
			}
		}
	}
	out.finish()
	return errors.Join(append(failures, ctx.Err())...)
}
