package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
)

// DefaultSpread is the share by which an expire job spreads its TTLs upward.
const DefaultSpread = 0.1

// maxTTL keeps a spread expiry far from overflow.
const maxTTL = 100 * 365 * 24 * time.Hour

// Request asks for a delete, an expire or a move.
type Request struct {
	Action   Action
	Selector *keyspace.Selector
	// DB limits the job to one database. Without it, the selector reaches all of them.
	DB     keyspace.Maybe[int]
	NoUndo bool
	// Rate caps the keys a second; 0 lifts the cap.
	Rate int

	// An expire job gives TTLs from TTL up to TTL times 1+Spread.
	TTL    time.Duration
	Spread float64

	// A move takes the keys to To. With Copy the source keeps them, and with Replace they
	// overwrite their namesakes there.
	To            *server.Topology
	Copy, Replace bool
}

// Check refuses a request that is wrong whatever the server holds.
func (r *Request) Check() error {
	selector := r.Selector
	switch {
	case !selector.HasNames() && !selector.NoTTL && selector.Idle == 0 && selector.MinSize == 0:
		return errors.New("a job needs names to select, or one of --no-ttl, --idle and --min-size")
	case slices.Contains(selector.Prefixes, "") || slices.Contains(selector.Patterns, ""):
		return errors.New("an empty prefix or pattern is refused: it is usually an unset variable")
	case r.Rate < 0:
		return errors.New("the rate cannot be negative; 0 lifts the cap")
	case r.Action != Expire:
		return nil
	case r.TTL < time.Millisecond:
		return errors.New("the TTL must be above zero: anything less deletes the keys")
	case r.TTL > maxTTL:
		return errors.New("the TTL is over 100 years: a bare number counts seconds, not milliseconds")
	case !(r.Spread >= 0 && r.Spread <= 1):
		return errors.New("the spread must be between 0% and 100%")
	}
	return nil
}

// Plan scans for the keys that a request selects, and freezes them. It tells watch, which may
// be nil, how the scan goes.
func (s *Store) Plan(ctx context.Context, topology *server.Topology, request Request, watch func(keyspace.Progress)) (*Plan, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	if err := checkSource(ctx, topology, request.Selector.Conditions); err != nil {
		return nil, err
	}
	if request.Action == Move {
		if err := checkDestination(ctx, topology, &request); err != nil {
			return nil, err
		}
	}
	p, err := s.newPlan(request.Action, Servers{Source: topology, Destination: request.To}, request.Rate)
	if err != nil {
		return nil, err
	}
	m := p.manifest
	m.What, m.Cleans, m.Source = request.Selector.String(), cleaningOf(&request), bind(ctx, topology)
	m.Copy, m.Reversible = request.Copy, !request.NoUndo && (!request.Copy || request.Replace)
	m.options = options{
		Conditions: request.Selector.Conditions, NoUndo: request.NoUndo,
		TTL: request.TTL, Spread: request.Spread, Replace: request.Replace,
	}
	if request.To != nil {
		m.Destination = new(bind(ctx, request.To))
	}
	found, err := p.gather(ctx, &request, watch)
	if err == nil {
		err = p.describe(ctx, &request, found)
	}
	return p.finish(err)
}

func checkSource(ctx context.Context, topology *server.Topology, conditions keyspace.Conditions) error {
	if err := refresh(ctx, topology); err != nil {
		return err
	}
	if err := checkWritable(topology); err != nil {
		return err
	}
	for _, node := range topology.Nodes() {
		if conditions.Idle == 0 {
			break
		}
		if err := scan.IdleTrust(ctx, node); err != nil {
			return fmt.Errorf("--idle is refused: %w", err)
		}
	}
	return nil
}
