package actions

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

// applyHidden renames a large key, in constant time, to a holding name that the journal has
// first. The key's writers then start a new one, and the old value stands still to be read.
func (r *run) applyHidden(ctx context.Context, t *task, c *change) error {
	held := r.working(t.site, t.Name, holding)
	r.intend(t.site, []*task{t})
	r.log.Hold(t.Index, held)
	if err := r.log.Sync(); err != nil {
		return err
	}
	g := guard{conditions: stillCheckable(c.conditions, t.site, true)}
	g.conditions.Type = t.record.Type
	if err := r.guarded(ctx, t.site, nil, []*task{t}, g, func(*task) write { return write{verb: hide, other: held} }); err != nil {
		return err
	}
	if t.status == halted && server.IsDenied(t.cause) {
		r.noteRefusal(t.site.Node, string(hide))
		t.status = changed
	}
	if t.status != active {
		return nil
	}
	return r.finishHidden(ctx, t, held, c)
}

// finishHidden saves and removes a key that is under its holding name. If it cannot, it
// gives the key its name back.
func (r *run) finishHidden(ctx context.Context, t *task, held keyspace.Name, c *change) error {
	t.hidden = true
	// Under LRU, an idle key would be the first that our own replies evict. Reading does not refresh it.
	_ = t.site.Exec(ctx, redis.NewIntCmd(ctx, "touch", string(held)))
	err := r.readLarge(ctx, t.site, held, t, c)
	if err == nil && t.status == active && c.deliver != nil {
		err = c.deliver(ctx, []*task{t})
	}
	if err == nil && t.status == active {
		if err := r.discard(ctx, t, held); err != nil {
			return err
		}
		t.hidden = false
		succeed([]*task{t})
		return nil
	}
	if errors.Is(err, value.ErrVanished) {
		t.status, err = changed, nil
	}
	if failure := r.reveal(ctx, t, held); failure != nil {
		return failure
	}
	return err
}

// discard removes a held key. Draining it under yet another name keeps a half-emptied key
// from being taken for the whole.
func (r *run) discard(ctx context.Context, t *task, held keyspace.Name) error {
	can, err := r.powersAt(ctx, t.site, t.Name)
	if err != nil {
		return err
	}
	if !can.unlink {
		trash := r.working(t.site, t.Name, draining)
		if err := do(ctx, t.site, redis.NewCmd(ctx, string(hide), string(held), string(trash))); err != nil && !isNoSuchKey(err) {
			return err
		}
		held = trash
	}
	return r.sweep(ctx, t.site, held)
}

func isNoSuchKey(err error) bool { return replyHas(err, "no such key") }

// reveal gives a held key its own name again.
func (r *run) reveal(ctx context.Context, t *task, held keyspace.Name) error {
	rename := redis.NewIntCmd(ctx, string(hide), string(held), string(t.Name))
	switch err := do(ctx, t.site, rename); {
	case isNoSuchKey(err):
		t.gone()
	case err != nil:
		return err
	case rename.Val() == 0:
		return fmt.Errorf("%s has been written again, so its old value stays at %s until the job is resumed", t.Name.Brief(), held)
	}
	t.hidden, t.maybeWritten = false, false
	return nil
}
