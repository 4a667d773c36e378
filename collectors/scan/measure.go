package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Refusals holds the server's reply for each key that it would not describe. Tell them apart
// with [server.IsRedirect] and [server.IsDenied].
type Refusals map[keyspace.Name]error

// Measure returns the records of the named keys that exist, in their order. A key that is in
// neither result is gone. The query's selector says what must be known, but leaves out nothing.
//
// It sizes collections with more care than a scan's first look does, and with the most if the
// selector has a least size. It takes one round trip, as bulk work, and touches no key.
// With EveryDetail, or on a node without MEMORY, it takes a few more. Where the node has no
// PEXPIRETIME, ExpiresAt can be late by a round trip or two, and is never early.
func Measure(ctx context.Context, site server.Site, names []keyspace.Name, query keyspace.Query) ([]keyspace.Record, Refusals, error) {
	form := spareSheets.Get().(*sheet)
	defer spareSheets.Put(form)
	asks := asksOf(site.Node, query)
	if asks.samples = moreSamples; query.Selector != nil && query.Selector.MinSize > 0 {
		asks.samples = MostSamples
	}
	records, refused, err := form.fill(ctx, site, names, asks)
	records = slices.Clone(records)
	if err == nil && (query.EveryDetail || !site.Node.Can.Memory) {
		err = newDetailer(query, func(string) {}).add(ctx, site, records)
	}
	return records, refused, err
}

var spareSheets = sync.Pool{New: func() any { return &sheet{} }}

// sheet holds the commands that every key gets. They are made once and filled in again for
// each batch, so that a scan allocates nothing for a key but its name.
type sheet struct {
	asks    asks
	rows    []*row
	cmds    []redis.Cmder
	records []keyspace.Record
}

// asks says which commands a row has.
type asks struct {
	size, kind bool
	// samples is how many elements a size goes by, or 0 for the server's default.
	samples int
	expiry  string
	usage   usageFigure
}

type row struct {
	name                string
	size, expiry, usage *redis.IntCmd
	kind                *redis.StatusCmd
}

func asksOf(node *server.Node, query keyspace.Query) asks {
	var conditions keyspace.Conditions
	if query.Selector != nil {
		conditions = query.Selector.Conditions
	}
	a := asks{size: node.Can.Memory, expiry: "pttl", kind: query.EveryType || conditions.Type != ""}
	if node.Can.ExpireTime {
		a.expiry = "pexpiretime"
	}
	// MEMORY USAGE also tells whether the key exists.
	if query.Lean && a.size && !conditions.NoTTL {
		a.expiry = ""
	}
	if conditions.Idle > 0 {
		a.usage = usageFigureOf(node)
	}
	return a
}

func (s *sheet) addRow(ctx context.Context) {
	r := &row{}
	if s.asks.size {
		args := []any{"memory", "usage", &r.name}
		if s.asks.samples > 0 {
			args = append(args, "samples", s.asks.samples)
		}
		r.size = redis.NewIntCmd(ctx, args...)
		s.cmds = append(s.cmds, r.size)
	}
	if s.asks.expiry != "" {
		r.expiry = redis.NewIntCmd(ctx, s.asks.expiry, &r.name)
		s.cmds = append(s.cmds, r.expiry)
	}
	if s.asks.kind {
		r.kind = redis.NewStatusCmd(ctx, "type", &r.name)
		s.cmds = append(s.cmds, r.kind)
	}
	if s.asks.usage != "" {
		r.usage = redis.NewIntCmd(ctx, "object", string(s.asks.usage), &r.name)
		s.cmds = append(s.cmds, r.usage)
	}
	s.rows = append(s.rows, r)
}

// fill asks about the names. The records are valid until the next call.
func (s *sheet) fill(ctx context.Context, site server.Site, names []keyspace.Name, asks asks) ([]keyspace.Record, Refusals, error) {
	if len(names) == 0 {
		return nil, nil, nil
	}
	if asks != s.asks {
		*s = sheet{asks: asks}
	}
	for i, name := range names {
		if i == len(s.rows) {
			s.addRow(ctx)
		}
		s.rows[i].name = string(name)
	}
	perRow := len(s.cmds) / len(s.rows)
	if err := site.Work(ctx, s.cmds[:len(names)*perRow]...); err != nil {
		return nil, nil, err
	}

	var refused Refusals
	_, now := site.Node.Last().Clock()
	blank := keyspace.Record{DB: site.DB, Node: labelOf(site.Node)}
	s.records = s.records[:0]
	for i, name := range names {
		s.rows[i].name = ""
		switch err := firstFailure(s.cmds[i*perRow : (i+1)*perRow]); {
		case err == nil:
			if record := blank; s.rows[i].read(&record, s.asks, now) {
				record.Name = name
				s.records = append(s.records, record)
			}
		case errors.Is(err, redis.Nil):
		case server.IsRedirect(err) || server.IsDenied(err):
			if refused == nil {
				refused = Refusals{}
			}
			refused[name] = err
		default:
			return nil, nil, fmt.Errorf("%s: %w", site.Node.Addr, err)
		}
	}
	return s.records, refused, nil
}

// firstFailure passes over the reply that OBJECT gives just after the eviction policy changed.
func firstFailure(cmds []redis.Cmder) error {
	for _, cmd := range cmds {
		if err := cmd.Err(); err != nil && !strings.Contains(err.Error(), "maxmemory policy") {
			return err
		}
	}
	return nil
}

// read copies the replies into the record, and reports whether the key still existed.
func (r *row) read(record *keyspace.Record, asks asks, now int64) bool {
	const noKey, noTTL = -2, -1
	reply := int64(noTTL)
	if r.expiry != nil {
		reply = r.expiry.Val()
	}
	switch {
	case reply == noKey:
		return false
	case reply == noTTL:
	case asks.expiry == "pttl":
		// The sum overflows only for an expiry within a round trip of the last possible one.
		record.ExpiresAt, record.TTL = max(now+reply, reply), reply
	default:
		record.ExpiresAt, record.TTL = reply, max(reply-now, 0)
	}
	if r.size != nil {
		record.Bytes = r.size.Val()
	}
	if r.kind != nil {
		record.Type = keyspace.Type(r.kind.Val())
	}
	if r.usage != nil && r.usage.Err() == nil {
		asks.usage.store(record, r.usage.Val())
	}
	return record.Type != "none"
}
