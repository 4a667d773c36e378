package server

import (
	"context"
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
	if last := n.last.Load(); last != nil && time.Since(last.Asked) < maxAge {
		return last, nil
	}
	n.reading.Lock()
	defer n.reading.Unlock()
	if last := n.last.Load(); last != nil && time.Since(last.Asked) < maxAge {
		return last, nil
	}
	conn, err := n.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()

	n.inFlight.Lock()
	defer n.inFlight.Unlock()
	reading := &Reading{Asked: time.Now(), Own: n.usage.total()}
	info := redis.NewStringCmd(ctx, "info")
	if err := conn.send(ctx, []redis.Cmder{info}); err != nil {
		return nil, err
	}
	if err := info.Err(); err != nil {
		return nil, err
	}
	reading.Info, reading.Answered = ParseInfo(info.Val()), time.Now()
	n.last.Store(reading)
	return reading, nil
}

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
