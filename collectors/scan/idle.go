package scan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// ErrIdleUntrusted means that a key in use could look idle on this node.
var ErrIdleUntrusted = errors.New("idle times cannot be trusted")

// IdleTrust returns nil if keys may be selected by the node's idle times. If not, its error
// wraps [ErrIdleUntrusted] and says why.
func IdleTrust(ctx context.Context, node *server.Node) error {
	reading, err := node.Read(ctx, heartbeat)
	if err != nil {
		return err
	}
	var why string
	switch info, policy := reading.Info, reading.Info["maxmemory_policy"]; {
	case !node.Can.Object:
		why = "OBJECT IDLETIME is not permitted"
	case info.IsReplica():
		why = "it is a replica, which does not see the reads on its primary"
	case strings.HasSuffix(policy, "-lfu"):
		why = "under " + keyspace.Spell(policy) + " it keeps frequencies instead"
	case strings.HasSuffix(policy, "-lrm"):
		why = "under " + keyspace.Spell(policy) + " only a write resets them"
	case info.Forking():
		why = "it does not note reads while it saves in the background; try again when that ends"
	default:
		return nil
	}
	return fmt.Errorf("%w on %s: %s", ErrIdleUntrusted, node.Addr, why)
}

// usageFigure is the OBJECT subcommand that tells how much a key is used, or empty if none does.
type usageFigure string

const (
	idleTime  usageFigure = "idletime"
	frequency usageFigure = "freq"
)

func usageFigureOf(node *server.Node) usageFigure {
	switch info := node.Last().Info; {
	case !node.Can.Object || info.IsReplica():
		return ""
	case strings.HasSuffix(info["maxmemory_policy"], "-lfu"):
		return frequency
	}
	return idleTime
}

func (f usageFigure) store(record *keyspace.Record, reply int64) {
	if f == frequency {
		record.Frequency = keyspace.Some(uint8(reply))
	} else {
		record.Idle = keyspace.Some(time.Duration(reply) * time.Second)
	}
}
