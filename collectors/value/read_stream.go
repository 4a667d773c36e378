package value

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

// readStream merges the entries with every group's pending entries, because a pending entry
// can be made again only while its id is the newest in the stream or belongs to an entry.
func (r *reader) readStream() error {
	stream, groups := redis.NewSliceCmd(r.ctx, "xinfo", "stream", r.key), redis.NewSliceCmd(r.ctx, "xinfo", "groups", r.key)
	for _, cmd := range []redis.Cmder{stream, groups} {
		if err := r.ask(cmd); err != nil {
			return err
		}
	}
	out := streamChunker{reader: r}
	lists := []*idList{{
		left: r.length,
		args: func(start streamID, count int64) []any {
			return []any{"xrange", r.key, start.String(), "+", "count", count}
		},
		part: func(row []any) Part { return Part{StreamEntry, slices.Insert(texts(list(row, 1)), 0, text(row, 0))} },
	}}
	var clock *server.Reading
	for i := range groups.Val() {
		group := named(list(groups.Val(), i), "name", "last-delivered-id", "entries-read", "pending")
		if err := r.readGroup(&out, Part{StreamGroup, group[:3]}); err != nil {
			return err
		}
		pending, err := strconv.ParseInt(group[3], 10, 64)
		if err == nil && pending > 0 && clock == nil {
			clock, err = r.info("server")
		}
		if err != nil {
			return err
		}
		lists = append(lists, r.pendingList(group[0], pending, clock))
	}
	if err := r.merge(&out, lists); err != nil {
		return err
	}
	// WATCH does not see consumers at work, and the length does not show it.
	groupsNow := redis.NewSliceCmd(r.ctx, groups.Args()...)
	if err := r.ask(groupsNow); err != nil {
		return err
	} else if !reflect.DeepEqual(groupsNow.Val(), groups.Val()) {
		return ErrVanished
	}
	if err := out.add(Part{StreamEnd, named(stream.Val(), "last-generated-id", "entries-added", "max-deleted-entry-id")}); err != nil {
		return err
	}
	return out.flush()
}

func (r *reader) readGroup(out *streamChunker, group Part) error {
	consumers := redis.NewSliceCmd(r.ctx, "xinfo", "consumers", r.key, group.Items[0])
	err := r.ask(consumers)
	if err == nil {
		err = out.add(group)
	}
	for i := 0; i < len(consumers.Val()) && err == nil; i++ {
		err = out.add(Part{StreamConsumer, []string{group.Items[0], named(list(consumers.Val(), i), "name")[0]}})
	}
	return err
}

func (r *reader) pendingList(group string, count int64, clock *server.Reading) *idList {
	return &idList{
		left: count,
		args: func(start streamID, count int64) []any {
			return []any{"xpending", r.key, group, start.String(), "+", count}
		},
		part: func(row []any) Part {
			delivered := ""
			if idle, err := strconv.ParseInt(text(row, 2), 10, 64); err == nil && idle >= 0 {
				_, now := clock.Clock()
				delivered = strconv.FormatInt(max(now-idle, 0), 10)
			}
			return Part{StreamPending, []string{text(row, 0), group, text(row, 1), delivered, text(row, 3)}}
		},
	}
}

// merge empties the lists in the order of ids. Among equal ids, the earlier list goes first.
func (r *reader) merge(out *streamChunker, lists []*idList) error {
	for {
		lists = slices.DeleteFunc(lists, func(l *idList) bool { return l.left == 0 && len(l.page) == 0 })
		if len(lists) == 0 {
			return nil
		}
		least := lists[0]
		for _, l := range lists {
			if err := l.fill(r); err != nil {
				return err
			}
			if l.ids[0].before(least.ids[0]) {
				least = l
			}
		}
		id := least.ids[0]
		for _, l := range lists {
			if l.ids[0] == id {
				if err := out.add(l.page[0]); err != nil {
					return err
				}
				l.page, l.ids = l.page[1:], l.ids[1:]
			}
		}
	}
}

// idList pages through a stream's entries, or through one group's pending entries.
type idList struct {
	args func(start streamID, count int64) []any
	part func(row []any) Part

	left  int64
	start streamID
	pager Pager
	page  []Part
	ids   []streamID
}

func (l *idList) fill(r *reader) error {
	if len(l.page) > 0 {
		return nil
	}
	count := min(l.pager.Next(r.budget(), maxPage), l.left)
	rows := redis.NewSliceCmd(r.ctx, l.args(l.start, count)...)
	if err := r.ask(rows); err != nil {
		return err
	}
	if int64(len(rows.Val())) != count {
		return ErrVanished
	}
	l.left -= count
	l.page, l.ids = make([]Part, count), make([]streamID, count)
	for i := range l.page {
		l.page[i] = l.part(list(rows.Val(), i))
		l.ids[i], _ = parseID(l.page[i].Items[0])
	}
	l.pager.Saw(len(l.page), Chunk{l.page}.Size())
	var more bool
	if l.start, more = l.ids[count-1].next(); !more && l.left > 0 {
		return ErrVanished
	}
	return nil
}

// streamChunker gathers a stream's many small parts into chunks that fit the budget.
type streamChunker struct {
	reader *reader
	parts  []Part
	room   int64
}

func (c *streamChunker) add(part Part) error {
	if !part.wellFormed() {
		return fmt.Errorf("reading a stream: %w", errStrangeReply)
	}
	size := itemOverhead + sizeOf(part.Items)
	if size > c.room || len(c.parts) == maxPage {
		if err := c.flush(); err != nil {
			return err
		}
		c.room = min(c.reader.budget(), maxReply)
	}
	c.parts, c.room = append(c.parts, part), c.room-size
	return nil
}

func (c *streamChunker) flush() error {
	parts := c.parts
	c.parts = nil
	return c.reader.emit(parts...)
}
