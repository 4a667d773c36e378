package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

// Capabilities says which optional reading commands a node knows and permits. Each is tried
// once, so that a denied command does not fill the server's ACL log.
type Capabilities struct {
	Memory, Object, NoTouch, ExpireTime bool
	// SomeKeysOnly is set if the user's ACL has key patterns.
	SomeKeysOnly bool

	naming, replicaReads bool
}

// probe runs on the node's only connection, and so also sets that one up. It tries only
// what a scan needs, since each new command costs the server memory: see [Node.OnTheBrink].
func (n *Node) probe(ctx context.Context) error {
	const key = "rdtop:probe"
	memory := redis.NewIntCmd(ctx, "memory", "usage", key)
	object := redis.NewStringCmd(ctx, "object", "encoding", key)
	expireTime := redis.NewIntCmd(ctx, "pexpiretime", key)
	noTouch := redis.NewStatusCmd(ctx, "client", "no-touch", "on")
	naming := redis.NewStatusCmd(ctx, "client", "setname", ClientName)
	cmds := []redis.Cmder{memory, object, expireTime, noTouch, naming}
	if !n.Last().Info.AtLeast("redis_version", 7, 0) {
		// It shows key patterns even if the others are denied. Later servers have PEXPIRETIME for that.
		cmds = append(cmds, redis.NewIntCmd(ctx, "pttl", key))
	}
	replicaReads, clusterReplica := redis.NewStatusCmd(ctx, "readonly"), n.Clustered() && n.Last().Info.IsReplica()
	if clusterReplica {
		cmds = append(cmds, replicaReads)
	}
	err := n.DB(0).Exec(ctx, cmds...)
	if StateOf(err) == HungUp {
		// A proxy hangs up on what it does not know. It may still serve the rest.
		return nil
	} else if err != nil {
		return err
	}
	for _, cmd := range cmds {
		if StateOf(cmd.Err()) == Busy {
			return fmt.Errorf("%s: %w", n.Addr, cmd.Err())
		}
	}
	n.Can = Capabilities{
		Memory: permitted(memory), Object: permitted(object), ExpireTime: permitted(expireTime),
		SomeKeysOnly: slices.ContainsFunc(cmds, func(cmd redis.Cmder) bool { return IsKeyDenied(cmd.Err()) }),
		NoTouch:      noTouch.Err() == nil, naming: naming.Err() == nil, replicaReads: clusterReplica && replicaReads.Err() == nil,
	}
	return nil
}

// permitted reports whether a command got past the check of its name, which the server makes
// before it looks at the key, the slot or its own state.
func permitted(cmd redis.Cmder) bool {
	err := cmd.Err()
	return err == nil || errors.Is(err, redis.Nil) || IsKeyDenied(err) || IsRedirect(err) || StateOf(err) != Healthy
}
