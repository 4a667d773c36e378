package actions

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

// look fills in each task's record, and decides the keys that are gone or no longer match.
func look(ctx context.Context, site server.Site, tasks []*task, conditions keyspace.Conditions) error {
	return examine(ctx, site, tasks, conditions, false)
}

// examine is [look], for keys whose values may be needed next. Then the types come last, if
// nothing depends on them, since a read of many strings at once tells most of them.
func examine(ctx context.Context, site server.Site, tasks []*task, conditions keyspace.Conditions, willRead bool) error {
	typesLast := willRead && site.Node.Can.Memory && conditions.Type == "" && bundleSize(site) > 1
	if err := measure(ctx, site, tasks, conditions, !typesLast); err != nil || !typesLast {
		return err
	}
	if err := readAhead(ctx, site, actives(tasks)); err != nil {
		return err
	}
	return ask(ctx, site, pick(tasks, func(t *task) bool { return t.status == active && !t.fetched }), func(t *task) *redis.StatusCmd {
		return redis.NewStatusCmd(ctx, "type", string(t.Name))
	}, func(t *task, kind *redis.StatusCmd) {
		if t.record.Type = keyspace.Type(kind.Val()); t.record.Type == "none" {
			t.gone()
		}
	})
}

func measure(ctx context.Context, site server.Site, tasks []*task, conditions keyspace.Conditions, withType bool) error {
	query, cost := keyspace.Query{EveryType: withType, Selector: &keyspace.Selector{Conditions: conditions}}, costOfLook
	if conditions.MinSize > 0 {
		cost = func(t *task) int64 { return costOfLook(t) + t.Bytes }
	}
	for batch := range batches(tasks, cost, batchLimit(site.Node)) {
		records, refused, err := scan.Measure(ctx, site, namesOf(batch), query)
		if err != nil {
			return err
		}
		for _, t := range batch {
			switch {
			case refused[t.Name] != nil:
				t.refused(refused[t.Name])
			case len(records) == 0 || records[0].Name != t.Name:
				t.gone()
			default:
				if t.record, records = records[0], records[1:]; !conditions.Match(&t.record) {
					t.skip(reasonNoMatch)
				}
			}
		}
	}
	return nil
}

func costOfLook(t *task) int64 { return commandBytes/2 + 3*int64(len(t.Name)) }

// findLarge marks the values that must not be read or freed in one command. A collection's
// size may only be sampled, and then it is judged by its length, and measured in full.
func findLarge(ctx context.Context, site server.Site, tasks []*task, canDump bool) error {
	largeBytes, maxLength := limitsOf(site.Node).largeBytes, int64(maxSmallLength)
	if !site.Node.Can.Memory {
		maxLength = maxUnsizedLength
	}
	var collections, sampled []*task
	for _, t := range tasks {
		_, core := value.LengthCommand(t.record.Type)
		isString := t.record.Type == keyspace.String
		exact := isString || site.Node.Can.Memory && t.record.Bytes <= scan.ExactBytes
		if t.large = t.record.Bytes > largeBytes || !isString && !canDump; core && !exact && !t.large {
			collections = append(collections, t)
		}
	}
	err := ask(ctx, site, collections, func(t *task) *redis.IntCmd {
		command, _ := value.LengthCommand(t.record.Type)
		return redis.NewIntCmd(ctx, command, string(t.Name))
	}, func(t *task, length *redis.IntCmd) {
		t.record.Elements, t.large = keyspace.Some(length.Val()), length.Val() > maxLength
		if !t.large && site.Node.Can.Memory {
			sampled = append(sampled, t)
		}
	})
	if err != nil {
		return err
	}
	byLength := func(t *task) int64 { return costOfLook(t) + 8*t.record.Elements.Value }
	for batch := range batches(sampled, byLength, batchLimit(site.Node)) {
		err := ask(ctx, site, batch, func(t *task) *redis.IntCmd {
			return redis.NewIntCmd(ctx, "memory", "usage", string(t.Name), "samples", 0)
		}, func(t *task, size *redis.IntCmd) {
			t.record.Bytes, t.large = size.Val(), size.Val() > largeBytes
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lookAt returns the record of one key, which need not be a task's own.
func lookAt(ctx context.Context, site server.Site, name keyspace.Name) (record keyspace.Record, exists bool, err error) {
	records, refused, err := scan.Measure(ctx, site, []keyspace.Name{name}, keyspace.Query{EveryType: true})
	switch {
	case refused[name] != nil:
		return record, false, fmt.Errorf("%s: %w", site.Node.Addr, refused[name])
	case err != nil || len(records) == 0:
		return record, false, err
	}
	return records[0], true, nil
}

// expirySlack is how far two readings of one expiry can differ, in milliseconds, on a node
// that only tells what is left of a TTL.
func expirySlack(node *server.Node) int64 {
	if node.Can.ExpireTime {
		return 0
	}
	return 2000
}

func sameExpiry(node *server.Node, a, b int64) bool {
	return (a == 0) == (b == 0) && max(a-b, b-a) <= expirySlack(node)
}
