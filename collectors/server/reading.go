package server

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// Reading is one INFO reply, with rdtop's own share of the counters in it.
type Reading struct {
	Info Info
	// Asked and Answered are on the local clock.
	Asked, Answered time.Time
	// Own is exact: no other command of ours was in flight when the server answered.
	Own Usage
}

// Read returns an INFO reading that is at most maxAge old, asking the server if need be.
func (n *Node) Read(ctx context.Context, maxAge time.Duration) (*Reading, error) {
	if last := n.Last(); last.youngerThan(maxAge) {
		return last, nil
	}
	conn, err := n.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()
	if err := n.inFlight.Acquire(ctx, maxConns); err != nil {
		return nil, err
	}
	defer n.inFlight.Release(maxConns)
	if last := n.Last(); last.youngerThan(maxAge) {
		return last, nil
	}
	return conn.readAlone(ctx)
}

// readAlone asks for INFO. The caller keeps every other pipeline out.
func (c *Conn) readAlone(ctx context.Context) (*Reading, error) {
	node := c.site.Node
	reading := &Reading{Asked: time.Now(), Own: node.usage.total()}
	info := redis.NewStringCmd(ctx, "info")
	if err := c.send(ctx, []redis.Cmder{info}); err != nil {
		return nil, err
	}
	if err := info.Err(); err != nil {
		return nil, fmt.Errorf("%s: INFO: %w", node.Addr, err)
	}
	reading.Answered, reading.Info = time.Now(), ParseInfo(info.Val())
	if best := node.RoundTrip(); best == 0 || c.took < best {
		node.roundTrip.Store(int64(c.took))
	}
	if node.last.Store(reading); reading.Info.onTheBrink() {
		node.brink.Store(reading)
	}
	return reading, nil
}

func (r *Reading) youngerThan(age time.Duration) bool { return r != nil && time.Since(r.Asked) < age }

// RoundTrip returns the shortest time in which the node has answered.
func (n *Node) RoundTrip() time.Duration { return time.Duration(n.roundTrip.Load()) }

// Last returns the latest reading without asking the server. A connected node always has one.
func (n *Node) Last() *Reading { return n.last.Load() }

// Clock returns bounds on the server's clock at this moment, in Unix milliseconds. A server
// that does not tell its time is taken to agree with the local clock.
func (r *Reading) Clock() (earliest, latest int64) {
	micros, known := r.Info.Count("server_time_usec")
	if !known {
		now := time.Now().UnixMilli()
		return now, now + 1
	}
	then := time.UnixMicro(micros)
	return then.Add(time.Since(r.Answered)).UnixMilli(), then.Add(time.Since(r.Asked)).UnixMilli() + 1
}
