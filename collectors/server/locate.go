package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	maxHops = 16
	// settle gives nodes that disagree about a slot the time to hear from each other.
	settle = 20 * time.Millisecond
)

// ErrOtherNode means that a key is not on the one node that the target keeps to.
var ErrOtherNode = errors.New("the key belongs to another node of the cluster")

// Locate asks the cluster where a key is now, following MOVED and ASK with a command that
// changes nothing. It does not wait for a failover: while the slot is not served, its error
// is a [*LinkError] or satisfies [IsRedirect], and a later call may succeed.
func (t *Topology) Locate(ctx context.Context, key keyspace.Key) (Site, error) {
	site, err := t.chase(ctx, key)
	if err != nil && !errors.Is(err, ErrOtherNode) && t.Refresh(ctx) == nil {
		return t.chase(ctx, key)
	}
	return site, err
}

func (t *Topology) chase(ctx context.Context, key keyspace.Key) (Site, error) {
	site, err := t.Site(key)
	if err != nil || !site.Node.Clustered() {
		return site, err
	}
	for hop := 0; ; hop++ {
		look := redis.NewStatusCmd(ctx, "type", string(key.Name))
		if err := site.Exec(ctx, look); err != nil {
			return site, err
		}
		refusal := look.Err()
		if !IsRedirect(refusal) {
			return site, nil
		}
		words := strings.Fields(refusal.Error())
		colon := strings.LastIndex(words[len(words)-1], ":")
		switch {
		case hop == maxHops || !replyStarts(refusal, "MOVED ", "ASK ") || colon < 0:
			return site, fmt.Errorf("%s: %w", site.Node.Addr, refusal)
		case t.layout.Load().owners == nil:
			return site, ErrOtherNode
		case hop >= 2:
			if err := Sleep(ctx, settle); err != nil {
				return site, err
			}
		}
		// An IPv6 address comes without brackets.
		endpoint := words[len(words)-1]
		node, err := t.node(ctx, announced(endpoint[:colon], endpoint[colon+1:], site.Node.Addr))
		if err != nil {
			return site, err
		}
		site = Site{Node: node, DB: key.DB, Asking: words[0] == "ASK"}
		if !site.Asking {
			t.moved(Slot(key.Name), node)
		}
	}
}

// moved notes a slot's new owner. Losing to another update costs only one more redirect.
func (t *Topology) moved(slot int, to *Node) {
	current := t.layout.Load()
	next := &layout{shards: slices.Clone(current.shards), owners: new(*current.owners)}
	next.assign(slot, slot, shard{addr: to.Addr, node: to})
	t.layout.CompareAndSwap(current, next)
}
