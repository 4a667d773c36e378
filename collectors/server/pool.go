package server

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// maxConns is small because a server in trouble is often short of connections and memory.
	maxConns = 5
	// askAgain is how long a server at maxclients is spared another attempt to connect.
	askAgain = time.Minute
)

var errNoFreeConn = errors.New("no connection came free")

// pool holds a node's connections. It opens one only when all the others are in use, and
// keeps them open.
type pool struct {
	// slots holds a token for each connection in use, and for each that the server refused.
	slots chan struct{}

	mu      sync.Mutex
	idle    []*Conn
	open    int
	refused int
	closed  bool
}

func (n *Node) hold(ctx context.Context) (*Conn, error) {
	for {
		if err := n.takeSlot(ctx); err != nil {
			return nil, err
		}
		conn, err := n.pool.takeIdle()
		if conn == nil && err == nil {
			if conn, err = n.dial(ctx); err == nil {
				n.pool.opened()
			}
		}
		if err == nil {
			return conn, nil
		}
		if StateOf(err) != Full || !n.pool.makeDo() {
			<-n.pool.slots
			return nil, err
		}
	}
}

func (n *Node) takeSlot(ctx context.Context) error {
	select {
	case n.pool.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(3 * ioTimeout):
		return &LinkError{Addr: n.Addr, Cause: errNoFreeConn}
	}
}

// takeIdle returns a connection that the server has not closed meanwhile, if there is one.
func (p *pool) takeIdle() (*Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, net.ErrClosed
	}
	for len(p.idle) > 0 {
		conn := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if conn.link.alive() {
			return conn, nil
		}
		p.discard(conn)
	}
	return nil, nil
}

func (p *pool) opened() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open++
}

// makeDo reports whether there is an open connection to wait for instead of a refused one.
// If so, it takes over the caller's slot, and keeps it out of use for a while.
func (p *pool) makeDo() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.open == 0:
		return false
	case p.refused == maxConns-1:
		<-p.slots
		return true
	}
	p.refused++
	time.AfterFunc(askAgain, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.refused--
		<-p.slots
	})
	return true
}

// size returns how many connections can be in use at once.
func (p *pool) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maxConns - p.refused
}

// Release gives the connection back. It must not be watching any key.
func (c *Conn) Release() {
	p := &c.site.Node.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.broken || p.closed {
		p.discard(c)
	} else {
		p.idle = append(p.idle, c)
	}
	<-p.slots
}

func (p *pool) discard(conn *Conn) {
	conn.link.close()
	p.open--
}

// close ends the idle connections now, and the others as they are released.
func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.idle {
		p.discard(conn)
	}
	p.idle, p.closed = nil, true
}
