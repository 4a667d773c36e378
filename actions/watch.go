package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

var (
	// errNoWatch means that the node denies transactions or, as Redis 6.2 and 7.0 do, refuses
	// them while it is over its limit.
	errNoWatch = errors.New("the server refuses the transaction that would guard it")
	// errAborted means that a transaction wrote nothing. It wraps the server's refusal, or is errSpoiled.
	errAborted = errors.New("the transaction was aborted")
	errSpoiled = fmt.Errorf("%w: a watched key has changed", errAborted)
)

// watch is a connection on which some keys are watched. It does not see reads, nor what
// consumer groups do to a stream.
type watch struct {
	*server.Conn
	// spent is set once EXEC has ended the watching.
	spent, closed bool
}

// watch starts watching keys. It first runs an empty transaction: were MULTI refused later,
// the write behind it would run unguarded.
func (r *run) watch(ctx context.Context, site server.Site, tasks ...*task) (*watch, error) {
	if r.refuses(site.Node, "watch") {
		return nil, errNoWatch
	}
	conn, err := site.Hold(ctx)
	if err != nil {
		return nil, err
	}
	cmds := []redis.Cmder{
		redis.NewCmd(ctx, "multi"), redis.NewCmd(ctx, "unwatch"), redis.NewCmd(ctx, "exec"), redis.NewCmd(ctx, withNames("watch", tasks)...),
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

func firstError(cmds []redis.Cmder) (err error) {
	for _, cmd := range cmds {
		err = cmp.Or(err, cmd.Err())
	}
	return err
}

// commit runs the commands if no watched key has changed, gives each its result, and ends the watching.
func (w *watch) commit(ctx context.Context, writes ...*redis.Cmd) error {
	exec := redis.NewSliceCmd(ctx, "exec")
	cmds := []redis.Cmder{redis.NewCmd(ctx, "multi")}
	for _, cmd := range writes {
		cmds = append(cmds, cmd)
	}
	cmds = append(cmds, exec)
	if err := w.Work(ctx, cmds...); err != nil {
		return err
	}
	w.spent = exec.Err() == nil || errors.Is(exec.Err(), redis.Nil)
	if err := firstError(cmds); errors.Is(err, redis.Nil) {
		return errSpoiled
	} else if err != nil {
		return fmt.Errorf("%w: %w", errAborted, err)
	}
	for i, result := range exec.Val()[:min(len(writes), len(exec.Val()))] {
		failure, _ := result.(error)
		writes[i].SetVal(result)
		writes[i].SetErr(failure)
	}
	return nil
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
