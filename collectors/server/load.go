package server

import (
	"context"
	"strconv"
	"time"
)

const (
	verdictLife = 200 * time.Millisecond
	// A node is busy when other clients send it this many commands a second, or use this
	// part of its main thread. It is calm again well below that, so that it does not flap.
	busyRate  = 10_000
	busyCPU   = 0.25
	calmBelow = 0.7
	// A glance is long enough to tell a calm node. Only a longer look tells load from a burst.
	glance   = 10 * time.Millisecond
	longLook = 40 * time.Millisecond
)

// load is how much other clients ask of a node.
type load int

const (
	none load = iota
	// quietSoFar is a node that nobody else has used, for less than a glance.
	quietSoFar
	light
	heavy
)

type verdict struct {
	load  load
	basis *Reading
	until time.Time
}

// assess renews the verdict on the node's load when it is old.
func (g *governor) assess(ctx context.Context, c *Conn) error {
	current := func() bool { v := g.verdict.Load(); return v != nil && time.Now().Before(v.until) }
	if current() {
		return nil
	}
	if err := g.assessing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.assessing.Release(1)
	if current() {
		return nil
	}
	node := c.site.Node
	if err := node.inFlight.Acquire(ctx, maxConns); err != nil {
		return err
	}
	defer node.inFlight.Release(maxConns)

	last := verdict{load: light, basis: node.Last()}
	if v := g.verdict.Load(); v != nil {
		last = *v
	}
	now, err := c.readAlone(ctx)
	if err != nil {
		return err
	}
	past := othersBetween(last.basis, now)
	if past.silent() && past.span < glance {
		// A short silence is trusted for as long again, so small work need not wait for a glance.
		g.verdict.Store(&verdict{load: quietSoFar, basis: last.basis, until: now.Answered.Add(past.span)})
		return nil
	}
	found, err := c.judge(ctx, last.load, past)
	if err == nil {
		g.verdict.Store(&verdict{load: found, basis: node.Last(), until: node.Last().Asked.Add(verdictLife)})
	}
	return err
}

// judge finds the load, while nothing else of ours is in flight. Clients that wait for each
// reply slow down when we work, and then look like a light load. So unless the time since the
// last verdict settles the matter, it watches the node while leaving it alone.
func (c *Conn) judge(ctx context.Context, last load, past demand) (load, error) {
	start := c.site.Node.Last()
	if past.known && past.span >= glance && past.span < 2*maxRest {
		past.cpu -= busyShare
		switch {
		case past.silent():
			return none, nil
		case past.rate >= busyRate, last == heavy && past.pressure() >= calmBelow:
			return heavy, nil
		case last == heavy:
			return light, nil
		}
	}
	var seen demand
	for _, wait := range []time.Duration{glance, longLook} {
		if err := Sleep(ctx, wait); err != nil {
			return heavy, err
		}
		end, err := c.readAlone(ctx)
		if err != nil {
			return heavy, err
		}
		if seen = othersBetween(start, end); seen.silent() {
			return none, nil
		} else if seen.pressure() < calmBelow {
			break
		}
	}
	if seen.pressure() < 1 {
		return light, nil
	}
	return heavy, nil
}

// demand is what other clients asked of a node between two readings.
type demand struct {
	// known is false after a restart, and on a server that hides its counters.
	known bool
	span  time.Duration
	// rate is in commands a second. cpu is the busy part of the time, whoever caused it.
	rate, cpu float64
}

func othersBetween(before, after *Reading) demand {
	d := demand{span: after.Answered.Sub(before.Answered)}
	from, hadCount := before.Info.Count("total_commands_processed")
	to, hasCount := after.Info.Count("total_commands_processed")
	d.known = hadCount && hasCount && to >= from && before.Info["run_id"] == after.Info["run_id"]
	d.rate = float64(max(0, to-from-(after.Own.Commands-before.Own.Commands))) / d.span.Seconds()
	d.cpu = (after.Info.cpuSeconds() - before.Info.cpuSeconds()) / d.span.Seconds()
	return d
}

func (d demand) silent() bool { return d.known && d.rate == 0 }

// pressure is 1 where a node starts to count as busy.
func (d demand) pressure() float64 { return max(d.rate/busyRate, d.cpu/busyCPU) }

func (i Info) cpuSeconds() (seconds float64) {
	suffix := "_main_thread"
	if i["used_cpu_sys"+suffix] == "" {
		suffix = ""
	}
	for _, field := range []string{"used_cpu_sys", "used_cpu_user"} {
		part, _ := strconv.ParseFloat(i[field+suffix], 64)
		seconds += part
	}
	return seconds
}
