package actions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/units"
)

// dbOn returns the database that takes, on another server, the keys of the given one.
func dbOn(topology *server.Topology, db int) int {
	switch {
	case topology.Clustered():
		return 0
	case topology.Target.DB.Known:
		return topology.Target.DB.Value
	}
	return db
}

// checkDestination makes the checks on a move that need no list of keys.
func checkDestination(ctx context.Context, source *server.Topology, request *Request) error {
	to := request.To
	if err := refresh(ctx, to); err != nil {
		return err
	}
	for _, ours := range source.Nodes() {
		for _, theirs := range to.Nodes() {
			runID := ours.Last().Info["run_id"]
			if runID == theirs.Last().Info["run_id"] && (runID != "" || ours.Addr == theirs.Addr) {
				return fmt.Errorf("the destination %s is the source itself", to.Target)
			}
		}
	}
	return checkWritable(to)
}

// describeDestination refuses a destination that cannot keep the planned keys.
func (p *Plan) describeDestination(ctx context.Context, found *findings) error {
	to := p.servers.Destination
	dbs := map[int]bool{}
	for db := range found.dbs {
		dbs[dbOn(to, db)] = true
	}
	if len(dbs) < len(found.dbs) {
		return fmt.Errorf("the keys are in %d databases, whose names could collide in one at %s: move one database at a time", len(found.dbs), to.Target)
	}
	if err := tryWriting(ctx, to, p.Examples[0].Key()); err != nil {
		return fmt.Errorf("the destination %s cannot be written to: %w", to.Target, err)
	}
	if room := roomOn(to); room < p.Bytes {
		return fmt.Errorf("the destination %s has room for %s, and the keys need about %s", to.Target, units.Bytes(room), units.Bytes(p.Bytes))
	}
	p.sayServer("To", to, slices.Sorted(maps.Keys(dbs)))
	p.sayPersistence(ctx, to.Nodes()[0])
	if p.manifest.Replace {
		p.warn("keys of the same name at the destination are replaced")
	}
	for _, node := range to.Nodes() {
		info := node.Last().Info
		policy := keyspace.Spell(info["maxmemory_policy"])
		evictsAny := strings.HasPrefix(policy, "allkeys")
		switch {
		case !evicts(node):
		case evictsAny && found.noTTL > 0 && !p.manifest.Copy:
			return fmt.Errorf("the destination %s has the policy %s, and could evict keys that have no TTL: "+
				"set it to noeviction or a volatile policy, or pass --copy", to.Target, policy)
		case evictsAny || found.noTTL < found.seen:
			p.warn("once it is full, the destination can evict some of these keys (%s)", policy)
			return nil
		}
	}
	return nil
}

func evicts(node *server.Node) bool {
	info := node.Last().Info
	_, limited := info.Headroom()
	return limited && info["maxmemory_policy"] != "noeviction"
}

func mayEvict(to *server.Topology) bool { return to != nil && slices.ContainsFunc(to.Nodes(), evicts) }

// tryWriting sends a write that changes nothing, and is refused wherever a real one would be.
func tryWriting(ctx context.Context, to *server.Topology, example keyspace.Key) error {
	key := keyspace.Key{DB: dbOn(to, example.DB), Name: workingName(to.Nodes()[0], example.Name, "probe")}
	site, err := to.Locate(ctx, key)
	if err != nil {
		return err
	}
	set := redis.NewStatusCmd(ctx, "set", string(key.Name), "", "xx")
	if err := site.Exec(ctx, set); err != nil || errors.Is(set.Err(), redis.Nil) {
		return err
	}
	return set.Err()
}

func (p *Plan) sayPersistence(ctx context.Context, node *server.Node) {
	save, known := lookUpSetting(ctx, node, "save")
	switch {
	case node.Last().Info["aof_enabled"] == "1":
		p.say("", "it persists to disk, with an append-only file")
	case save != "":
		p.say("", "it persists to disk, with snapshots: a crash loses what came after the last one")
	case known:
		p.warn("the destination does not persist to disk: a restart loses the keys")
	default:
		p.say("", "it has no append-only file, and does not say whether it takes snapshots")
	}
}
