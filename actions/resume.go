package actions

import (
	"context"
	"errors"
	"fmt"

	"github.com/gofrs/flock"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// PlanResume plans the rest of a job that stopped, and another try at its failed keys. For a
// job that is finished, the plan has no keys.
func (s *Store) PlanResume(ctx context.Context, id ID, servers Servers, rate int) (*Plan, error) {
	m, lock, err := s.claim(ctx, id)
	if err != nil {
		return nil, err
	}
	if m.Destination == nil {
		servers.Destination = nil
	}
	p := &Plan{store: s, manifest: m, servers: servers, rate: rate, folder: s.folderOf(id), resumed: true, locks: []*flock.Flock{lock}}
	return p.finish(p.planResume(ctx))
}

func (p *Plan) planResume(ctx context.Context) error {
	m := p.manifest
	switch {
	case m.Fix != nil:
		return errors.New("a remedy cannot be resumed: apply it again")
	case m.UndoneBy != "":
		return fmt.Errorf("job %s cannot be resumed, since job %s undid it: plan it again", m.ID, m.UndoneBy)
	case m.Action == Move && p.servers.Destination == nil:
		return fmt.Errorf("resuming a move needs its destination, %s", m.Destination.Target)
	case m.Action == Undo:
		parent, lock, err := p.store.claim(ctx, m.Undoes)
		if err != nil {
			return err
		}
		p.parent, p.locks = parent, append(p.locks, lock)
	}
	p.sayServer("Server", p.servers.Source, nil)
	if err := p.recognise(ctx, m); err != nil {
		return err
	}
	if err := checkSource(ctx, p.servers.Source, m.Conditions); err != nil {
		return err
	}
	nameBytes, err := p.countRest()
	if err != nil {
		return err
	}
	p.say(KeysLabel, "%s; %s of %s are done", m.What, units.Count(m.Done), units.Count(m.Planned))
	if m.Cause != "" {
		p.say("Stopped", "%s", m.Cause)
	}
	if m.Action == Move {
		p.sayServer("To", p.servers.Destination, nil)
	}
	if p.sayPace(); m.Action == Undo || p.Keys == 0 {
		return nil
	}
	return p.describeUndo(ctx, nameBytes)
}

// countRest sums up the keys that are still to do, and returns the length of their names.
func (p *Plan) countRest() (nameBytes int64, err error) {
	m := p.manifest
	log, err := journal.Read(p.folder.path(journalFile), m.Planned)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	m.tally(log)
	protected := p.servers.protected()
	for entry, err := range p.Entries() {
		if err != nil {
			return 0, err
		}
		if outcome := log.Verdict(entry.Index).Outcome; outcome != journal.Remaining && outcome != journal.Failed {
			continue
		}
		if m.Action != Undo && isProtected(entry.Name, protected) {
			return 0, fmt.Errorf("%s is now under a protected prefix: plan the job again", entry.Name.Brief())
		}
		p.Keys, p.Bytes, nameBytes = p.Keys+1, p.Bytes+entry.Bytes, nameBytes+int64(len(entry.Name))
		p.keepExample(&keyspace.Record{Name: entry.Name, DB: entry.DB, Bytes: entry.Bytes})
	}
	return nameBytes, nil
}
