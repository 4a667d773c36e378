package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

const (
	steadyClients = 4
	// steadyDepth is the commands in a request. With fewer, the client runs out of CPU before
	// the server is half busy.
	steadyDepth = 64
)

// service is what an application got from the server.
type service struct {
	// throughput is in commands a second, and busy is the share of a core that the server used.
	throughput, busy float64
	p99              time.Duration
}

// serve plays an application until the context ends, at a rate in commands a second, or flat out
// for 0. Like a pool of workers, it catches up after a short delay but not after a long one.
func (r *rig) serve(ctx context.Context, rate float64) (service, error) {
	const longestBacklog = 20 * time.Millisecond
	var interval time.Duration
	if rate > 0 {
		interval = time.Duration(steadyClients * steadyDepth / rate * float64(time.Second))
	}
	keys := append(slices.Clip(r.data.hot), "missing")
	var clients errgroup.Group
	var waits [steadyClients][]time.Duration
	cpuBefore, began := r.serverCPU(), time.Now()
	for client := range steadyClients {
		clients.Go(func() error {
			pipeline, next := r.server.Client.Pipeline(), 0
			for due := began.Add(interval * time.Duration(client) / steadyClients); ctx.Err() == nil || len(waits[client]) == 0; due = due.Add(interval) {
				if time.Since(due) > longestBacklog {
					due = time.Now()
				}
				time.Sleep(time.Until(due))
				for range steadyDepth {
					next = (next + 1) % len(keys)
					pipeline.Get(r.ctx, keys[next])
				}
				sent := time.Now()
				if _, err := pipeline.Exec(r.ctx); err != nil && !errors.Is(err, redis.Nil) {
					return err
				}
				waits[client] = append(waits[client], time.Since(sent))
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		return service{}, err
	}
	all, seconds := slices.Concat(waits[:]...), time.Since(began).Seconds()
	return service{
		throughput: float64(len(all)*steadyDepth) / seconds, busy: (r.serverCPU() - cpuBefore).Seconds() / seconds, p99: percentile(all, 99),
	}, nil
}

func (r *rig) serveFor(length time.Duration, rate float64) (service, error) {
	ctx, cancel := context.WithTimeout(r.ctx, length)
	defer cancel()
	return r.serve(ctx, rate)
}

// halfCapacity finds the rate at which the server is busy half the time. A command costs more
// when the server sleeps between them, so the first guess is corrected once.
func (r *rig) halfCapacity() (rate float64, err error) {
	for range 2 {
		got, err := r.serveFor(scaled(r, 100*time.Millisecond, time.Second), rate)
		if err != nil {
			return 0, err
		}
		rate = got.throughput / max(got.busy, 0.01) / 2
	}
	return rate, nil
}
