package actions

import (
	"context"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/actions/rebuild"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// verb is a command that changes one key.
type verb string

const (
	remove   verb = "unlink"
	expireAt verb = "pexpireat"
	persist  verb = "persist"
	// hide gives the key the other name, and overwrite gives the other key this one's name.
	hide      verb = "renamenx"
	overwrite verb = "rename"
)

// write is a verb with its operand, if it takes one.
type write struct {
	verb    verb
	instant int64
	other   keyspace.Name
}

// words returns the command's name, and its argument besides the key.
func (w write) words(can powers) (command, operand string) {
	switch {
	case w.verb == remove && !can.unlink:
		return "del", ""
	case w.verb == expireAt:
		return string(w.verb), strconv.FormatInt(w.instant, 10)
	}
	return string(w.verb), string(w.other)
}

func (w write) command(ctx context.Context, name keyspace.Name, can powers) *redis.Cmd {
	switch command, operand := w.words(can); {
	case w.verb == overwrite:
		return redis.NewCmd(ctx, command, operand, string(name))
	case operand != "":
		return redis.NewCmd(ctx, command, string(name), operand)
	default:
		return redis.NewCmd(ctx, command, string(name))
	}
}

// guard is what must still hold of a key at the moment of its write. Its expiry must always
// be the one in the task's record.
type guard struct {
	conditions keyspace.Conditions
	// value requires the value that the task has read.
	value bool
}

// guarded checks and writes each key in one atomic step. The tasks that are still active
// afterwards have been written.
//
// If w has watched the keys all along and none has changed, one transaction writes them all,
// and nothing need be read twice. Otherwise each key is checked for itself: in a script, or
// else in a new transaction.
func (r *run) guarded(ctx context.Context, site server.Site, w *watch, tasks []*task, g guard, writeOf func(*task) write) error {
	defer w.close(ctx)
	if len(tasks) == 0 {
		return nil
	}
	can, err := r.powersAt(ctx, site, tasks[0].Name)
	if err != nil {
		return err
	}
	if w.isOpen() {
		// Only its value shows that a stream's consumers have been at work.
		isStream := func(t *task) bool { return t.record.Type == keyspace.Stream }
		err := w.commitWrites(ctx, pick(tasks, func(t *task) bool { return !isStream(t) }), writeOf, can)
		if err == nil {
			tasks = pick(tasks, isStream)
		} else if !errors.Is(err, errAborted) {
			return err
		}
		w.close(ctx)
	}
	cost, run := costOfName, r.inTransaction
	if g.value || g.conditions.MinSize > 0 {
		cost = costOfValue
	}
	if can.lua {
		run = inScript
	}
	for batch := range batches(tasks, cost, batchLimit(site.Node)) {
		if err := run(ctx, site, batch, g, writeOf, can); errors.Is(err, errNoWatch) {
			return errNoGuard
		} else if err != nil {
			return err
		}
	}
	return nil
}

// awaiting counts the tasks as written from before send, unless its answer turns them away.
func awaiting(tasks []*task, send func() error) error {
	for _, t := range tasks {
		t.maybeWritten = true
	}
	err := send()
	if err == nil || errors.Is(err, errAborted) {
		for _, t := range tasks {
			t.maybeWritten = err == nil && t.status == active
		}
	}
	return err
}

// removeBlindly deletes keys of which nothing need be known, and so needs no guard. A reply
// tells how many of a bundle's keys were gone but not which, so its last ones are counted as those.
func (r *run) removeBlindly(ctx context.Context, site server.Site, tasks []*task) error {
	r.intend(site, tasks)
	if err := r.log.Sync(); err != nil {
		return err
	}
	for batch := range batches(tasks, costOfLook, batchLimit(site.Node)) {
		err := awaiting(batch, func() error {
			return askBundles(ctx, site, bundle(site, batch), func(keys []*task) *redis.IntCmd {
				return redis.NewIntCmd(ctx, withNames(string(remove), keys)...)
			}, func(keys []*task, removed *redis.IntCmd) {
				for i, t := range keys {
					switch {
					case removed.Err() != nil:
						t.refused(removed.Err())
					case int64(i) < removed.Val():
						t.decide(journal.Done, "")
					default:
						t.gone()
					}
				}
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sweep removes one of the job's own working names, of any size.
func (r *run) sweep(ctx context.Context, site server.Site, name keyspace.Name) error {
	can, err := r.powersAt(ctx, site, name)
	if err != nil {
		return err
	}
	if can.unlink {
		return do(ctx, site, redis.NewIntCmd(ctx, string(remove), string(name)))
	}
	record, exists, err := lookAt(ctx, site, name)
	if !exists {
		return err
	}
	return rebuild.Drain(ctx, site, name, record.Type)
}
