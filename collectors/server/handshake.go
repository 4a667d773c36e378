package server

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// ClientName is what rdtop's connections are called in CLIENT LIST.
const ClientName = "rdtop"

// dial opens a connection, logs in, and sets it up as far as the node permits.
func (n *Node) dial(ctx context.Context) (*Conn, error) {
	link, err := dialLink(ctx, n.target, n.Addr)
	if err != nil {
		return nil, err
	}
	conn := &Conn{site: n.DB(0), link: link}
	if err = conn.logIn(ctx); err == nil {
		err = conn.setUp(ctx)
	}
	if err != nil {
		link.close()
		return nil, err
	}
	return conn, nil
}

// logIn sends AUTH, if the target has a login. The server's reply is never passed on: one
// that does not know the command quotes its arguments.
func (c *Conn) logIn(ctx context.Context) error {
	node := c.site.Node
	user, password := node.target.User, string(node.target.Password)
	auth := redis.NewStatusCmd(ctx, "auth", password)
	if user != "" {
		auth = redis.NewStatusCmd(ctx, "auth", user, password)
	} else if password == "" {
		return nil
	}
	if err := c.sendShared(ctx, []redis.Cmder{auth}); err != nil {
		return err
	}
	switch err := auth.Err(); {
	case err == nil, replyHolds(err, "without any password configured", "no password is set"):
		return nil
	case password == "":
		return &LinkError{Addr: node.Addr, Cause: ErrNeedsPassword}
	}
	return &LinkError{Addr: node.Addr, Cause: ErrWrongPassword}
}

func (c *Conn) setUp(ctx context.Context) error {
	node := c.site.Node
	var cmds []redis.Cmder
	if node.Can.naming {
		cmds = append(cmds, redis.NewStatusCmd(ctx, "client", "setname", ClientName))
	}
	if node.Can.NoTouch {
		cmds = append(cmds, redis.NewStatusCmd(ctx, "client", "no-touch", "on"))
	}
	if node.Can.replicaReads {
		cmds = append(cmds, redis.NewStatusCmd(ctx, "readonly"))
	}
	if len(cmds) == 0 && node.Last() != nil {
		// A server at maxclients says so in its first reply, which must not be to real work.
		cmds = append(cmds, redis.NewStringCmd(ctx, "info", "cluster"))
	}
	if err := c.sendShared(ctx, cmds); err != nil {
		return err
	}
	for _, cmd := range cmds {
		if err := cmd.Err(); err != nil {
			return fmt.Errorf("%s: %w", node.Addr, err)
		}
	}
	return nil
}
