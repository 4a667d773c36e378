package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// CLIENT LIST blocks for about two microseconds a client, and its reply counts toward maxmemory.
	mostClientsListed = 20_000
	rowsKept          = 1000
	slowEntries       = 32
	clientsInterval   = 3 * time.Second
	settingsInterval  = 10 * time.Second
)

// wantedSettings never matches a password.
var wantedSettings = []string{
	"hash-max-*", "set-max-*", "zset-max-*", "active-defrag-*", "lazyfree-lazy-*", "maxmemory-clients", "save", "stop-writes-on-bgsave-error",
}

// lists is what a node tells besides INFO. Its slices and maps never change.
type lists struct {
	clients []Client
	hosts   []Host
	slowLog []SlowCommand
	config  settings

	clientsMissing, slowLogMissing string
	clientsAt, settingsAt          time.Time
}

// refresh reads those of a node's lists that are due. On a lost connection the old ones stay.
func refresh(ctx context.Context, target *server.Node, n *node) lists {
	l := n.lists
	// With many clients the list is read less often. While buffers swell, it is read at once.
	interval := max(clientsInterval, time.Duration(min(n.Sample.Clients.Value, mostClientsListed))*10*time.Millisecond)
	budget, _ := n.budget()
	if held := max(n.Sample.Memory.Clients.Value, n.Sample.PeakClient); share(held, budget) >= oneClientShare {
		interval /= 10
	}
	if time.Since(l.clientsAt) >= interval && readClients(ctx, target, n.Sample, &l) == nil {
		l.clientsAt = time.Now()
	}
	if time.Since(l.settingsAt) >= settingsInterval && readSlowLog(ctx, target, &l) == nil && readSettings(ctx, target, &l) == nil {
		l.settingsAt = time.Now()
	}
	return l
}

func whyMissing(command string, reply error) string {
	if reply == nil {
		return ""
	}
	return command + ": " + keyspace.Spell(reply.Error())
}

func readClients(ctx context.Context, target *server.Node, sample *vitals.Sample, l *lists) error {
	if count := sample.Clients.Value; count > mostClientsListed {
		l.clients, l.hosts, l.clientsMissing = nil, nil, fmt.Sprintf("CLIENT LIST would stall a server with %s clients", units.Count(count))
		return nil
	}
	reply := redis.NewStringCmd(ctx, "client", "list")
	if err := target.DB(0).Try(ctx, reply); err != nil {
		return err
	}
	clients := parseClients(target.Addr, reply.Val())
	l.clients, l.hosts = slices.Clone(first(clients, rowsKept)), slices.Clone(first(hostsOf(clients), rowsKept))
	l.clientsMissing = whyMissing("CLIENT LIST", reply.Err())
	return nil
}

func readSlowLog(ctx context.Context, target *server.Node, l *lists) error {
	reply := redis.NewSlowLogCmd(ctx, "slowlog", "get", slowEntries)
	if err := target.DB(0).Try(ctx, reply); err != nil {
		return err
	}
	l.slowLog, l.slowLogMissing = nil, whyMissing("SLOWLOG GET", reply.Err())
	for _, entry := range reply.Val() {
		l.slowLog = append(l.slowLog, slowCommandOf(target.Addr, entry))
	}
	return nil
}

func readSettings(ctx context.Context, target *server.Node, l *lists) error {
	config := settings{}
	for _, pattern := range wantedSettings {
		reply := redis.NewMapStringStringCmd(ctx, "config", "get", pattern)
		if err := target.DB(0).Try(ctx, reply); err != nil {
			return err
		}
		maps.Copy(config, reply.Val())
	}
	l.config = config
	return nil
}
