package actions

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// readCommands read a small value whole. MGET spares the server the compression and checksum
// of DUMP, and its reply suits any version.
var readCommands = [...]string{journal.Plain: "mget", journal.Dumped: "dump"}

// useValue takes the value that was read for a task.
type useValue func(t *task, form journal.Form, data string)

func (t *task) keep(form journal.Form, data string) {
	if t.saved.Form, t.saved.Data, t.fetched = form, data, true; form == journal.Plain {
		t.record.Type = keyspace.String
	}
}

// fetch reads into its task each small value that is not there yet.
func fetch(ctx context.Context, site server.Site, tasks []*task) error {
	return readWhole(ctx, site, pick(tasks, func(t *task) bool { return !t.fetched }), (*task).keep)
}

// readAhead fetches the small strings among keys of unknown type, up to a wave's worth.
func readAhead(ctx context.Context, site server.Site, tasks []*task) error {
	limits := limitsOf(site.Node)
	room := limits.waveBytes
	small := pick(tasks, func(t *task) bool {
		fits := t.record.Bytes <= min(room, limits.largeBytes)
		if fits {
			room -= t.record.Bytes
		}
		return fits
	})
	return readStrings(ctx, site, small, (*task).keep)
}

// readWhole reads small values of known type.
func readWhole(ctx context.Context, site server.Site, tasks []*task, use useValue) error {
	isString := func(t *task) bool { return t.record.Type == keyspace.String }
	if err := readStrings(ctx, site, pick(tasks, isString), use); err != nil {
		return err
	}
	for batch := range batches(pick(tasks, func(t *task) bool { return !isString(t) }), costOfValue, batchLimit(site.Node)) {
		err := ask(ctx, site, batch, func(t *task) *redis.StringCmd {
			return redis.NewStringCmd(ctx, readCommands[journal.Dumped], string(t.Name))
		}, func(t *task, reply *redis.StringCmd) { use(t, journal.Dumped, reply.Val()) })
		if err != nil {
			return err
		}
	}
	return nil
}

// multiGet is an MGET of keys that have just been seen, and so are all hits.
type multiGet struct{ *redis.SliceCmd }

// Usage implements [server.Script].
func (m multiGet) Usage() server.Usage { return server.Usage{Hits: int64(len(m.Val()))} }

// readStrings reads the keys that are strings. One that was known as a string, and is none, has changed.
func readStrings(ctx context.Context, site server.Site, tasks []*task, use useValue) error {
	for batch := range batches(tasks, costOfValue, batchLimit(site.Node)) {
		err := askBundles(ctx, site, bundle(site, batch), func(keys []*task) multiGet {
			return multiGet{redis.NewSliceCmd(ctx, withNames(readCommands[journal.Plain], keys)...)}
		}, func(keys []*task, reply multiGet) {
			for i, t := range keys {
				if reply.Err() != nil {
					t.refused(reply.Err())
				} else if data, isString := reply.Val()[i].(string); isString {
					use(t, journal.Plain, data)
				} else if t.record.Type == keyspace.String {
					t.status = changed
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
