package actions

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Most keys are small strings, and most of a command's cost is being a command. Outside a
// cluster, one command can read or create many. Whatever it does not settle is left to the
// commands for one key.

// multiGet is an MGET of keys that have just been seen, and so are all hits.
type multiGet struct{ *redis.SliceCmd }

// Usage implements [server.Script].
func (m multiGet) Usage() server.Usage { return server.Usage{Hits: int64(len(m.Val()))} }

// lookAndRead is [look] for watched keys whose values will be needed. It reads the small
// strings, and so has to ask the type of only the others.
func (r *run) lookAndRead(ctx context.Context, site server.Site, tasks []*task, conditions keyspace.Conditions) error {
	if !site.Node.Can.Memory || conditions.Type != "" || r.refuses(site.Node, "mget") {
		return look(ctx, site, tasks, conditions)
	}
	if err := measure(ctx, site, tasks, conditions, false); err != nil {
		return err
	}
	limits := limitsOf(site.Node)
	room := limits.waveBytes
	small := pick(tasks, func(t *task) bool {
		fits := t.status == active && t.record.Bytes <= min(room, limits.largeBytes)
		if fits {
			room -= t.record.Bytes
		}
		return fits
	})
	for batch := range batches(small, costOfValue, batchLimit(site.Node)) {
		get := multiGet{redis.NewSliceCmd(ctx, withNames("mget", namesOf(batch))...)}
		if err := site.Work(ctx, get); err != nil {
			return err
		}
		if server.IsDenied(get.Err()) {
			r.noteRefusal(site.Node, "mget")
			break
		}
		for i, reply := range get.Val() {
			if data, isString := reply.(string); isString {
				t := batch[i]
				t.record.Type, t.saved.Form, t.saved.Data, t.fetched = keyspace.String, journal.Plain, data, true
			}
		}
	}
	return ask(ctx, site, pick(tasks, func(t *task) bool { return t.status == active && !t.fetched }), func(t *task) *redis.StatusCmd {
		return redis.NewStatusCmd(ctx, "type", string(t.Name))
	}, func(t *task, kind *redis.StatusCmd) {
		if t.record.Type = keyspace.Type(kind.Val()); t.record.Type == "none" {
			t.gone()
		}
	})
}

// createStrings creates at once the strings without a TTL, if all their names are free, and
// returns the tasks that are left.
func (r *run) createStrings(ctx context.Context, site server.Site, tasks []*task) ([]*task, error) {
	lasting := pick(tasks, func(t *task) bool { return t.saved.Form == journal.Plain && !t.record.HasTTL() && !t.occupied })
	// An undo to another server can merge databases, and MSETNX would take one name twice.
	if len(lasting) < 2 || site.Node.Clustered() || r.job.Elsewhere || r.refuses(site.Node, "msetnx") {
		return tasks, nil
	}
	args := append(make([]any, 0, 1+2*len(lasting)), "msetnx")
	for _, t := range lasting {
		t.touched, args = true, append(args, string(t.Name), t.saved.Data)
	}
	set := redis.NewIntCmd(ctx, args...)
	if err := site.Work(ctx, set); err != nil {
		return nil, err
	}
	if server.IsDenied(set.Err()) {
		r.noteRefusal(site.Node, "msetnx")
	}
	for _, t := range lasting {
		t.arrived = set.Val() == 1
	}
	return pick(tasks, func(t *task) bool { return !t.arrived }), nil
}
