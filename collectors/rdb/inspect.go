package rdb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hdt3213/rdb/model"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Inspect reads the dump up to a key, and returns its record with a preview of its value. It
// fails with [keyspace.ErrNoKey] if there is no such key, and [ErrReadOnce] on a pipe.
func (d *Dump) Inspect(ctx context.Context, key keyspace.Key) (keyspace.Inspection, error) {
	var found keyspace.Inspection
	if d.isPipe {
		return found, ErrReadOnce
	}
	p, err := d.start(ctx)
	if err != nil {
		return found, err
	}
	defer p.feed.stop()
	for {
		kind, more := p.nextKey(&found.Record)
		switch {
		case !p.ok():
			return keyspace.Inspection{}, p.failure
		case !more:
			return keyspace.Inspection{}, keyspace.ErrNoKey
		case found.DB == key.DB && found.Name == key.Name:
			found.Name = key.Name
			p.inspect(kind, &found)
			return found, p.failure
		}
		p.measure(kind, &found.Record)
	}
}

func (p *pass) inspect(kind byte, found *keyspace.Inspection) {
	p.thorough, p.exotic, p.expansion = true, false, 0
	p.tape = &tape{start: p.position()}
	if !p.value(kind, &found.Record) {
		return
	}
	if kind == kindString {
		p.tape.record(&p.reader)
		replay := skimmer{reader: inMemory(p.tape.data)}
		t := replay.textHeader()
		t.stored = min(t.stored, int64(len(replay.data)-replay.at))
		t.length = min(t.length, keyspace.PreviewStringBytes+1)
		found.Add(nil, replay.head(t, t.length))
		return
	}
	if kind == kindModule || kind == kindArray {
		found.Note = fmt.Sprintf("rdtop cannot show a value of type %s", found.Type)
		return
	}
	if kind, value, safe := p.excerpt(kind); safe {
		if object, err := decode(p.header, kind, value); err == nil {
			preview(object, found)
		}
	}
	found.Truncated = found.Truncated || int64(len(found.Preview)) < found.Elements.Value
	if found.Truncated && len(found.Preview) == 0 {
		found.Note = "the value's first elements are too large, or too unusual, to decode for a preview"
	}
}

func preview(object model.RedisObject, found *keyspace.Inspection) {
	switch object := object.(type) {
	case *model.ListObject:
		for _, item := range object.Values {
			found.Add(nil, item)
		}
	case *model.SetObject:
		for _, member := range object.Members {
			found.Add(nil, member)
		}
	case *model.ZSetObject:
		for _, entry := range object.Entries {
			found.Add(strconv.AppendFloat(nil, entry.Score, 'f', -1, 64), []byte(entry.Member))
		}
	case *model.HashObject:
		for _, field := range slices.Sorted(maps.Keys(object.Hash)) {
			found.Add([]byte(field), object.Hash[field])
		}
	case *model.StreamObject:
		for _, node := range object.Entries {
			for _, entry := range node.Msgs {
				if !entry.Deleted {
					found.Add(fmt.Appendf(nil, "%d-%d", entry.Id.Ms, entry.Id.Sequence), joinFields(entry.Fields))
				}
			}
		}
	}
}

func joinFields(fields map[string]string) (joined []byte) {
	for i, field := range slices.Sorted(maps.Keys(fields)) {
		if i > 0 {
			joined = append(joined, ' ')
		}
		joined = fmt.Appendf(joined, "%s=%s", field, fields[field])
	}
	return joined
}
