package session

import (
	"cmp"
	"context"
	"errors"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Proposal is a plan that waits for an answer. It is discarded when the context that it was
// made with ends, unless it was confirmed first.
type Proposal struct {
	*actions.Plan
	confirmed chan struct{}
	started   chan error
	withdrawn <-chan struct{}
}

// Confirm starts the job.
func (p *Proposal) Confirm() error {
	select {
	case p.confirmed <- struct{}{}:
		return <-p.started
	case <-p.withdrawn:
		return context.Canceled
	}
}

// Plan plans a delete, an expire or, to the destination as the user typed it, a move.
func (s *Session) Plan(ctx context.Context, request actions.Request, destination string, watch func(keyspace.Progress)) (*Proposal, error) {
	var to *server.Target
	if request.Action == actions.Move {
		target, err := s.options.Destination(destination)
		if err != nil {
			return nil, err
		}
		to = &target
	}
	return s.propose(ctx, to, func(servers actions.Servers) (*actions.Plan, error) {
		request.To, request.DB = servers.Destination, s.options.Target.DB
		return s.options.Store.Plan(ctx, servers.Source, request, watch)
	})
}

// PlanRemedy plans a fix that the doctor offers.
func (s *Session) PlanRemedy(ctx context.Context, fix doctor.Fix) (*Proposal, error) {
	return s.propose(ctx, nil, func(servers actions.Servers) (*actions.Plan, error) {
		return s.options.Store.PlanRemedy(ctx, servers.Source, fix)
	})
}

// PlanResume plans the rest of a stopped job.
func (s *Session) PlanResume(ctx context.Context, id actions.ID, rate int) (*Proposal, error) {
	return s.proposeFor(ctx, id, func(servers actions.Servers) (*actions.Plan, error) {
		return s.options.Store.PlanResume(ctx, id, servers, rate)
	})
}

// PlanUndo plans to reverse a job, on its own server or else on the destination as the user typed it.
func (s *Session) PlanUndo(ctx context.Context, id actions.ID, request actions.UndoRequest, destination string) (*Proposal, error) {
	if destination == "" {
		return s.proposeFor(ctx, id, func(servers actions.Servers) (*actions.Plan, error) {
			return s.options.Store.PlanUndo(ctx, id, servers, request)
		})
	}
	to, err := s.options.Destination(destination)
	if err != nil {
		return nil, err
	}
	request.Elsewhere = true
	return s.propose(ctx, &to, func(servers actions.Servers) (*actions.Plan, error) {
		return s.options.Store.PlanUndo(ctx, id, actions.Servers{Source: servers.Destination}, request)
	})
}

type login struct{ user, addr string }

func loginOf(target *server.Target) login { return login{target.User, target.Addr} }

type planner func(actions.Servers) (*actions.Plan, error)

// proposeFor reaches a past job's destination, by the login that was typed for it if there was one.
func (s *Session) proposeFor(ctx context.Context, id actions.ID, plan planner) (*Proposal, error) {
	found, err := s.options.Store.Find(id)
	if err != nil {
		return nil, err
	}
	if found.Destination == nil {
		return s.propose(ctx, nil, plan)
	}
	to, err := s.options.StoredDestination(*found.Destination)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	to.Password = cmp.Or(s.passwords[loginOf(&to)], to.Password)
	s.mu.Unlock()
	return s.propose(ctx, &to, plan)
}

func (s *Session) propose(ctx context.Context, to *server.Target, plan planner) (_ *Proposal, err error) {
	s.mu.Lock()
	servers := actions.Servers{Source: s.topology}
	s.mu.Unlock()
	if servers.Source == nil {
		return nil, errors.New("there is no connection yet")
	}
	hangUp := func() {}
	if to != nil {
		if servers.Destination, err = server.Connect(ctx, *to); err != nil {
			return nil, err
		}
		hangUp = servers.Destination.Close
		s.mu.Lock()
		s.passwords[loginOf(to)] = to.Password
		s.mu.Unlock()
	}
	p := &Proposal{confirmed: make(chan struct{}), started: make(chan error, 1), withdrawn: ctx.Done()}
	s.planning.Add(1)
	defer s.planning.Add(-1)
	if p.Plan, err = plan(servers); err != nil {
		hangUp()
		return nil, err
	}
	s.workers.Go(func() {
		defer hangUp()
		defer p.Discard()
		select {
		case <-p.confirmed:
			s.run(p)
		case <-p.withdrawn:
		}
	})
	return p, nil
}
