package actions

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

var errNoGuard = errors.New("the server allows neither scripts nor transactions, so a key cannot be checked and written in one step")

// powers are the optional commands that a job may use on a node.
type powers struct{ lua, unlink, dump bool }

// refusal is something that a node turned down when a job first needed it.
type refusal struct {
	node *server.Node
	what string
}

func (r *run) refuses(node *server.Node, what string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refusals[refusal{node, what}]
}

func (r *run) noteRefusal(node *server.Node, what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals[refusal{node, what}] = true
}

// probeLike returns a key that does not exist, with the slot and the permissions of one that does.
func probeLike(site server.Site, like keyspace.Name) *task {
	return &task{Entry: journal.Entry{Key: keyspace.Key{Name: workingName(site.Node, like, "probe")}}}
}

// powersAt tries the commands once for each node.
func (r *run) powersAt(ctx context.Context, site server.Site, like keyspace.Name) (powers, error) {
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	if known, ok := r.store.powers[site.Node]; ok {
		return known, nil
	}
	probe := probeLike(site, like)
	script := newGuardScript(ctx, site, []*task{probe}, guard{}, func(*task) write { return write{verb: persist} }, powers{})
	unlink, dump := redis.NewIntCmd(ctx, "unlink", string(probe.Name)), redis.NewStringCmd(ctx, "dump", string(probe.Name))
	if err := site.Exec(ctx, script, unlink, dump); err != nil {
		return powers{}, err
	}
	for _, cmd := range []redis.Cmder{script, unlink, dump} {
		if isSickness(cmd.Err()) {
			return powers{}, fmt.Errorf("%s: %w", site.Node.Addr, cmd.Err())
		}
	}
	allowed := func(err error) bool { return !server.IsDenied(err) || server.IsKeyDenied(err) }
	can := powers{lua: script.Err() == nil, unlink: allowed(unlink.Err()), dump: allowed(dump.Err())}
	r.store.powers[site.Node] = can
	return can, nil
}

// preflight refuses, before anything is recorded, a job that the server would not let run safely.
func (r *run) preflight(ctx context.Context) error {
	for _, topology := range r.servers.all() {
		if err := refresh(ctx, topology); err != nil {
			return err
		}
		if err := checkWritable(topology); err != nil {
			return err
		}
	}
	if r.job.Fix != nil || r.job.Action == Undo || r.job.Copy {
		return nil
	}
	for entry, err := range journal.Entries(r.folder.path(planFile)) {
		if err != nil {
			return err
		}
		// Trouble with the first key's node is for the job to wait out or report.
		if site, err := r.servers.Source.Site(entry.Key); err == nil {
			if err := r.checkPowers(ctx, site, entry.Name); !r.mayPass(err) {
				return err
			}
		}
		break
	}
	return nil
}

func (r *run) checkPowers(ctx context.Context, site server.Site, like keyspace.Name) error {
	can, err := r.powersAt(ctx, site, like)
	if err != nil {
		return err
	}
	probe := probeLike(site, like)
	var needed redis.Cmder
	switch {
	case r.job.Action == Expire:
		needed = redis.NewIntCmd(ctx, "pexpireat", string(probe.Name), 1)
	case !can.unlink:
		needed = redis.NewIntCmd(ctx, "del", string(probe.Name))
	}
	if needed != nil {
		if err := site.Exec(ctx, needed); err != nil {
			return err
		}
		if server.IsDenied(needed.Err()) {
			return fmt.Errorf("%s does not let this user %s keys: %w", site.Node.Addr, r.job.Action, needed.Err())
		}
	}
	if can.lua || r.changeFor(r.job.Action).isBlind(can) {
		return nil
	}
	w, err := r.watch(ctx, site, probe)
	if errors.Is(err, errNoWatch) {
		return fmt.Errorf("%s: %w", site.Node.Addr, errNoGuard)
	} else if err == nil {
		w.close(ctx)
	}
	return err
}
