package actions

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// replacedSuffix keeps a value that a move replaced apart from the moved one, when both go to one server.
const replacedSuffix = ":rdtop-replaced"

// UndoRequest says where an undo puts the values.
type UndoRequest struct {
	// Elsewhere takes the source of the undo's [Servers] to be another server than the job's own.
	Elsewhere bool
	// Prefix goes before each name.
	Prefix keyspace.Name
	Rate   int
}

// PlanUndo lists what a job changed, or may have. The undo is a job of its own. It needs the
// destination of a move only to put back values that were replaced there.
func (s *Store) PlanUndo(ctx context.Context, id ID, servers Servers, request UndoRequest) (*Plan, error) {
	if unfinished := s.unfinishedUndo(id); unfinished != "" && !request.Elsewhere && request.Prefix == "" {
		return s.PlanResume(ctx, unfinished, servers, request.Rate)
	}
	parent, lock, err := s.claim(ctx, id)
	if err != nil {
		return nil, err
	}
	if request.Elsewhere || parent.Destination == nil || parent.State == Done && !parent.Replace {
		servers.Destination = nil
	}
	p, err := s.newPlan(Undo, servers, request.Rate)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	p.parent, p.locks = parent, append(p.locks, lock)
	m := p.manifest
	m.Undoes, m.What, m.Prefix, m.Elsewhere = id, parent.What, request.Prefix, request.Elsewhere
	return p.finish(p.planUndo(ctx))
}

// unfinishedUndo returns the undo of a job that stopped on its way, if there is one. Another
// would take the keys that it restored for someone else's.
func (s *Store) unfinishedUndo(id ID) ID {
	job, err := s.load(id)
	if err != nil || job.UndoneBy == "" {
		return ""
	}
	undo, err := s.current(job.UndoneBy)
	if err != nil || undo.State != Stopped || !undo.inPlace() || undo.Fix != nil {
		return ""
	}
	return undo.ID
}

func (p *Plan) planUndo(ctx context.Context) error {
	m, parent := p.manifest, p.parent
	if !parent.Undoable() {
		return fmt.Errorf("job %s cannot be undone: it saved nothing", parent.ID)
	}
	if m.Elsewhere && parent.Fix != nil {
		return errors.New("a remedy can be undone only on its own server")
	}
	if err := checkSource(ctx, p.servers.Source, keyspace.Conditions{}); err != nil {
		return err
	}
	p.sayServer("Server", p.servers.Source, nil)
	if !m.Elsewhere {
		if err := p.recognise(ctx, parent); err != nil {
			return err
		}
	}
	if m.Source = bind(ctx, p.servers.Source); p.servers.Destination != nil {
		m.Destination = new(bind(ctx, p.servers.Destination))
	}
	if parent.Fix != nil {
		return p.planUndoOfRemedy()
	}
	replaced, err := p.gatherSaved()
	if err != nil {
		return err
	}
	p.describeRestoring(replaced)
	return nil
}

// recognise refuses servers other than those of a past job, and warns of any that restarted.
func (p *Plan) recognise(ctx context.Context, past *manifest) error {
	bindings := []*binding{&past.Source, past.Destination}
	for i, topology := range p.servers.all() {
		warning, err := bindings[i].recognise(ctx, topology)
		if err != nil {
			return err
		}
		if warning != "" {
			p.warn("%s", warning)
		}
	}
	p.runIDs = p.servers.runIDs()
	return nil
}

// gatherSaved writes the plan of an undo, and counts the values that a move had replaced.
func (p *Plan) gatherSaved() (replaced int64, err error) {
	folder := p.store.folderOf(p.parent.ID)
	log, err := journal.Read(folder.path(journalFile), p.parent.Planned)
	if errors.Is(err, os.ErrNotExist) {
		return 0, fmt.Errorf("the undo log of job %s is missing", p.parent.ID)
	} else if err != nil {
		return 0, err
	}
	defer log.Close()
	savedSource := !p.parent.NoUndo && !p.parent.Copy

	err = p.freeze(func(add func(journal.Entry) error) error {
		// Keys without a saved frame take their names from the job's plan.
		nameless := map[journal.Index]journal.Origin{}
		// The source's values come first, so that they are back before their copies make way.
		for _, side := range []journal.Side{journal.Source, journal.Destination} {
			if side == journal.Destination && !p.parent.Replace {
				break
			}
			err := log.Undoable(func(former journal.Former) error {
				origin, saved := former.Origin, former.Heading
				switch {
				case former.Later > 0 && p.manifest.inPlace():
					// The destination's own clients overwrote it before the move did.
					return nil
				case origin.Side != side, side == journal.Source && !savedSource && origin.Held == "":
					return nil
				case origin.Saved == journal.Place{}:
					nameless[saved.Index] = origin
					return nil
				case side == journal.Destination:
					replaced++
				}
				if former.Later > 0 {
					saved.Name += keyspace.Name(fmt.Sprint(":rdtop-earlier-", former.Later))
				}
				return p.addSaved(add, saved.Key, saved.Bytes, origin)
			})
			if err != nil {
				return err
			}
		}
		if len(nameless) == 0 {
			return nil
		}
		for entry, err := range journal.Entries(folder.path(planFile)) {
			if origin, wanted := nameless[entry.Index]; wanted && err == nil {
				err = p.addSaved(add, entry.Key, entry.Bytes, origin)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return replaced, err
}

func (p *Plan) addSaved(add func(journal.Entry) error, key keyspace.Key, bytes int64, origin journal.Origin) error {
	m := p.manifest
	if key.Name = m.Prefix + key.Name; m.Elsewhere {
		if key.DB = dbOn(p.servers.Source, key.DB); origin.Side == journal.Destination {
			key.Name += replacedSuffix
		}
	}
	if isProtected(key.Name, p.servers.Source.Target.Protected) && !m.inPlace() {
		return fmt.Errorf("%s is under a protected prefix", key.Name.Brief())
	}
	p.keepExample(&keyspace.Record{Name: key.Name, DB: key.DB, Bytes: bytes})
	return add(journal.Entry{Key: key, Bytes: bytes, Origin: origin})
}

func (p *Plan) describeRestoring(replaced int64) {
	m, parent := p.manifest, p.parent
	p.say(KeysLabel, "%s", parent.What)
	switch {
	case m.Prefix != "":
		p.say("Expect", "each saved value comes back with %s before its name", m.Prefix)
	case parent.Action == Expire && !m.Elsewhere:
		p.say("Expect", "the old TTLs come back, and so do keys that have gone since")
	default:
		p.say("Expect", "the saved values come back; a name that has been written since is left alone")
	}
	switch {
	case replaced > 0 && m.Elsewhere:
		p.say("", "%s that the move replaced come too, with %s after the name", countOf(replaced, "value"), replacedSuffix)
	case replaced > 0:
		p.say("", "%s that the move replaced go back to %s", countOf(replaced, "value"), parent.Destination.Target)
	case parent.Action == Move:
		p.say("", "the copies at %s stay there", parent.Destination.Target)
	}
	if room := roomOn(p.servers.Source); room < p.Bytes && (parent.Action != Expire || !m.inPlace()) {
		p.warn("the server has room for %s, and the undo stops there rather than cause evictions; --to uses another", units.Bytes(room))
	}
	p.sayPace()
}
