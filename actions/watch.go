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
type watch struct {
	*server.Conn
	// spent is set once EXEC has ended the watching.
	spent, closed bool
}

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
	cmds := []redis.Cmder{
		redis.NewCmd(ctx, "multi"), redis.NewCmd(ctx, "unwatch"), redis.NewCmd(ctx, "exec"), redis.NewCmd(ctx, withNames("watch", names)...),
	}
	w := &watch{Conn: conn}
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

func withNames(command string, names []keyspace.Name) []any {
	args := append(make([]any, 0, 1+len(names)), command)
	for _, name := range names {
		args = append(args, string(name))
	}
	return args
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
	w.spent = exec.Err() == nil || errors.Is(exec.Err(), redis.Nil)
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

func (w *watch) isOpen() bool { return w != nil && !w.closed }

// siteOr returns the watching connection for as long as there is one, so that a wave needs no other.
func (w *watch) siteOr(site server.Site) server.Site {
	if w.isOpen() {
		return w.Site()
	}
	return site
}

func (w *watch) close(ctx context.Context) {
	if !w.isOpen() {
		return
	}
	w.closed = true
	defer w.Release()
	if w.spent {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	// If this fails the connection is broken, and is not used again.
	_ = w.Exec(ctx, redis.NewCmd(ctx, "unwatch"))
}
