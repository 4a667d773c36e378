package server

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

// Capabilities says which optional reading commands a node knows and permits. Each is tried
// once, so that a denied command does not fill the server's ACL log.
type Capabilities struct {
	Memory, Object, Config, NoTouch bool
}

func (n *Node) probe(ctx context.Context) error {
	const key = "rdtop:probe"
	memory := redis.NewCmd(ctx, "memory", "usage", key)
	object := redis.NewCmd(ctx, "object", "encoding", key)
	config := redis.NewCmd(ctx, "config", "get", "dir")
	noTouch := redis.NewCmd(ctx, "client", "no-touch", "on")
	if err := n.DB(0).Exec(ctx, memory, object, config, noTouch); err != nil {
		return err
	}
	works := func(cmd redis.Cmder) bool { return cmd.Err() == nil || errors.Is(cmd.Err(), redis.Nil) }
	n.Can = Capabilities{Memory: works(memory), Object: works(object), Config: works(config), NoTouch: works(noTouch)}
	return nil
}
