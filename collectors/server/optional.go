package server

import (
	"context"
	"errors"
	"sync"

	"github.com/redis/go-redis/v9"
)

// MaxHangUps is how often in a row a node that answers INFO may hang up on the same command,
// before it is taken for a proxy that does not know it.
const MaxHangUps = 3

var errRefused = errors.New("denied by the server")

// refusals counts the hang-ups in a row on each command. A denial counts as the most.
type refusals struct {
	mu     sync.Mutex
	counts map[string]int
}

// Refuses reports whether [Site.Try] has given up on a command.
func (n *Node) Refuses(command string) bool {
	n.refusals.mu.Lock()
	defer n.refusals.mu.Unlock()
	return n.refusals.counts[command] >= MaxHangUps
}

// Try sends a command that the caller can do without, unless the node has refused it before.
// It fails only if the connection does. A refusal stays on the command.
func (s Site) Try(ctx context.Context, cmd redis.Cmder) error {
	name, r := commandName(cmd), &s.Node.refusals
	if s.Node.Refuses(name) {
		cmd.SetErr(errRefused)
		return nil
	}
	// Connecting comes first, so that a hang-up there is not held against the command.
	conn := s.pinned
	if conn == nil {
		var err error
		if conn, err = s.Hold(ctx); err != nil {
			return err
		}
		defer conn.Release()
	}
	err := conn.Exec(ctx, cmd)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case StateOf(err) == HungUp:
		r.counts[name]++
	case err != nil:
	case IsDenied(cmd.Err()):
		r.counts[name] = MaxHangUps
		cmd.SetErr(errRefused)
	default:
		delete(r.counts, name)
	}
	return err
}
