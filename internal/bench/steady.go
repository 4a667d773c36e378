package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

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

// exchange is a request and its reply, as they are on the wire. A client library would spend more
// CPU on them than the server does, and could not keep it half busy.
type exchange struct{ request, reply []byte }

func (r *rig) exchanges() ([]exchange, error) {
	keys := append(slices.Clip(r.data.hot), "missing")
	values, err := r.server.Client.MGet(r.ctx, keys...).Result()
	if err != nil {
		return nil, err
	}
	exchanges := make([]exchange, len(keys)/steadyDepth+1)
	for n := range len(exchanges) * steadyDepth {
		e, key := &exchanges[n/steadyDepth], keys[n%len(keys)]
		e.request = fmt.Appendf(e.request, "*2\r\n$3\r\nget\r\n$%d\r\n%s\r\n", len(key), key)
		if value, found := values[n%len(keys)].(string); found {
			e.reply = fmt.Appendf(e.reply, "$%d\r\n%s\r\n", len(value), value)
		} else {
			e.reply = append(e.reply, "$-1\r\n"...)
		}
	}
	return exchanges, nil
}

// serve plays an application until the context ends, at a rate in commands a second, or flat out for 0.
func (r *rig) serve(ctx context.Context, rate float64) (service, error) {
	exchanges, err := r.exchanges()
	if err != nil {
		return service{}, err
	}
	var interval time.Duration
	if rate > 0 {
		interval = time.Duration(steadyClients * steadyDepth / rate * float64(time.Second))
	}
	var clients errgroup.Group
	var waits [steadyClients][]time.Duration
	cpuBefore, began := r.serverCPU(), time.Now()
	for client := range waits {
		clients.Go(func() (err error) {
			waits[client], err = r.ask(ctx, exchanges, interval)
			return err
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

// ask is one client, and returns how long each reply took. Like a worker with a short queue, it
// catches up after a small delay but not after a long one.
func (r *rig) ask(ctx context.Context, exchanges []exchange, interval time.Duration) (waits []time.Duration, err error) {
	const longestBacklog = 20 * time.Millisecond
	conn, err := new(net.Dialer).DialContext(r.ctx, "tcp", r.server.Addr)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	if err := conn.SetDeadline(time.Now().Add(r.patience())); err != nil {
		return nil, err
	}
	var reply []byte
	for due := time.Now(); ctx.Err() == nil || len(waits) == 0; due = due.Add(interval) {
		if time.Since(due) > longestBacklog {
			due = time.Now()
		}
		time.Sleep(time.Until(due))
		e := exchanges[len(waits)%len(exchanges)]
		reply = slices.Grow(reply[:0], len(e.reply))[:len(e.reply)]
		sent := time.Now()
		if _, err = conn.Write(e.request); err == nil {
			_, err = io.ReadFull(conn, reply)
		}
		if err != nil || !bytes.Equal(reply, e.reply) {
			return nil, cmp.Or(err, errors.New("the application read a wrong value"))
		}
		waits = append(waits, time.Since(sent))
	}
	return waits, nil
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
