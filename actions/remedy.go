package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

var remedyVerbs = map[doctor.FixKind]string{doctor.Purge: "purge", doctor.Defrag: "defrag", doctor.KillClient: "kill"}

// PlanRemedy plans one of the doctor's fixes, as a job of one step.
func (s *Store) PlanRemedy(ctx context.Context, topology *server.Topology, fix doctor.Fix) (*Plan, error) {
	if topology.Target.ReadOnly {
		return nil, fmt.Errorf("%s: %w", topology.Target, server.ErrReadOnly)
	}
	node, err := nodeAt(topology, fix.Node)
	if err != nil {
		return nil, err
	}
	p, err := s.newPlan(Remedy, Servers{Source: topology}, 0)
	if err != nil {
		return nil, err
	}
	m := p.manifest
	m.Fix, m.Source = &fix, bind(ctx, topology)
	p.say("Server", "%s", node.Addr)
	switch fix.Kind {
	case doctor.Purge:
		m.What = "freed memory on " + node.Addr
		p.say("Expect", "MEMORY PURGE returns unused pages to the host; the server pauses while it does")
	case doctor.KillClient:
		m.What = "client " + fix.Client.String()
		p.warn("its connection is closed, and replies that it has not read are lost; this cannot be undone")
	case doctor.Defrag:
		m.What, m.Reversible = "memory on "+node.Addr, true
		for _, wanted := range fix.Settings {
			old, known := lookUpSetting(ctx, node, wanted.Name)
			if !known {
				return p.finish(fmt.Errorf("%s does not tell its %s, so a change could not be undone", node.Addr, wanted.Name))
			}
			m.Before = append(m.Before, doctor.Setting{Name: wanted.Name, Value: old})
			p.say("Set", "%s: %s -> %s", wanted.Name, keyspace.Spell(old), wanted.Value)
		}
		p.say("Undo", "the old settings are saved first")
	}
	return p.finish(p.freezeStep())
}

// freezeStep gives a remedy its one entry, so that it is counted and reported like any job.
func (p *Plan) freezeStep() error {
	return p.freeze(func(add func(journal.Entry) error) error {
		return add(journal.Entry{Key: keyspace.Key{Name: keyspace.ParseName(p.manifest.What)}})
	})
}

func (p *Plan) planUndoOfRemedy() error {
	fix := *p.parent.Fix
	fix.Settings = slices.Clone(p.parent.Before)
	slices.Reverse(fix.Settings)
	for _, old := range fix.Settings {
		p.say("Set", "%s back to %s", old.Name, keyspace.Spell(old.Value))
	}
	p.manifest.Fix = &fix
	return p.freezeStep()
}

func nodeAt(topology *server.Topology, addr string) (*server.Node, error) {
	for _, node := range topology.Nodes() {
		if node.Addr == addr || !topology.Clustered() {
			return node, nil
		}
	}
	return nil, fmt.Errorf("%s is no longer a primary of %s", addr, topology.Target)
}

func (r *run) remedy(ctx context.Context) error {
	fix := r.job.Fix
	node, err := nodeAt(r.servers.Source, fix.Node)
	if err != nil {
		return err
	}
	verdict := journal.Verdict{Outcome: journal.Done}
	switch site := node.DB(0); fix.Kind {
	case doctor.Purge:
		err = do(ctx, site, redis.NewStatusCmd(ctx, "memory", "purge"))
	case doctor.KillClient:
		// A restart starts the ids again, so the address must match too.
		kill := redis.NewIntCmd(ctx, "client", "kill", "id", fix.Client.ID, "addr", string(keyspace.ParseName(fix.Client.Addr)))
		if err = do(ctx, site, kill); kill.Val() == 0 {
			verdict = journal.Verdict{Outcome: journal.Gone, Reason: "it had already disconnected"}
		}
	case doctor.Defrag:
		for _, wanted := range fix.Settings {
			if err = do(ctx, site, redis.NewStatusCmd(ctx, "config", "set", wanted.Name, wanted.Value)); err != nil {
				break
			}
		}
	}
	if errors.As(err, new(*server.LinkError)) {
		return err
	} else if err != nil {
		verdict = journal.Verdict{Outcome: journal.Failed, Reason: shownError(err)}
	}
	r.log.Decide(verdict, 0, []journal.Index{0})
	return nil
}
