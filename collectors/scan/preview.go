package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// blindItems is how many elements are asked for when nothing tells their size.
const blindItems = 5

// preview adds the first elements of a value. A refusal becomes the inspection's note.
func preview(ctx context.Context, site server.Site, found *keyspace.Inspection) error {
	p := previewer{site: site, found: found, name: string(found.Name), budget: pageBudget(site.Node)}
	var err error
	switch found.Type {
	case keyspace.String:
		err = p.text(ctx)
	case keyspace.Hash, keyspace.List, keyspace.Set, keyspace.SortedSet, keyspace.Stream:
		err = p.collection(ctx)
		found.Truncated = found.Truncated || int64(len(found.Preview)) < found.Elements.Value
	default:
		found.Note = "rdtop cannot show a value of type " + keyspace.Spell(string(found.Type))
	}
	if server.IsReply(err) && !errors.As(err, new(*server.LinkError)) {
		found.Note, err = "the server will not show the value: "+keyspace.Spell(err.Error()), nil
	}
	return err
}

type previewer struct {
	site   server.Site
	found  *keyspace.Inspection
	name   string
	budget int64
}

func (p previewer) ask(ctx context.Context, cmd redis.Cmder) error {
	return cmp.Or(p.site.Exec(ctx, cmd), cmd.Err())
}

func (p previewer) text(ctx context.Context) error {
	// The byte past the limit marks the preview as cut.
	head := redis.NewStringCmd(ctx, "getrange", p.name, 0, keyspace.PreviewStringBytes)
	err := p.ask(ctx, head)
	if err == nil {
		p.found.Add(nil, []byte(head.Val()))
	}
	return err
}

func (p previewer) collection(ctx context.Context) error {
	count, whole, err := p.affordable(ctx)
	switch {
	case err != nil:
		return err
	case p.found.Type == keyspace.Hash && !whole:
		return p.fieldByField(ctx)
	case count == 0:
		p.found.Note = "the value's elements are too large to fetch for a preview"
		return nil
	}
	switch p.found.Type {
	case keyspace.List:
		items := redis.NewStringSliceCmd(ctx, "lrange", p.name, 0, count-1)
		err = p.ask(ctx, items)
		p.addAll(items.Val())
	case keyspace.SortedSet:
		items := redis.NewStringSliceCmd(ctx, "zrange", p.name, 0, count-1, "withscores")
		err = p.ask(ctx, items)
		for pair := range slices.Chunk(items.Val(), 2) {
			p.found.Add([]byte(pair[len(pair)-1]), []byte(pair[0]))
		}
	case keyspace.Stream:
		err = p.entries(ctx, count)
	case keyspace.Set:
		items := redis.NewScanCmd(ctx, nil, "sscan", p.name, 0, "count", count)
		err = p.ask(ctx, items)
		members, _ := items.Val()
		p.addAll(members)
	default:
		items := redis.NewScanCmd(ctx, nil, "hscan", p.name, 0, "count", count)
		err = p.ask(ctx, items)
		fields, _ := items.Val()
		for pair := range slices.Chunk(fields, 2) {
			p.found.Add([]byte(pair[0]), []byte(pair[len(pair)-1]))
		}
	}
	return err
}

func (p previewer) addAll(items []string) {
	for _, item := range items {
		p.found.Add(nil, []byte(item))
	}
}

// affordable returns how many elements fit the budget, and whether the whole value does. The
// server sends an element whole, so their size is judged first: overall, and at the head.
func (p previewer) affordable(ctx context.Context) (count int64, whole bool, err error) {
	if !p.site.Node.Can.Memory || !p.found.Elements.Known {
		return blindItems, false, nil
	}
	head := redis.NewIntCmd(ctx, "memory", "usage", p.name, "samples", keyspace.PreviewItems)
	if err := p.ask(ctx, head); err != nil {
		return 0, false, err
	}
	bytes := max(head.Val(), p.found.Bytes)
	if bytes <= p.budget {
		return keyspace.PreviewItems, p.found.Elements.Value <= MostSamples, nil
	}
	// A large mean can be one huge element among small ones, so it rules out even the first.
	const margin = 16
	mean := bytes/max(p.found.Elements.Value, 1) + 1
	if mean*margin > pageBytes {
		return 0, false, nil
	}
	return min(p.budget/mean, keyspace.PreviewItems), false, nil
}

// fieldByField shows some fields of a large hash, and fetches only the values that are short.
func (p previewer) fieldByField(ctx context.Context) error {
	fields := redis.NewStringSliceCmd(ctx, "hrandfield", p.name, keyspace.PreviewItems)
	if err := p.ask(ctx, fields); err != nil || len(fields.Val()) == 0 {
		return err
	}
	var lengths, values []redis.Cmder
	for _, field := range fields.Val() {
		lengths = append(lengths, redis.NewIntCmd(ctx, "hstrlen", p.name, field))
	}
	if err := cmp.Or(p.site.Exec(ctx, lengths...), lengths[0].Err()); err != nil {
		return err
	}
	shown := make([]*redis.StringCmd, len(lengths))
	for i, field := range fields.Val() {
		shown[i] = redis.NewStringCmd(ctx, "hget", p.name, field)
		if length := lengths[i].(*redis.IntCmd).Val(); length <= p.budget/keyspace.PreviewItems {
			values = append(values, shown[i])
		} else {
			shown[i].SetVal(fmt.Sprintf("(%d bytes, not fetched)", length))
			p.found.Truncated = true
		}
	}
	err := p.site.Exec(ctx, values...)
	for i, field := range fields.Val() {
		if err = cmp.Or(err, shown[i].Err()); err == nil {
			p.found.Add([]byte(field), []byte(shown[i].Val()))
		}
	}
	return err
}

func (p previewer) entries(ctx context.Context, count int64) error {
	entries := redis.NewXMessageSliceCmd(ctx, "xrange", p.name, "-", "+", "count", count)
	err := p.ask(ctx, entries)
	for _, entry := range entries.Val() {
		var pairs []string
		for _, field := range slices.Sorted(maps.Keys(entry.Values)) {
			pairs = append(pairs, fmt.Sprintf("%s=%v", field, entry.Values[field]))
		}
		p.found.Add([]byte(entry.ID), []byte(strings.Join(pairs, " ")))
	}
	return err
}
