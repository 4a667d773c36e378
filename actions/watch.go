package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// errNoWatch means that the node denies transactions or, as Redis 6.2 and 7.0 do, refuses
// them while it is over its limit.
var errNoWatch = errors.New("the server refuses the transaction that would guard it")

// watch is a connection on which some keys are watched.
type watch struct{ *server.Conn }

// watch starts watching keys. It first runs an empty transaction: were MULTI refused later,
// the write behind it would run unguarded.
func (r *run) watch(ctx context.Context, site server.Site, names ...keyspace.Name) (*watch, error) {
	if r.refuses(site.Node, "watch") {
		return nil, errNoWatch
	}
	conn, err := site.Hold(ctx)
	if err != nil {
		return nil, err
	}
	args := []any{"watch"}
	for _, name := range names {
		args = append(args, string(name))
	}
	cmds := []redis.Cmder{
		redis.NewCmd(ctx, "multi"), redis.NewCmd(ctx, "unwatch"), redis.NewCmd(ctx, "exec"), redis.NewCmd(ctx, args...),
	}
	w := &watch{conn}
	if err = conn.Exec(ctx, cmds...); err == nil {
		err = firstError(cmds)
	}
	switch {
	case err == nil:
		return w, nil
	case server.IsDenied(err) && !server.IsKeyDenied(err):
		r.noteRefusal(site.Node, "watch")
		err = errNoWatch
	case replyHas(err, "OOM "):
		err = errNoWatch
	}
	w.close(ctx)
	return nil, err
}

func firstError(cmds []redis.Cmder) (err error) {
	for _, cmd := range cmds {
		err = cmp.Or(err, cmd.Err())
	}
	return err
}

// commit runs the commands if no watched key has changed, and ends the watching. A refusal
// comes back as a reply error, and then nothing was written.
func (w *watch) commit(ctx context.Context, writes ...redis.Cmder) (committed bool, err error) {
	exec := redis.NewSliceCmd(ctx, "exec")
	cmds := slices.Concat([]redis.Cmder{redis.NewCmd(ctx, "multi")}, writes, []redis.Cmder{exec})
	if err := w.Work(ctx, cmds...); err != nil {
		return false, err
	}
	if err := firstError(cmds); errors.Is(err, redis.Nil) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	// Each write learns its own result, past the OK of any ASKING before it.
	results := exec.Val()
	stride := max(1, len(results)/max(1, len(writes)))
	for i, cmd := range writes {
		at := min(len(results)-1, (i+1)*stride-1)
		if failure, failed := results[at].(error); failed {
			cmd.SetErr(failure)
		}
	}
	return true, nil
}

func (w *watch) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	// If this fails the connection is broken, and is not used again.
	_ = w.Exec(ctx, redis.NewCmd(ctx, "unwatch"))
	w.Release()
}

// commitWrites commits the writes of the active tasks, and leaves active those that were written.
func (w *watch) commitWrites(ctx context.Context, tasks []*task, writeOf func(*task) write, can powers) (committed bool, err error) {
	writes := make([]redis.Cmder, len(tasks))
	for i, t := range tasks {
		writes[i] = writeOf(t).command(ctx, t.Name, can)
	}
	err = awaiting(tasks, func() error {
		var err error
		committed, err = w.commit(ctx, writes...)
		for i, t := range tasks {
			if failure := cmp.Or(err, writes[i].Err()); replyHas(failure, "OOM ") {
				t.skip(errNoWatch.Error())
			} else if err := t.absorb(failure); err != nil {
				return err
			}
		}
		return nil
	})
	for _, t := range tasks {
		t.maybeWritten = t.maybeWritten && (committed || err != nil)
	}
	return committed, err
}

// inTransaction is the guard of a server without scripts. One changed key spoils a whole
// transaction, and one cannot cross slots, so then each key gets its own.
func (r *run) inTransaction(ctx context.Context, site server.Site, tasks []*task, g guard, writeOf func(*task) write, can powers) error {
	if len(tasks) == 1 || !site.Node.Clustered() {
		w, err := r.watch(ctx, site, namesOf(tasks)...)
		if len(tasks) == 1 && server.IsRedirect(err) {
			return tasks[0].absorb(err)
		} else if err != nil {
			return err
		}
		committed := false
		if err = recheck(ctx, w.Site(), tasks, g); err == nil {
			committed, err = w.commitWrites(ctx, actives(tasks), writeOf, can)
		}
		w.close(ctx)
		if err != nil || committed {
			return err
		}
		if len(tasks) == 1 && tasks[0].status == active {
			tasks[0].status = changed
		}
	}
	for _, t := range actives(tasks) {
		if err := r.inTransaction(ctx, site, []*task{t}, g, writeOf, can); err != nil {
			return err
		}
	}
	return nil
}

// recheck looks at watched keys again, and marks those for which the guard no longer holds.
func recheck(ctx context.Context, site server.Site, tasks []*task, g guard) error {
	before := make([]keyspace.Record, len(tasks))
	for i, t := range tasks {
		before[i] = t.record
	}
	if err := look(ctx, site, tasks, g.conditions); err != nil {
		return err
	}
	for i, t := range tasks {
		if t.status == active && (t.record.Type != before[i].Type || !sameExpiry(site.Node, t.record.ExpiresAt, before[i].ExpiresAt)) {
			t.status = changed
		}
	}
	if !g.value {
		return nil
	}
	return readWhole(ctx, site, actives(tasks), func(t *task, data string) {
		if data != t.saved.Data {
			t.status = changed
		}
	})
}
