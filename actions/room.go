package actions

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// unlimited is the room on a node without maxmemory.
	unlimited = math.MaxInt64
	// ampleRoom is more than a job can fill between two checks of a node's health.
	ampleRoom = 256 << 20
	// ttlMargin covers one wave of TTLs, and the 24 KB that a server takes at the first use of a command.
	ttlMargin = 64 << 10
)

var errNoRoom = errors.New("the server has no room for more without evicting keys")

// roomIn returns how much a node can take while staying clear of its limit.
func roomIn(info server.Info) int64 {
	const leastMargin, mostMargin = 256 << 10, 16 << 20
	limit, _ := info.Count("maxmemory")
	if headroom, limited := info.Headroom(); limited {
		return max(0, headroom-min(max(limit/100, leastMargin), mostMargin))
	}
	return unlimited
}

func roomOn(topology *server.Topology) (total int64) {
	for _, node := range topology.Nodes() {
		room := roomIn(node.Last().Info)
		if room == unlimited {
			return unlimited
		}
		total += room
	}
	return total
}

// roomNow asks the node again, unless it lately had ample room.
func roomNow(ctx context.Context, node *server.Node) (int64, error) {
	if roomIn(node.Last().Info) < ampleRoom {
		if _, err := node.Read(ctx, 0); err != nil {
			return 0, err
		}
	}
	return roomIn(node.Last().Info), nil
}

// claimRoom returns those of the tasks, from the first, that the node can take without
// evicting. The room stays claimed until free is called.
func (r *run) claimRoom(ctx context.Context, node *server.Node, tasks []*task) (fitting []*task, free func(), err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	room, err := roomNow(ctx, node)
	if err != nil {
		return nil, nil, err
	}
	var claimed int64
	for i, t := range tasks {
		// A key adds more to used memory than MEMORY USAGE reports.
		cost := t.record.Bytes + t.record.Bytes/8 + 64
		if claimed+cost > room-r.arriving[node] {
			break
		}
		claimed, fitting = claimed+cost, tasks[:i+1]
	}
	r.arriving[node] += claimed
	return fitting, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.arriving[node] -= claimed
	}, nil
}

// noRoom fails a key of a move, whose source is safe where it is, and makes an undo wait.
func (r *run) noRoom(t *task) {
	if r.job.Action == Move {
		t.decide(journal.Failed, reasonFull)
	} else {
		t.halt(fmt.Errorf("%w: free some memory and resume, or use --to", errNoRoom))
	}
}

// checkRoomForTTLs keeps an expire job from being what makes an allkeys policy start evicting.
// A server that evicts already is always full, and a volatile policy needs TTLs to make room.
func checkRoomForTTLs(ctx context.Context, node *server.Node) error {
	info := node.Last().Info
	if evicted, _ := info.Count("evicted_keys"); evicted > 0 || !limitsOf(node).tight || !strings.HasPrefix(info["maxmemory_policy"], "allkeys") {
		return nil
	}
	reading, err := node.Read(ctx, 0)
	if err != nil {
		return err
	}
	if headroom, limited := reading.Info.Headroom(); limited && headroom < ttlMargin {
		return fmt.Errorf("%w, and a TTL takes memory: delete some keys or raise maxmemory, then resume", errNoRoom)
	}
	return nil
}
