package sandbox

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

// Cluster is a set of private servers that form a cluster.
type Cluster struct {
	// Primaries start with equal ranges of slots, in order. Replicas[i] follows Primaries[i].
	Primaries, Replicas []*Server
	// Client routes by key, for setting up data and checking it.
	Client *redis.ClusterClient
}

// StartCluster runs a cluster, with a replica for each shard if asked, and returns once every
// node knows every other. It fails over by itself only after 15 s, unless the options say otherwise.
func StartCluster(ctx context.Context, options Options, shards int, withReplicas bool) (*Cluster, error) {
	options.Config = slices.Concat(syncAtOnce,
		[]string{"cluster-enabled yes", "masterauth " + strconv.Quote(string(options.Password))}, options.Config)
	c := &Cluster{}
	if err := c.form(ctx, options, shards, withReplicas); err != nil {
		c.Close()
		return nil, err
	}
	var addrs []string
	for _, primary := range c.Primaries {
		addrs = append(addrs, primary.Addr)
	}
	c.Client = redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: addrs, Password: string(options.Password), Protocol: 2, DisableIdentity: true, ReadTimeout: startTimeout,
	})
	return c, nil
}

func (c *Cluster) form(ctx context.Context, options Options, shards int, withReplicas bool) error {
	for shard := range shards {
		primary, err := c.join(ctx, options, &c.Primaries, func(s *Server) error {
			return errors.Join(s.Client.Do(ctx, "cluster", "set-config-epoch", shard+1).Err(),
				s.Client.ClusterAddSlotsRange(ctx, shard*server.Slots/shards, (shard+1)*server.Slots/shards-1).Err())
		})
		if err == nil && withReplicas {
			err = c.addReplica(ctx, options, primary)
		}
		if err != nil {
			return err
		}
	}
	return await(ctx, "the cluster", func() bool {
		return !slices.ContainsFunc(c.Replicas, func(s *Server) bool { return !s.inStep(ctx) }) &&
			!slices.ContainsFunc(c.nodes(), func(s *Server) bool {
				return server.ParseInfo(s.Client.ClusterInfo(ctx).Val())["cluster_state"] != "ok"
			})
	})
}

// join starts a node and introduces it to all the others, which is quicker than gossip.
func (c *Cluster) join(ctx context.Context, options Options, role *[]*Server, prepare func(*Server) error) (*Server, error) {
	others := c.nodes()
	s, err := Start(ctx, options)
	if err != nil {
		return nil, err
	}
	*role = append(*role, s)
	err = prepare(s)
	for _, other := range others {
		err = errors.Join(err, s.Client.ClusterMeet(ctx, "127.0.0.1", other.Port()).Err())
	}
	return s, err
}

func (c *Cluster) addReplica(ctx context.Context, options Options, primary *Server) error {
	replica, err := c.join(ctx, options, &c.Replicas, func(*Server) error { return nil })
	if err != nil {
		return err
	}
	return await(ctx, "a replica to meet its primary", func() bool {
		return replica.Client.ClusterReplicate(ctx, primary.ClusterID(ctx)).Err() == nil
	})
}

func (c *Cluster) nodes() []*Server { return slices.Concat(c.Primaries, c.Replicas) }

// ClusterID returns the node's id in its cluster.
func (s *Server) ClusterID(ctx context.Context) string { return s.Client.ClusterMyID(ctx).Val() }

// Target returns what rdtop needs to reach the cluster.
func (c *Cluster) Target() server.Target { return c.Primaries[0].Target() }

// Load is [Server.Load] for commands whose first argument is a key.
func (c *Cluster) Load(ctx context.Context, count int, command func(n int) []any) error {
	return load(ctx, c.Client.Pipeline(), count, command)
}

// Migrate opens a slot for moving, if it is not open yet, and moves up to that many of its keys.
func (c *Cluster) Migrate(ctx context.Context, slot int, from, to *Server, keys int) error {
	err := errors.Join(
		to.Client.Do(ctx, "cluster", "setslot", slot, "importing", from.ClusterID(ctx)).Err(),
		from.Client.Do(ctx, "cluster", "setslot", slot, "migrating", to.ClusterID(ctx)).Err())
	names := from.Client.ClusterGetKeysInSlot(ctx, slot, keys).Val()
	if err != nil || len(names) == 0 {
		return err
	}
	args := []any{"migrate", "127.0.0.1", to.Port(), "", 0, startTimeout.Milliseconds()}
	if password := to.options.Password; password != "" {
		args = append(args, "auth", string(password))
	}
	args = append(args, "keys")
	for _, name := range names {
		args = append(args, name)
	}
	return from.Client.Do(ctx, args...).Err()
}

// MoveSlot moves a slot, with all the keys that are left in it.
func (c *Cluster) MoveSlot(ctx context.Context, slot int, from, to *Server) error {
	if err := c.Migrate(ctx, slot, from, to, int(from.Client.ClusterCountKeysInSlot(ctx, slot).Val())); err != nil {
		return err
	}
	return errors.Join(
		to.Client.Do(ctx, "cluster", "setslot", slot, "node", to.ClusterID(ctx)).Err(),
		from.Client.Do(ctx, "cluster", "setslot", slot, "node", to.ClusterID(ctx)).Err())
}

// Failover has a shard's replica take over, and returns once every node that runs agrees. The
// two swap places in Primaries and Replicas. The primary may have been killed.
func (c *Cluster) Failover(ctx context.Context, shard int) error {
	heir := c.Replicas[shard]
	if err := heir.Client.Do(ctx, "cluster", "failover", "takeover").Err(); err != nil {
		return err
	}
	c.Primaries[shard], c.Replicas[shard] = heir, c.Primaries[shard]
	promoted := regexp.MustCompile(`(?m)^` + heir.ClusterID(ctx) + ` .*master.* connected \d`)
	return await(ctx, "the failover", func() bool {
		return !slices.ContainsFunc(c.nodes(), func(s *Server) bool {
			select {
			case <-s.exited:
				return false
			default:
				return !promoted.MatchString(s.Client.ClusterNodes(ctx).Val())
			}
		})
	})
}

// Close ends every node.
func (c *Cluster) Close() {
	if c.Client != nil {
		_ = c.Client.Close()
	}
	for _, s := range c.nodes() {
		s.Close()
	}
}
