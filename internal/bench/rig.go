package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
)

// smallest is the size at which the benchmark only shows that it works.
const smallest = 1000

// rig is one server with one data set, and the means to run programs against it.
type rig struct {
	ctx      context.Context
	settings *settings
	tools    *tools
	out      *table
	binary   string
	data     dataset

	server *sandbox.Server
	dir    string
	// runs is how often the present case runs each command.
	runs int
	// spoilt is set once a job may have changed the victims.
	spoilt bool
	dump   *dump
}

func (r *rig) runCases(chosen []benchCase) (err error) {
	if r.dir, err = os.MkdirTemp(r.tools.dir, ""); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(r.dir) }()
	if r.server, err = r.startLoaded(r.binary, r.data.counting); err != nil {
		return err
	}
	defer r.server.Close()
	r.out.begin(productOf(r.info("server")), r.data.name, r.data.size, r.data.keys, r.data.victimKeys)
	var failures []error
	for _, c := range chosen {
		if r.ctx.Err() != nil {
			break
		}
		r.runs = cmp.Or(r.settings.repeats, scaled(r, 1, 3))
		if c.once && len(r.settings.cases) == len(cases) {
			r.runs = 1
		}
		if err = r.restore(); err == nil {
			err = c.run(r)
		}
		if err != nil {
			r.out.add(row{name: c.name, ours: "FAILED"})
			failures = append(failures, fmt.Errorf("%s, on %s: %w", c.name, r.data.name, err))
		}
	}
	return errors.Join(failures...)
}

// scaled chooses between a figure for the smallest size and one for a real measurement.
func scaled[T any](r *rig, token, full T) T {
	if r.data.size <= smallest {
		return token
	}
	return full
}

func productOf(info server.Info) string {
	if version, found := info["valkey_version"]; found {
		return "Valkey " + version
	}
	return "Redis " + info["redis_version"]
}

func (r *rig) startLoaded(binary string, commands iter.Seq[command]) (*sandbox.Server, error) {
	s, err := sandbox.Start(r.ctx, sandbox.Options{Binary: binary})
	if err != nil {
		return nil, err
	}
	conn := s.Client.Conn()
	if err := errors.Join(load(r.ctx, conn.Pipeline(), commands), conn.Close()); err != nil {
		s.Close()
		return nil, fmt.Errorf("loading %s: %w", r.data.name, err)
	}
	return s, nil
}

// restore undoes what jobs did, and forgets them.
func (r *rig) restore() error {
	if !r.spoilt {
		return nil
	}
	r.spoilt = false
	return errors.Join(
		load(r.ctx, r.server.Client.Pipeline(), r.data.rewritingVictims()), os.RemoveAll(r.stateDir()),
		expect("keys after restoring them", r.held(), r.data.firstKeys))
}

func (r *rig) info(section string) server.Info {
	return server.ParseInfo(r.server.Client.Info(r.ctx, section).Val())
}

// held counts the keys in db 0.
func (r *rig) held() int64 { return r.server.Client.DBSize(r.ctx).Val() }

// lasting counts those without a TTL.
func (r *rig) lasting() int64 {
	expires, _ := r.info("keyspace").Nested("db0").Count("expires")
	return r.held() - expires
}

// scans counts the SCAN commands that the server has run.
func (r *rig) scans() int64 {
	calls, _ := r.info("commandstats").Nested("cmdstat_scan").Count("calls")
	return calls
}

func (r *rig) serverCPU() time.Duration {
	info := r.info("cpu")
	system, _ := strconv.ParseFloat(info["used_cpu_sys"], 64)
	user, _ := strconv.ParseFloat(info["used_cpu_user"], 64)
	return time.Duration((system + user) * float64(time.Second))
}

func expect(what string, got, want int64) error {
	if got != want {
		return fmt.Errorf("%s: got %d, want %d", what, got, want)
	}
	return nil
}

// patience is longer than any step at this size could need.
func (r *rig) patience() time.Duration { return scaled(r, time.Minute, 10*time.Minute) }

// await polls a condition.
func (r *rig) await(what string, every time.Duration, done func() bool) error {
	ctx, cancel := context.WithTimeout(r.ctx, r.patience())
	defer cancel()
	for !done() {
		if err := pause(ctx, every); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
