package doctor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
)

// closeLook is what a second look at a few keys of a census showed. It never changes.
type closeLook struct {
	at time.Time
	// again holds the keys that were looked at again: nil for one that is gone.
	again     map[keyspace.Key]*keyspace.Record
	specimens map[keyspace.Path][]specimen
}

// current returns the records as they were last seen, without those that are gone.
func (l *closeLook) current(records []keyspace.Record) []keyspace.Record {
	var present []keyspace.Record
	for _, r := range records {
		switch again, looked := l.again[r.Key()]; {
		case !looked:
			present = append(present, r)
		case again != nil:
			present = append(present, *again)
		}
	}
	return present
}

// lookAtDump has only the records to go by.
func lookAtDump(c *count, model *footprint.Model) *closeLook {
	look := &closeLook{specimens: specimensOf(c)}
	for _, specimens := range look.specimens {
		for i := range specimens {
			specimens[i].infer(model)
		}
	}
	return look
}

// closeLookAt measures the notable keys of a census again, and reads a few small collections
// where that leaves their idle times alone.
func (d *Doctor) closeLookAt(ctx context.Context, c *count) (*closeLook, error) {
	const mostLocks = 256
	look := &closeLook{at: time.Now(), specimens: specimensOf(c), again: map[keyspace.Key]*keyspace.Record{}}
	var locks []keyspace.Record
	for _, family := range c.locks {
		locks = append(locks, family.suspects()...)
	}
	notable := slices.Concat(c.large, c.queues, first(locks, mostLocks))
	for _, specimens := range look.specimens {
		for _, s := range specimens {
			notable = append(notable, s.Record)
		}
	}
	if err := d.remeasure(ctx, notable, look.again); err != nil {
		return nil, err
	}
	for path, specimens := range look.specimens {
		specimens = slices.DeleteFunc(specimens, func(s specimen) bool { return look.again[s.Key()] == nil })
		for i := range specimens {
			s := &specimens[i]
			s.Record = *look.again[s.Key()]
			s.infer(d.model)
			if err := d.readElements(ctx, s); err != nil {
				return nil, err
			}
		}
		look.specimens[path] = specimens
	}
	return look, nil
}

func (d *Doctor) remeasure(ctx context.Context, records []keyspace.Record, into map[keyspace.Key]*keyspace.Record) error {
	const perBatch = 100
	names := map[server.Site][]keyspace.Name{}
	for _, r := range records {
		_, listed := into[r.Key()]
		if site, err := d.topology.Site(r.Key()); err == nil && !listed {
			into[r.Key()], names[site] = nil, append(names[site], r.Name)
		}
	}
	for site, all := range names {
		for batch := range slices.Chunk(all, perBatch) {
			measured, refused, err := scan.Measure(ctx, site, batch, keyspace.Query{EveryDetail: true})
			if err != nil {
				return err
			}
			for name := range refused {
				delete(into, keyspace.Key{DB: site.DB, Name: name})
			}
			for i := range measured {
				into[measured[i].Key()] = &measured[i]
			}
		}
	}
	return nil
}

var scanCommands = map[keyspace.Type]string{keyspace.Hash: "hscan", keyspace.Set: "sscan", keyspace.SortedSet: "zscan"}

// mayRepack reports whether a key is in a loose encoding, and small enough to be near a limit.
func mayRepack(r keyspace.Record) bool {
	const largestString, largestCollection = 200, 160 << 10
	switch r.Encoding {
	case footprint.Raw:
		return r.Bytes <= largestString+int64(len(r.Name))
	case footprint.Hashtable, footprint.Skiplist:
		return r.Bytes <= largestCollection
	}
	return false
}

func (d *Doctor) readElements(ctx context.Context, s *specimen) error {
	const mostElements = 2048
	site, err := d.topology.Site(s.Key())
	command := scanCommands[s.Type]
	if err != nil || command == "" || !mayRepack(s.Record) || !s.Elements.Known || s.Elements.Value > mostElements || !site.Node.MayAskLengths() {
		return nil
	}
	elements := redis.NewScanCmd(ctx, nil, command, string(s.Name), 0, "count", s.Elements.Value+1)
	if err := site.Try(ctx, elements); err != nil {
		return err
	}
	// The scan's figure may rest on five elements; a key this small can be measured whole.
	if size := redis.NewIntCmd(ctx, "memory", "usage", string(s.Name), "samples", 0); site.Node.Can.Memory {
		if err := site.Try(ctx, size); err != nil {
			return err
		}
		s.Bytes = cmp.Or(size.Val(), s.Bytes)
	}
	items, _ := elements.Val()
	s.measure(items, d.model)
	return nil
}
