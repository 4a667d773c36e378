package actions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

// shift returns what to add to an instant on the clock that a value came from, to have it on
// the clock of the node that it goes to. It errs on the late side, so no TTL comes out shorter.
func (r *run) shift(t *task) int64 {
	var here int64
	switch {
	case r.job.Action == Move:
		here, _ = t.site.Node.Last().Clock()
	case !r.job.Elsewhere:
		return 0
	case t.Origin.Side == journal.Destination:
		here = time.Now().UnixMilli() + r.parent.Destination.Skew
	default:
		here = time.Now().UnixMilli() + r.parent.Source.Skew
	}
	_, there := t.to.Node.Last().Clock()
	return there - here
}

// expiryThere returns the value's expiry on the clock of the node that it goes to, and
// whether that has passed.
func (r *run) expiryThere(t *task) (expiry int64, passed bool) {
	if !t.record.HasTTL() {
		return 0, false
	}
	// The sum overflows only for the last expiry that Redis can hold.
	if expiry = t.record.ExpiresAt + r.shift(t); expiry < 0 {
		expiry = t.record.ExpiresAt
	}
	_, now := t.to.Node.Last().Clock()
	return expiry, expiry <= now
}

// payloadKind names the format version in a DUMP payload's footer, which decides who accepts it.
func payloadKind(payload string) string {
	const footer = 10
	return "restore " + payload[max(0, len(payload)-footer):max(0, len(payload)-footer+2)]
}

// send writes small values to a site, never over an existing key. Each is then either arrived
// or staged, or is marked large because only reading it in chunks can carry it.
func (r *run) send(ctx context.Context, site server.Site, tasks []*task) error {
	var whole, piecemeal []*task
	for _, t := range tasks {
		switch _, passed := r.expiryThere(t); {
		case passed:
			// RESTORE would answer OK and create nothing.
			t.decide(journal.Gone, reasonRanOut)
		case t.saved.Form == journal.Dumped && (r.refuses(site.Node, payloadKind(t.saved.Data)) || r.fieldTTLsWouldShift(t)):
			piecemeal = append(piecemeal, t)
		default:
			whole = append(whole, t)
		}
	}
	for batch := range batches(whole, costOfValue, batchLimit(site.Node)) {
		err := askBundles(ctx, site, r.bundleToCreate(site, batch), func(keys []*task) redis.Cmder {
			return r.createCommand(ctx, keys)
		}, func(keys []*task, reply redis.Cmder) {
			for _, t := range keys {
				switch err := reply.Err(); {
				case err == nil:
					t.arrived = !t.staged
				case errors.Is(err, redis.Nil), replyHas(err, "BUSYKEY"):
					r.collide(t)
				case t.saved.Form == journal.Dumped && (replyHas(err, "payload version") || server.IsDenied(err) && !server.IsKeyDenied(err)):
					r.noteRefusal(site.Node, payloadKind(t.saved.Data))
					fallthrough
				case replyHas(err, "Bad data format"):
					piecemeal = append(piecemeal, t)
				default:
					t.refused(err)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return r.rebuildSmall(ctx, site, piecemeal)
}

// fieldTTLsWouldShift reports whether RESTORE would carry field TTLs to a clock that differs.
func (r *run) fieldTTLsWouldShift(t *task) bool {
	if t.saved.Type != keyspace.Hash || !value.HasFieldTTLs([]byte(t.saved.Data)) {
		return false
	}
	return r.job.Action == Move || r.shift(t) != 0
}

// bundleToCreate puts together the values that MSETNX can create: strings with no TTL. An undo
// to another server bundles none, since it can merge databases and so meet one name twice.
func (r *run) bundleToCreate(site server.Site, tasks []*task) [][]*task {
	joins := func(t *task) bool {
		return t.saved.Form == journal.Plain && !t.record.HasTTL() && !t.occupied && !r.job.Elsewhere
	}
	return append(bundle(site, pick(tasks, joins)), singly(pick(tasks, func(t *task) bool { return !joins(t) }))...)
}

// createCommand writes a bundle's values. One whose name is known to be taken is staged.
func (r *run) createCommand(ctx context.Context, keys []*task) redis.Cmder {
	for _, t := range keys {
		t.touched, t.staged = true, t.occupied
	}
	if len(keys) > 1 {
		args := append(make([]any, 0, 1+2*len(keys)), "msetnx")
		for _, t := range keys {
			args = append(args, string(t.Name), t.saved.Data)
		}
		return redis.NewIntCmd(ctx, args...)
	}
	t := keys[0]
	name := t.Name
	if t.staged {
		name = r.working(t.to, name, building)
	}
	expiry, _ := r.expiryThere(t)
	args := []any{"set", string(name), t.saved.Data}
	if t.saved.Form == journal.Dumped {
		args = []any{"restore", string(name), expiry, t.saved.Data, "absttl"}
	} else if expiry != 0 {
		args = append(args, "pxat", expiry)
	}
	if t.saved.Form == journal.Plain && !t.staged {
		args = append(args, "nx")
	} else if t.saved.Form == journal.Dumped && t.staged {
		args = append(args, "replace")
	}
	return redis.NewStatusCmd(ctx, args...)
}

// collide handles a name that was taken after it was found free.
func (r *run) collide(t *task) {
	if r.job.Action == Move && !r.job.Replace {
		t.skip(reasonCollision)
	} else {
		t.status = changed
	}
}

// publish gives staged values their own names, where those are free.
func (r *run) publish(ctx context.Context, site server.Site, tasks []*task) error {
	cmds := make([]redis.Cmder, len(tasks))
	for i, t := range tasks {
		cmds[i] = redis.NewIntCmd(ctx, string(hide), string(r.working(site, t.Name, building)), string(t.Name))
	}
	if err := site.Work(ctx, cmds...); err != nil {
		return err
	}
	for i, t := range tasks {
		_, passed := r.expiryThere(t)
		switch rename := cmds[i].(*redis.IntCmd); {
		case isNoSuchKey(rename.Err()) && passed:
			t.decide(journal.Gone, reasonRanOut)
		case isNoSuchKey(rename.Err()):
			t.decide(journal.Failed, fmt.Sprintf("%s evicted it as it arrived", site.Node.Addr))
		case rename.Err() != nil:
			t.refused(rename.Err())
		case rename.Val() == 0:
			r.collide(t)
		default:
			t.staged, t.arrived = false, true
		}
	}
	return nil
}
