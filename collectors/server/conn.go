package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Executor sends pipelines to one database of one node. [Site] and [*Conn] implement it.
type Executor interface {
	// Exec sends the commands as one pipeline, once. It fails only if they were not sent or
	// their replies were lost; an error that the server replied with stays on its command.
	Exec(ctx context.Context, cmds ...redis.Cmder) error
	// Work is Exec for bulk work: it first waits for the time that the server has spare.
	Work(ctx context.Context, cmds ...redis.Cmder) error
}

// Site is a database on a node.
type Site struct {
	Node *Node
	DB   int
	// Asking reaches keys in a slot that the node is importing.
	Asking bool
}

// Exec implements [Executor] on any free connection.
func (s Site) Exec(ctx context.Context, cmds ...redis.Cmder) error {
	conn, err := s.Hold(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	return conn.Exec(ctx, cmds...)
}

// Work implements [Executor] on any free connection.
func (s Site) Work(ctx context.Context, cmds ...redis.Cmder) error {
	return s.Node.inSpareTime(ctx, func() error { return s.Exec(ctx, cmds...) })
}

// Conn is one connection, held until Release. It never reconnects, so that a selected
// database and a WATCH hold for as long as its commands succeed.
type Conn struct {
	site   Site
	conn   *redis.Conn
	broken bool
}

// Hold reserves a connection to the site.
func (s Site) Hold(ctx context.Context) (*Conn, error) {
	conn, err := s.Node.hold(ctx)
	if err != nil {
		return nil, err
	}
	// SELECT goes alone: were it refused in a pipeline, the rest would run in the wrong database.
	if conn.site.DB != s.DB {
		choose := redis.NewStatusCmd(ctx, "select", s.DB)
		conn.site.Asking = false
		if err := errors.Join(conn.Exec(ctx, choose), choose.Err()); err != nil {
			conn.Release()
			return nil, fmt.Errorf("selecting db %d: %w", s.DB, err)
		}
	}
	conn.site = s
	return conn, nil
}

func (n *Node) hold(ctx context.Context) (*Conn, error) {
	select {
	case n.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case conn := <-n.idle:
		return conn, nil
	default:
	}
	conn := &Conn{site: n.DB(0), conn: n.client.EphemeralConn()}
	if n.Can.NoTouch {
		if err := conn.Exec(ctx, redis.NewStatusCmd(ctx, "client", "no-touch", "on")); err != nil {
			conn.Release()
			return nil, err
		}
	}
	return conn, nil
}

// Release gives the connection back. It must not be watching any key.
func (c *Conn) Release() {
	node := c.site.Node
	if c.broken {
		_ = c.conn.Close()
	} else {
		node.idle <- c
	}
	<-node.slots
}

// Work implements [Executor].
func (c *Conn) Work(ctx context.Context, cmds ...redis.Cmder) error {
	return c.site.Node.inSpareTime(ctx, func() error { return c.Exec(ctx, cmds...) })
}

// Exec implements [Executor].
func (c *Conn) Exec(ctx context.Context, cmds ...redis.Cmder) error {
	node := c.site.Node
	if node.target.ReadOnly {
		for _, cmd := range cmds {
			if !onlyReads(cmd) {
				return fmt.Errorf("%s: %w", cmd.FullName(), ErrReadOnly)
			}
		}
	}
	if c.site.Asking {
		cmds = withAsking(ctx, cmds)
	}
	node.inFlight.RLock()
	defer node.inFlight.RUnlock()
	return c.send(ctx, cmds)
}

func (c *Conn) send(ctx context.Context, cmds []redis.Cmder) error {
	if len(cmds) == 0 {
		return nil
	}
	pipeline := c.conn.Pipeline()
	_ = pipeline.BatchProcess(ctx, cmds...)
	_, err := pipeline.Exec(ctx)
	if last := cmds[len(cmds)-1].Err(); last != nil && !IsReply(last) {
		err = last
	}
	if err != nil && (!IsReply(err) || redis.IsAuthError(err)) {
		c.broken = true
		c.site.Node.usage.add(Usage{Lost: 1})
		return &LinkError{Addr: c.site.Node.Addr, Cause: err}
	}
	c.site.Node.usage.add(usageOf(cmds))
	return nil
}

// withAsking puts ASKING before each command. Inside a transaction the flag stays set.
func withAsking(ctx context.Context, cmds []redis.Cmder) []redis.Cmder {
	var asked []redis.Cmder
	queuing := false
	for _, cmd := range cmds {
		if !queuing {
			asked = append(asked, redis.NewStatusCmd(ctx, "asking"))
		}
		asked = append(asked, cmd)
		queuing = commandName(cmd) == "multi" || queuing && commandName(cmd) != "exec"
	}
	return asked
}
