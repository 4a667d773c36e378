package actions

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// wholeBytes is the most that is read in one command when chunks cannot be guarded.
	wholeBytes = 1 << 20
	// secondConnection is how long to wait for one, which a server at maxclients never grants.
	secondConnection = 3 * time.Second
)

// applyToLarge carries out a change on a value that takes many commands to read, and so must
// be kept from changing meanwhile. A key to be deleted is renamed out of its writers' reach.
// Any other stays in place under WATCH.
func (r *run) applyToLarge(ctx context.Context, t *task, c *change) error {
	if err := r.stopping.Err(); err != nil {
		return err
	}
	t.fetched = false
	if reason := unsavable(ctx, t); c.reads && reason != "" {
		t.skip(reason)
		return nil
	}
	mayHide := c.removes && !r.refuses(t.site.Node, string(hide))
	if mayHide && c.deliver == nil {
		return r.applyHidden(ctx, t, c)
	}
	err := r.applyWatched(ctx, t, c)
	switch {
	case !errors.Is(err, errNoWatch):
		return err
	case mayHide:
		return r.applyHidden(ctx, t, c)
	case c.deliver == nil && t.record.Bytes <= wholeBytes && t.record.Elements.Value <= maxSmallLength:
		// It was large only for want of headroom, and a server that is over its limit has nothing left to evict.
		t.large = false
		return r.applyToSmall(ctx, t.site, nil, []*task{t}, c, true)
	case limitsOf(t.site.Node).tight && !r.refuses(t.site.Node, "watch"):
		t.decide(journal.Failed, reasonOverLimit)
	default:
		t.skip("it is large, and " + err.Error())
	}
	return nil
}

// unsavable says why a large value could not be read or put back, if it could not.
func unsavable(ctx context.Context, t *task) string {
	if _, core := value.LengthCommand(t.record.Type); !core {
		return fmt.Sprintf("a value of type %s cannot be read in pieces, and cannot be taken whole", keyspace.Spell(string(t.record.Type)))
	}
	if t.record.Type == keyspace.String && t.record.Bytes > wholeBytes {
		limit, err := strconv.ParseInt(setting(ctx, t.site.Node, "proto-max-bulk-len"), 10, 64)
		if length, _ := value.Length(ctx, t.site, t.Name, keyspace.String); err == nil && length > limit {
			return "it could not be put back, being longer than proto-max-bulk-len, " + units.Bytes(limit)
		}
	}
	return ""
}

func (r *run) applyWatched(ctx context.Context, t *task, c *change) error {
	w, err := r.watch(ctx, t.site, t)
	if err != nil {
		return err
	}
	defer func() { w.close(ctx) }()
	only, g := []*task{t}, guard{conditions: stillCheckable(c.conditions, t.site, true)}
	if err := recheck(ctx, w.Site(), only, g); err != nil || t.status != active {
		return err
	}
	if err := r.readLarge(ctx, w, t.Name, t, c); errors.Is(err, value.ErrVanished) {
		t.status = changed
	} else if err != nil {
		return err
	}
	if c.deliver != nil && t.status == active {
		// A value that changed while it was read is torn, and must never be seen. Finding out
		// ends the watch, so another takes over first.
		soon, cancel := context.WithTimeout(ctx, secondConnection)
		defer cancel()
		next, err := r.watch(soon, t.site, t)
		if err != nil && soon.Err() != nil {
			return errNoWatch
		} else if err != nil {
			return err
		}
		err = w.commit(ctx)
		w.close(ctx)
		if w = next; errors.Is(err, errSpoiled) {
			t.status = changed
		} else if err != nil {
			return err
		} else if err := c.deliver(ctx, only); err != nil {
			return err
		}
	}
	if t.status == active && c.write != nil {
		if err := r.commitLarge(ctx, w, t, c, g); err != nil {
			return err
		}
	}
	succeed(only)
	return nil
}

func (r *run) commitLarge(ctx context.Context, w *watch, t *task, c *change, g guard) error {
	can, err := r.powersAt(ctx, w.Site(), t.Name)
	if err == nil {
		// WATCH does not see reads, which end a key's idleness.
		err = recheck(ctx, w.Site(), []*task{t}, g)
	}
	if err != nil || t.status != active {
		return err
	}
	last := c.write(t)
	if last.verb == remove && !can.unlink {
		last = write{verb: hide, other: r.working(t.site, t.Name, draining)}
	}
	if err := w.commitWrite(ctx, t, last, can); err != nil || t.status != active || last.verb != hide {
		return err
	}
	return r.sweep(ctx, w.Site(), last.other)
}
