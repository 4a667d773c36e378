package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/actions/rebuild"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

// staging is a value being built with ordinary commands under a working name, so that a
// half-written key is never seen under its own.
type staging struct {
	*rebuild.Builder
	name   keyspace.Name
	expire redis.Cmder
}

func (r *run) newStaging(t *task) *staging {
	options := rebuild.OptionsFor(t.to.Node)
	options.Shift = r.shift(t)
	name := r.working(t.to, t.Name, building)
	t.touched, t.staged = true, true
	return &staging{Builder: rebuild.New(name, options), name: name}
}

// lastCommands check the staged key, and only then give it its TTL, which makes it evictable.
func (r *run) lastCommands(ctx context.Context, t *task, s *staging) []redis.Cmder {
	cmds := s.Check(ctx)
	if expiry, _ := r.expiryThere(t); expiry != 0 {
		s.expire = redis.NewIntCmd(ctx, string(expireAt), string(s.name), expiry)
		cmds = append(cmds, s.expire)
	}
	return cmds
}

// judge leaves the task active if its value is whole.
func (s *staging) judge(t *task) {
	err := s.Err()
	if err == nil && s.expire != nil {
		err = s.expire.Err()
	}
	switch {
	case errors.Is(err, rebuild.ErrExpired):
		t.decide(journal.Gone, reasonRanOut)
	case server.IsReply(err):
		t.refused(err)
	case err != nil:
		t.decide(journal.Failed, shownError(err))
	case s.DroppedFieldTTLs() > 0:
		t.remark = "its fields lost their TTLs, which the server that took it does not have"
	}
}

// rebuildSmall stages small values that RESTORE cannot carry, many to a pipeline.
func (r *run) rebuildSmall(ctx context.Context, site server.Site, tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	can, err := r.powersAt(ctx, site, tasks[0].Name)
	if err != nil {
		return err
	}
	for batch := range batches(tasks, costOfValue, batchLimit(site.Node)) {
		var cmds []redis.Cmder
		stagings := map[*task]*staging{}
		for _, t := range batch {
			_, pieces, err := value.Decode([]byte(t.saved.Data))
			if err != nil {
				r.cannotDecode(t)
				continue
			}
			s := r.newStaging(t)
			stagings[t], cmds = s, append(cmds, write{verb: remove}.command(ctx, s.name, can))
			for _, chunk := range pieces {
				cmds = append(cmds, s.Commands(ctx, chunk)...)
			}
			cmds = append(cmds, r.lastCommands(ctx, t, s)...)
		}
		if err := site.Work(ctx, cmds...); err != nil {
			return err
		}
		for t, s := range stagings {
			s.judge(t)
		}
	}
	return nil
}

func (r *run) cannotDecode(t *task) {
	_, core := value.LengthCommand(t.saved.Type)
	switch t.staged = false; {
	case r.job.Action != Move:
		t.decide(journal.Failed, fmt.Sprintf("this %s can only go back to a server of the version that it came from", keyspace.Spell(string(t.saved.Type))))
	case core:
		t.large = true
	default:
		t.skip("the destination cannot take a value of type " + keyspace.Spell(string(t.saved.Type)))
	}
}

// stageLarge stages a value one chunk at a time, for as long as the node has room.
func (r *run) stageLarge(ctx context.Context, t *task, pieces chunks) error {
	r.intend(t.to, []*task{t})
	if _, err := r.log.Flush(); err != nil {
		return err
	}
	s := r.newStaging(t)
	if err := r.sweep(ctx, t.to, s.name); err != nil {
		return err
	}
	// Each chunk is written while the next is read.
	var writing errgroup.Group
	defer func() { _ = writing.Wait() }()
	for chunk, err := range pieces {
		if err := cmp.Or(writing.Wait(), err); err != nil {
			return err
		}
		if s.Failure() != nil {
			s.judge(t)
			return nil
		}
		if room, err := roomNow(ctx, t.to.Node); err != nil {
			return err
		} else if room < 2*chunk.Size() {
			r.noRoom(t)
			return nil
		}
		cmds := s.Commands(ctx, chunk)
		writing.Go(func() error { return t.to.Work(ctx, cmds...) })
	}
	if err := writing.Wait(); err != nil {
		return err
	}
	if err := t.to.Work(ctx, r.lastCommands(ctx, t, s)...); err != nil {
		return err
	}
	s.judge(t)
	return nil
}
