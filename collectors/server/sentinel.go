package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"
)

// askSentinels learns the primary from the first Sentinel that answers.
func (t *Topology) askSentinels(ctx context.Context) error {
	if t.sentinels == nil {
		for addr := range strings.SplitSeq(t.Target.Addr, ",") {
			t.sentinels = append(t.sentinels, newNode(Target{Network: "tcp", TLS: t.Target.TLS, Password: t.Target.SentinelPassword}, addr))
		}
	}
	var failure error
	for i, sentinel := range t.sentinels {
		addr, err := t.primaryKnownTo(ctx, sentinel)
		if errors.Is(err, ErrNeedsPassword) && t.Target.Password != "" {
			// Sentinels that have a login most often share the server's.
			sentinel = newNode(t.Target, sentinel.Addr)
			t.sentinels[i] = sentinel
			addr, err = t.primaryKnownTo(ctx, sentinel)
		}
		if err == nil {
			t.sentinels[0], t.sentinels[i] = sentinel, t.sentinels[0]
			return t.adopt(ctx, addr)
		}
		failure = cmp.Or(failure, fmt.Errorf("asking Sentinel %w", err))
	}
	return failure
}

func (t *Topology) primaryKnownTo(ctx context.Context, sentinel *Node) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	reply := redis.NewStringSliceCmd(ctx, "sentinel", "get-master-addr-by-name", t.Target.Master)
	if err := sentinel.DB(0).Exec(ctx, reply); err != nil {
		return "", err
	}
	switch err := reply.Err(); {
	case replyHolds(err, "unknown command"):
		return "", fmt.Errorf("%s: it is not a Sentinel", sentinel.Addr)
	case err != nil && !errors.Is(err, redis.Nil):
		return "", fmt.Errorf("%s: %w", sentinel.Addr, err)
	case len(reply.Val()) != 2:
		return "", fmt.Errorf("%s: it knows no primary named %s", sentinel.Addr, t.Target.Master)
	}
	return net.JoinHostPort(reply.Val()[0], reply.Val()[1]), nil
}

// adopt makes the node at addr the primary. The old one goes on taking writes for some
// seconds and then loses them, so it is sent no more.
func (t *Topology) adopt(ctx context.Context, addr string) error {
	if old := t.layout.Load(); old != nil && old.shards[0].addr != addr {
		old.shards[0].node.replaced.Store(true)
	}
	node, err := t.node(ctx, addr)
	if err != nil {
		return err
	}
	node.replaced.Store(false)
	t.layout.Store(layoutOf(node))
	return nil
}
