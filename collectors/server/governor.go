package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/semaphore"
)

const (
	// MaxLanes is the most batches that are ever in flight to a node. It leaves a connection for INFO.
	MaxLanes = maxConns - 1
	// laneHeadroom is the free memory that a lane needs, since the server counts a
	// connection's buffers toward maxmemory.
	laneHeadroom = 512 << 10
	// busyShare is the part of a busy server's time that bulk work takes.
	busyShare = 0.06
	// maxRest keeps one stalled batch from holding up the next for minutes.
	maxRest = time.Second
)

// governor gives bulk work the time that a node has spare: all of it while other clients
// ask little, and one short batch at a time, with a long rest between, while they ask much.
type governor struct {
	assessing *semaphore.Weighted
	verdict   atomic.Pointer[verdict]
	// queue admits work before it takes a connection, so that waiting opens none. running
	// admits it after, and so also covers connections that were already held.
	queue, running lanes
	restUntil      atomic.Pointer[time.Time]
}

// lanes is a first-come queue whose width each entrant states.
type lanes struct{ *semaphore.Weighted }

// laneUnits is divisible by every number of lanes.
const laneUnits = 12

func newLanes() lanes { return lanes{semaphore.NewWeighted(laneUnits)} }

func (l lanes) run(ctx context.Context, width int, batch func() error) error {
	units := int64(laneUnits / width)
	if err := l.Acquire(ctx, units); err != nil {
		return err
	}
	defer l.Release(units)
	return batch()
}

// Work implements [Executor] on any free connection.
func (s Site) Work(ctx context.Context, cmds ...redis.Cmder) error {
	if s.pinned != nil {
		return s.pinned.Work(ctx, cmds...)
	}
	return s.Node.governor.queue.run(ctx, s.Node.Lanes(), func() error {
		conn, err := s.Hold(ctx)
		if err != nil {
			return err
		}
		defer conn.Release()
		return conn.Work(ctx, cmds...)
	})
}

// Work implements [Executor]. It sends nothing unless the node has lately answered INFO.
func (c *Conn) Work(ctx context.Context, cmds ...redis.Cmder) error {
	if len(cmds) == 0 {
		return nil
	}
	node, g := c.site.Node, &c.site.Node.governor
	if err := g.assess(ctx, c); err != nil {
		return err
	}
	return g.running.run(ctx, node.Lanes(), func() error {
		if until := g.restUntil.Load(); until != nil && time.Now().Before(*until) {
			if err := Sleep(ctx, time.Until(*until)); err != nil {
				return err
			}
		}
		err := c.Exec(ctx, cmds...)
		if err == nil && node.Yielding() {
			spent := max(c.took-node.RoundTrip(), c.took/10)
			g.restUntil.Store(new(time.Now().Add(min(time.Duration(float64(spent)*(1/busyShare-1)), maxRest))))
		}
		return err
	})
}

// Yielding reports whether bulk work is slowed down to leave the node to its other clients.
func (n *Node) Yielding() bool {
	v := n.governor.verdict.Load()
	return v != nil && v.load == heavy
}

// Lanes returns how many batches may be in flight now. It is 1 until the node's load is known.
func (n *Node) Lanes() int {
	v := n.governor.verdict.Load()
	if v == nil || v.load == quietSoFar || v.load == heavy {
		return 1
	}
	width := min(MaxLanes, n.pool.size())
	if v.load == light {
		// Others queue behind our batches, so keep only enough under way to cover the distance.
		width = min(width, 2+int(n.RoundTrip()/time.Millisecond))
	}
	if headroom, limited := n.Last().Info.Headroom(); limited {
		width = int(min(int64(width), headroom/laneHeadroom))
	}
	return max(1, width)
}
