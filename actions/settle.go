package actions

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
)

const (
	reasonChangedSince = "it has changed, or been recreated, since its batch was interrupted"
	reasonUnknown      = "its batch was interrupted, and without a saved value it cannot be told from a key created since"
)

// settle finds out, by looking, what an interrupted wave did to a key. The task stays active
// only if the key is provably the one that the wave meant, and was not written.
func (r *run) settle(ctx context.Context, t *task, c *change) error {
	name, held := t.Name, false
	if t.earlier.Held != "" {
		var err error
		if t.record, held, err = lookAt(ctx, t.site, t.earlier.Held); err != nil {
			return err
		} else if held {
			name, t.hidden = t.earlier.Held, true
		}
	}
	if !held {
		if err := r.sweepLeftovers(ctx, t); err != nil {
			return err
		}
		if err := look(ctx, t.site, []*task{t}, keyspace.Conditions{}); err != nil {
			return err
		}
		if t.status == active {
			if err := r.identify(ctx, t); err != nil {
				return err
			}
		}
	}
	if r.job.Action == Move {
		if err := r.settleDestination(ctx, t, name); err != nil {
			return err
		}
	}
	if !held {
		return nil
	}
	if c.admit != nil {
		finish, err := c.admit(ctx, actives([]*task{t}))
		if err != nil {
			return err
		}
		defer finish()
	}
	if t.status != active {
		return r.reveal(ctx, t, name)
	}
	return r.finishHidden(ctx, t, name, c)
}

// sweepLeftovers finishes draining a key, on a server without UNLINK.
func (r *run) sweepLeftovers(ctx context.Context, t *task) error {
	can, err := r.powersAt(ctx, t.site, t.Name)
	if err != nil || can.unlink || r.job.Action == Expire || r.job.Copy {
		return err
	}
	return r.sweep(ctx, t.site, r.working(t.site, t.Name, draining))
}

// identify decides a key that exists, unless it is still as the interrupted wave found it.
func (r *run) identify(ctx context.Context, t *task) error {
	if t.earlier.Saved == (journal.Place{}) {
		// A move leaves a copy to go by, and any other write needs its value saved first. But a
		// held key can be evicted, and then its name holds a new key, which is far smaller.
		if r.job.Action == Move || !r.job.NoUndo && (t.earlier.Held == "" || t.record.Bytes > t.Bytes/2) {
			return nil
		}
		return identifyByIdleTime(ctx, t)
	}
	saved, err := r.log.Load(t.earlier.Saved)
	if errors.Is(err, journal.ErrDamaged) {
		t.skip(reasonDamaged)
		return nil
	} else if err != nil {
		return err
	}
	node, expiry := t.site.Node, t.record.ExpiresAt
	if saved.GivenExpiry != 0 && sameExpiry(node, expiry, saved.GivenExpiry) {
		t.decide(journal.Done, "")
		return nil
	}
	same, err := holdsSaved(ctx, t.site, t.record, r.log, &saved, t.earlier.Saved)
	if err == nil && (!same || !sameExpiry(node, expiry, saved.ExpiresAt)) {
		t.skip(reasonChangedSince)
	}
	return err
}

// identifyByIdleTime lets a key go on if nothing has touched it since before the wave began.
// Small integers can share one clock, so their idle time proves nothing.
func identifyByIdleTime(ctx context.Context, t *task) error {
	const clockLag = 200
	node := t.site.Node
	idle, encoding := redis.NewIntCmd(ctx, "object", "idletime", string(t.Name)), redis.NewStringCmd(ctx, "object", "encoding", string(t.Name))
	if scan.IdleTrust(ctx, node) == nil {
		if err := t.site.Exec(ctx, idle, encoding); err != nil {
			return err
		}
	}
	_, now := node.Last().Clock()
	if encoding.Val() == "int" || idle.Val() <= now/1000-(t.earlier.Since-clockLag)/1000 {
		t.skip(reasonUnknown)
	}
	return nil
}
