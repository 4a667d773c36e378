package capacity

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	// keptTTLs are enough for a percentile. Sources give keys in the order of a hash, so the
	// first are a fair sample.
	keptTTLs = 100_000
	// freshShare picks the TTL that keys are written with: the longest left, but for outliers.
	freshShare = 0.99
)

// Group sums up some real keys.
type Group struct {
	model *footprint.Model

	keys, withoutTTL, strings int64
	nameBytes, valueBytes     int64
	// bytes is what the keys would take if each had a TTL, and usedNow what they do take.
	bytes, usedNow int64
	ttls           []int64
}

// Measure reads the keys that the query selects. After a [*keyspace.PartialError] the group
// holds those that could be read.
func Measure(ctx context.Context, source keyspace.Source, query keyspace.Query, model *footprint.Model) (*Group, error) {
	g := &Group{model: model}
	query.EveryDetail = true
	err := source.Stream(ctx, query, func(batch keyspace.Batch) error {
		for i := range batch.Records {
			g.add(&batch.Records[i])
		}
		return nil
	})
	if _, partial := errors.AsType[*keyspace.PartialError](err); err != nil && (!partial || g.keys == 0) {
		return nil, err
	}
	if g.keys == 0 {
		return nil, errors.New("no key is in that group; rdtop scan lists the groups")
	}
	return g, err
}

func (g *Group) add(r *keyspace.Record) {
	key, used := footprint.KeyOf(r), g.model.Used(r)
	expiring := footprint.Key{NameLength: key.NameLength, HasTTL: true}
	g.keys++
	g.nameBytes += key.NameLength
	g.usedNow += used
	g.bytes += used - g.model.Overhead(key).Used + g.model.Overhead(expiring).Used - g.model.IndexShare(expiring)
	if r.Type == keyspace.String && r.Elements.Known {
		g.strings++
		g.valueBytes += r.Elements.Value
	}
	switch {
	case !r.HasTTL():
		g.withoutTTL++
	case r.TTL > 0 && len(g.ttls) < keptTTLs:
		g.ttls = append(g.ttls, r.TTL)
	}
}

func (g *Group) mean(total int64) float64 { return float64(total) / float64(g.keys) }

func (g *Group) key() Key {
	key := Key{NameBytes: g.mean(g.nameBytes), Bytes: g.mean(g.bytes)}
	if g.strings == g.keys {
		key.ValueBytes = keyspace.Some(g.mean(g.valueBytes))
	}
	return key
}

// ttl returns the TTL that the keys seem to be written with. A key shows only what it has left.
func (g *Group) ttl() keyspace.Maybe[time.Duration] {
	if len(g.ttls) == 0 {
		return keyspace.Maybe[time.Duration]{}
	}
	slices.Sort(g.ttls)
	millis := g.ttls[int(float64(len(g.ttls))*freshShare)]
	seconds := min((millis-1)/1000+1, math.MaxInt64/int64(time.Second))
	return keyspace.Some(time.Duration(seconds) * time.Second)
}
