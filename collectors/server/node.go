package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	// maxConns is small because a server in trouble is often short of connections and memory.
	maxConns    = 5
	dialTimeout = 5 * time.Second
	ioTimeout   = 10 * time.Second
)

// go-redis logs to standard error, which would corrupt the screen.
func init() { logging.Disable() }

// Node is one server process. It is safe for concurrent use.
type Node struct {
	Addr string
	// Can is what the node permits. It does not change after connecting.
	Can Capabilities

	target Target
	client *redis.Client
	slots  chan struct{}
	idle   chan *Conn

	// inFlight is held for reading by each pipeline and for writing by INFO.
	inFlight sync.RWMutex
	usage    meter
	reading  sync.Mutex
	last     atomic.Pointer[Reading]
}

func dialNode(ctx context.Context, target Target, addr string) (*Node, error) {
	node := &Node{Addr: addr, target: target, slots: make(chan struct{}, maxConns), idle: make(chan *Conn, maxConns)}
	node.client = redis.NewClient(&redis.Options{
		Network: target.Network, Addr: addr, Username: target.User, Password: string(target.Password),
		// A lost reply must never lead to a replayed write.
		MaxRetries: -1, DialerRetries: 1,
		// Anything more in the handshake raises the server's error counters.
		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		DialTimeout:              dialTimeout, ReadTimeout: ioTimeout, WriteTimeout: ioTimeout, ContextTimeoutEnabled: true,
		PoolSize: maxConns,
	})
	if _, err := node.Read(ctx, 0); err != nil {
		node.close()
		return nil, err
	}
	if err := node.probe(ctx); err != nil {
		node.close()
		return nil, err
	}
	return node, nil
}

// DB returns the place where commands for one database of this node go.
func (n *Node) DB(db int) Site { return Site{Node: n, DB: db} }

func (n *Node) close() { _ = n.client.Close() }
