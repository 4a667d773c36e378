package scan

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// allSheets bounds the pages being measured at once, and so memory, in a large cluster.
const allSheets = 24

// shard is the work on one primary's keys. It outlasts a restart or a failover of the node.
type shard struct {
	*run
	// label is the address that records carry. It is empty outside a cluster.
	label   string
	nodes   atomic.Pointer[nodes]
	details *detailer
	access  *access

	// sheets holds one sheet for each page that may be measured at once.
	sheets    chan *sheet
	measuring sync.WaitGroup

	trouble atomic.Pointer[string]
	// steps counts the requests under way, and stepped is when the latest began.
	steps   atomic.Int32
	stepped atomic.Pointer[time.Time]

	failOnce sync.Once
	failed   atomic.Bool
	failure  error
	// sampled is set if the walk stopped short because the sample was large enough.
	sampled bool
}

// nodes is a primary, and the node that is read for it.
type nodes struct{ primary, reader *server.Node }

// page is some names from one database.
type page struct {
	db    int
	names []keyspace.Name
	// examined also counts the keys that were passed over for their names.
	examined int64
	part     *part
}

func (r *run) newShard(ctx context.Context, primary *server.Node, shards int) (*shard, error) {
	reader, err := r.topology.Reader(ctx, primary)
	if err != nil {
		return nil, err
	}
	if r.query.Selector.Idle > 0 {
		if err := IdleTrust(ctx, reader); err != nil {
			return nil, err
		}
	}
	if r.query.Selector.MinSize > 0 && !reader.Can.Memory && !reader.MayAskLengths() {
		return nil, errors.New("keys cannot be selected by size: " + whyNoSizes(reader))
	}
	// One lane is SCAN's own.
	lanes := min(max(allSheets/shards, 1), server.MaxLanes-1)
	s := &shard{run: r, label: labelOf(primary), sheets: make(chan *sheet, lanes), details: newDetailer(r.query, r.note)}
	for range lanes {
		s.sheets <- &sheet{}
	}
	s.nodes.Store(&nodes{primary, reader})
	s.access = learnAccess(ctx, reader, r.topology.Target.User)

	r.modelled = r.modelled || !reader.Can.Memory
	for _, text := range limitsOf(reader) {
		r.note(text)
	}
	if r.topology.Target.OneNode && primary.Clustered() {
		r.note(fmt.Sprintf("only the keys of %s are covered, not the rest of its cluster", primary.Addr))
	}
	return s, nil
}

func labelOf(node *server.Node) string {
	if node.Clustered() {
		return node.Addr
	}
	return ""
}

func (s *shard) reader() *server.Node { return s.nodes.Load().reader }

// keyCounts returns the size of each database that the query covers. Db 0 is always among
// all, in case INFO lists none.
func (s *shard) keyCounts() map[int]int64 {
	counts := s.reader().Last().Info.KeyCounts()
	if db := s.query.DB; db.Known {
		return map[int]int64{db.Value: counts[db.Value]}
	}
	counts[0] += 0
	return counts
}

// dispatch measures a page in the background, as soon as a lane is free.
func (s *shard) dispatch(ctx context.Context, p page) {
	sheet := <-s.sheets
	s.measuring.Go(func() {
		defer func() { s.sheets <- sheet }()
		if !s.failed.Load() {
			s.fail(s.measure(ctx, sheet, p))
		}
	})
}

func (s *shard) fail(err error) {
	if err != nil {
		s.failOnce.Do(func() { s.failure = err })
		s.failed.Store(true)
	}
}

// measure emits the records of a page, in as many batches as the node needs.
func (s *shard) measure(ctx context.Context, sheet *sheet, p page) error {
	for more := true; more; {
		batch, taken := s.nextBatch(p)
		var records []keyspace.Record
		err := s.persist(ctx, func(node *server.Node) (err error) {
			records, err = s.examine(ctx, sheet, node.DB(p.db), batch)
			return err
		})
		if err != nil {
			return err
		}
		examined := p.examined
		if more = taken < len(p.names); more {
			examined = examined * int64(taken) / int64(len(p.names))
		}
		s.advance(page{part: p.part, examined: examined}, records)
		p.names, p.examined = p.names[taken:], p.examined-examined
	}
	return nil
}

// nextBatch takes names from the front of a page, and returns those worth asking about.
func (s *shard) nextBatch(p page) (batch []keyspace.Name, taken int) {
	batch = p.names[:0]
	limit, forbidden := min(batchLimit(s.reader()), s.access.batchLimit()), int64(0)
	for ; taken < len(p.names) && len(batch) < limit; taken++ {
		switch name := p.names[taken]; {
		case !s.query.Selector.MatchName(keyspace.Key{DB: p.db, Name: name}):
		case s.access.allows(name):
			batch = append(batch, name)
		default:
			forbidden++
		}
	}
	if forbidden > 0 {
		s.update(func() { s.forbidden += forbidden })
	}
	return batch, taken
}
