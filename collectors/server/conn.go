package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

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
	// pinned, if set, is the connection that takes the site's commands.
	pinned *Conn
}

// Site returns the connection's site, with every command going through this connection.
func (c *Conn) Site() Site {
	site := c.site
	site.pinned = c
	return site
}

// Exec implements [Executor] on any free connection.
func (s Site) Exec(ctx context.Context, cmds ...redis.Cmder) error {
	if s.pinned != nil {
		return s.pinned.Exec(ctx, cmds...)
	}
	conn, err := s.Hold(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	return conn.Exec(ctx, cmds...)
}

// Conn is one connection, held until Release. It never reconnects, so that a selected
// database and a WATCH hold for as long as its commands succeed.
type Conn struct {
	site   Site
	link   *link
	broken bool
	// took is how long the last pipeline was under way.
	took time.Duration
}

// Hold reserves a connection to the site. A server at maxclients may grant only one, so
// while holding it, ask the node only through [Conn.Site].
func (s Site) Hold(ctx context.Context) (*Conn, error) {
	conn, err := s.Node.hold(ctx)
	if err != nil {
		return nil, err
	}
	// SELECT goes alone: were it refused in a pipeline, the rest would run in the wrong database.
	if conn.site.DB != s.DB {
		choose := redis.NewStatusCmd(ctx, "select", s.DB)
		if err := cmp.Or(conn.sendShared(ctx, []redis.Cmder{choose}), choose.Err()); err != nil {
			conn.Release()
			return nil, fmt.Errorf("selecting db %d: %w", s.DB, err)
		}
	}
	conn.site = s
	return conn, nil
}

// Exec implements [Executor].
func (c *Conn) Exec(ctx context.Context, cmds ...redis.Cmder) error {
	if node := c.site.Node; node.target.ReadOnly || node.replaced.Load() {
		for _, cmd := range cmds {
			switch {
			case onlyReads(cmd):
			case node.target.ReadOnly:
				return fmt.Errorf("%s: %w", cmd.FullName(), ErrReadOnly)
			default:
				return fmt.Errorf("%s: %w", node.Addr, ErrFailedOver)
			}
		}
	}
	if c.site.Asking {
		cmds = withAsking(ctx, cmds)
	}
	return c.sendShared(ctx, cmds)
}

// sendShared sends a pipeline beside those of other connections, but never beside INFO.
func (c *Conn) sendShared(ctx context.Context, cmds []redis.Cmder) error {
	inFlight := c.site.Node.inFlight
	if err := inFlight.Acquire(ctx, 1); err != nil {
		return err
	}
	defer inFlight.Release(1)
	return c.send(ctx, cmds)
}

func (c *Conn) send(ctx context.Context, cmds []redis.Cmder) error {
	if len(cmds) == 0 {
		return nil
	}
	node, began := c.site.Node, time.Now()
	err := c.link.exchange(ctx, cmds)
	c.took = time.Since(began)
	if err != nil {
		c.broken = true
		if StateOf(err) != Full {
			node.usage.add(Usage{Lost: 1})
		}
		return &LinkError{Addr: node.Addr, Cause: err}
	}
	// go-redis gives up a connection on these replies, in case the name now means another server.
	if first := cmds[0].Err(); first != nil {
		to, _ := redis.IsMovedError(first)
		c.broken = c.broken || redis.IsReadOnlyError(first) || to == node.Addr
	}
	node.usage.add(usageOf(cmds))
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
