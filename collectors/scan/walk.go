package scan

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// walk is one shard's SCAN. It lists the next page while the last ones are being measured.
type walk struct {
	*shard
	glob  string
	sizer pageSizer
	// share is the part of each stretch that the sample covers, and infinite for a full scan.
	share float64

	parts     map[int]*part
	stretches []*stretch
	// process identifies the server process that the cursors belong to.
	process string
	basis   *server.Reading
}

func (s *shard) walk(ctx context.Context, total int64) {
	w := &walk{shard: s, glob: s.query.Selector.Glob(), share: math.Inf(1), parts: map[int]*part{}}
	if s.query.Sample > 0 && s.query.Sample < total {
		w.share = float64(s.query.Sample) / float64(total)
	}
	s.details.expect(total)
	s.fail(w.proceed(ctx))
	s.measuring.Wait()
	if s.failure == nil {
		w.settle()
	}
}

func (w *walk) proceed(ctx context.Context) error {
	var current *stretch
	for ended := false; !ended && !w.failed.Load(); {
		var p page
		err := w.persist(ctx, func(node *server.Node) (err error) {
			if current = w.next(current); current == nil {
				// The cursors count only if the process that they belong to is still the same.
				// Asking after the last batch needs no further connection.
				w.measuring.Wait()
				if _, err := node.Read(ctx, 0); err != nil {
					return err
				}
			} else if p, err = w.list(ctx, node, current); err != nil {
				return err
			}
			began, err := w.follow(ctx, node)
			if ended = current == nil && !began; began {
				current, p = nil, page{}
			}
			return err
		})
		if err == nil {
			err = w.throttle.Wait(ctx, int(p.examined))
		}
		if err != nil {
			return err
		}
		if p.examined > 0 {
			w.dispatch(ctx, p)
		}
	}
	return nil
}

// follow keeps up with the node's latest reading. It begins the walk on a process that it
// has not seen before, where the cursors of another would mean nothing, and reports that it did.
func (w *walk) follow(ctx context.Context, node *server.Node) (began bool, err error) {
	reading := node.Last()
	if reading == w.basis {
		return false, nil
	}
	if reading.Info.State() == server.Loading {
		return false, errLoading
	}
	counts := w.keyCounts()
	if process := node.Addr + " " + reading.Info["run_id"]; process != w.process {
		if err := w.begin(ctx, node, counts); err != nil {
			return false, err
		}
		w.process, began = process, true
	}
	w.basis = reading
	shrank := false
	w.update(func() {
		for db, part := range w.parts {
			part.Expected, part.most = max(counts[db], w.listed(part)), max(part.most, counts[db])
			// SCAN repeats keys only when its table shrinks, and a table of one page cannot.
			shrank = shrank || counts[db] < part.most/2 && part.most > firstPage
		}
	})
	if shrank {
		w.noteRepeats("the keyspace shrank by half during the scan, so some keys may be counted twice")
	}
	return began, nil
}

func (w *walk) begin(ctx context.Context, node *server.Node, counts map[int]int64) error {
	if slices.ContainsFunc(w.stretches, func(s *stretch) bool { return s.listed > 0 }) {
		w.noteRepeats(node.Addr + " restarted or took over during the scan, which began again there: some keys are counted twice")
		w.update(func() { w.restarted = true })
	}
	var stretches []*stretch
	for _, db := range slices.Sorted(maps.Keys(counts)) {
		if w.parts[db] == nil {
			w.parts[db] = &part{Part: keyspace.Part{Node: w.label, DB: db}}
			w.update(func() { w.shard.parts = append(w.shard.parts, w.parts[db]) })
		}
		divided, err := divide(ctx, node.DB(db), w.parts[db], counts[db])
		if err != nil {
			return err
		}
		stretches = append(stretches, divided...)
	}
	w.stretches = stretches
	return nil
}

// listed returns how many of a part's keys this process has listed.
func (w *walk) listed(p *part) (keys int64) {
	for _, s := range w.stretches {
		if s.part == p {
			keys += s.listed
		}
	}
	return keys
}

// next returns the stretch that is furthest behind, so that what has been seen is a fair
// sample at any moment. Changing databases costs a round trip, so that waits for a wide gap.
func (w *walk) next(current *stretch) *stretch {
	var next *stretch
	least := math.Inf(1)
	for _, s := range w.stretches {
		covered := s.covered()
		if s.done || covered >= w.share {
			continue
		}
		if current != nil && s.part != current.part {
			covered *= 2
		}
		if covered < least {
			next, least = s, covered
		}
	}
	return next
}

// list asks for a stretch's next page.
func (w *walk) list(ctx context.Context, node *server.Node, s *stretch) (page, error) {
	count := s.limit(w.sizer.next(node, w.throttle, w.glob != "*"), w.share)
	args := []any{"scan", s.cursor, "count", count}
	if w.glob != "*" {
		args = append(args, "match", w.glob)
	}
	scan := redis.NewScanCmd(ctx, nil, args...)
	if err := node.DB(s.part.DB).Work(ctx, scan); err != nil {
		return page{}, err
	}
	names, cursor, err := scan.Result()
	if server.IsDenied(err) {
		return page{}, fmt.Errorf("%s does not permit SCAN: allow it, or use a backend node or a dump", node.Addr)
	} else if err != nil {
		return page{}, fmt.Errorf("%s: %w", node.Addr, err)
	}

	p := page{db: s.part.DB, part: s.part, names: make([]keyspace.Name, 0, len(names))}
	w.sizer = pageSizer{count: count}
	for _, name := range names {
		w.sizer.bytes += int64(len(name)) + nameFraming
		if s.holds(keyspace.Name(name)) {
			p.names = append(p.names, keyspace.Name(name))
		}
	}
	s.moveTo(cursor)
	p.examined = int64(len(p.names))
	if w.glob != "*" {
		// The server does not say how many keys it passed over, but COUNT is close.
		passed := s.size - s.listed
		if !s.done {
			passed = min(passed, count)
		}
		p.examined = max(p.examined, passed)
	}
	s.listed += p.examined
	return p, nil
}

// settle gives each part that was walked to its end its true size.
func (w *walk) settle() {
	w.update(func() {
		for _, part := range w.parts {
			if slices.ContainsFunc(w.stretches, func(s *stretch) bool { return s.part == part && !s.done }) {
				w.sampled = true
			} else {
				part.Expected = w.listed(part)
			}
		}
	})
}
