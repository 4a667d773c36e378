package scan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
)

const (
	retryEvery = 200 * time.Millisecond
	// silentFor is how long a node may leave us waiting before it counts as stalled.
	silentFor = 2500 * time.Millisecond
)

var errLoading = errors.New(server.Loading.Explain())

func stateOf(err error) server.State {
	if errors.Is(err, errLoading) {
		return server.Loading
	}
	return server.StateOf(err)
}

// persist repeats a step, which only reads, for as long as the node's trouble may pass.
func (s *shard) persist(ctx context.Context, step func(*server.Node) error) error {
	since := time.Now()
	s.stepped.Store(new(since))
	s.steps.Add(1)
	defer s.steps.Add(-1)
	for hangUps := 0; ; {
		err := step(s.reader())
		if stateOf(err) == server.HungUp {
			if hangUps++; hangUps == server.MaxHangUps {
				return fmt.Errorf("%w each time it was scanned: if it is a proxy, use a backend node or a dump", err)
			}
		}
		if err == nil {
			s.trouble.Store(nil)
			return nil
		}
		for ; err != nil; err = s.reach(ctx) {
			state := stateOf(err)
			if state == server.Loading {
				since = time.Now()
			}
			if state == server.Healthy || state == server.LoginRefused || s.failed.Load() || time.Since(since) > s.Patience {
				return err
			}
			s.trouble.Store(new(s.reader().Addr + ": " + state.Explain()))
			if err := server.Sleep(ctx, retryEvery); err != nil {
				return err
			}
		}
	}
}

// reach finds the node that has the shard's keys now, and checks that it is ready.
func (s *shard) reach(ctx context.Context) error {
	primary := s.topology.Successor(s.nodes.Load().primary)
	if reader, err := s.topology.Reader(ctx, primary); err == nil {
		s.nodes.Store(&nodes{primary, reader})
	}
	reading, err := s.reader().Read(ctx, 0)
	if err == nil && reading.Info.State() == server.Loading {
		return errLoading
	}
	return err
}

// waiting says why the shard is slow, if it is.
func (s *shard) waiting() string {
	node := s.reader()
	switch trouble := s.trouble.Load(); {
	case s.steps.Load() == 0:
		return ""
	case trouble != nil:
		return *trouble
	case min(time.Since(node.Last().Answered), time.Since(*s.stepped.Load())) > silentFor:
		return node.Addr + ": " + server.Stalled.Explain()
	case node.Yielding():
		return "giving way to other clients"
	}
	return ""
}
