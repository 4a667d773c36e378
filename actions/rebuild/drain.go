package rebuild

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

const (
	// drainStep is how many elements one command frees.
	drainStep = 500
	// drainReply bounds the replies that name them, which count against maxmemory.
	drainReply = 64 << 10
)

// Drain deletes a key a few hundred elements at a time, for a server without UNLINK, where DEL
// would block for as long as freeing takes. A string or a module's value is deleted at once.
// It stops at the first error, and can be called again. A missing key is no error.
func Drain(ctx context.Context, at server.Executor, name keyspace.Name, of keyspace.Type) (err error) {
	d := drainer{ctx: ctx, at: at, key: string(name), of: of}
	switch of {
	case keyspace.Hash:
		err = d.scanAway("hscan", "hdel", 2)
	case keyspace.Set:
		err = d.scanAway("sscan", "srem", 1)
	case keyspace.List:
		err = d.shorten(func(int64) []any { return []any{"ltrim", d.key, drainStep, -1} })
	case keyspace.SortedSet:
		err = d.shorten(func(int64) []any { return []any{"zremrangebyrank", d.key, 0, drainStep - 1} })
	case keyspace.Stream:
		if err = d.acknowledgeAll(); err == nil {
			err = d.shorten(func(length int64) []any { return []any{"xtrim", d.key, "maxlen", length - drainStep} })
		}
	}
	if err != nil {
		return err
	}
	return d.run(redis.NewCmd(ctx, "del", d.key))
}

type drainer struct {
	ctx context.Context
	at  server.Executor
	key string
	of  keyspace.Type
}

func (d drainer) run(cmd redis.Cmder) error {
	if err := d.ctx.Err(); err != nil {
		return err
	}
	if err := d.at.Work(d.ctx, cmd); err != nil {
		return err
	}
	if cmd.Err() != nil {
		return fmt.Errorf("%s: %w", cmd.Name(), cmd.Err())
	}
	return nil
}

// shorten repeats a command until what is left is small enough for DEL.
func (d drainer) shorten(command func(length int64) []any) error {
	for {
		length, err := value.Length(d.ctx, d.at, keyspace.Name(d.key), d.of)
		if err != nil || length <= drainStep {
			return err
		}
		if err := d.run(redis.NewCmd(d.ctx, command(length)...)); err != nil {
			return err
		}
	}
}

// scanAway removes what one pass of a scan finds. Each element is width items of the reply.
func (d drainer) scanAway(scan, remove string, width int) error {
	var pager value.Pager
	for cursor := uint64(0); ; {
		page := redis.NewScanCmd(d.ctx, nil, scan, d.key, cursor, "count", pager.Next(drainReply, drainStep))
		if err := d.run(page); err != nil {
			return err
		}
		var items []string
		items, cursor = page.Val()
		pager.Saw(len(items)/width, value.Chunk{Parts: []value.Part{{Items: items}}}.Size())
		args := []any{remove, d.key}
		for i := 0; i < len(items); i += width {
			args = append(args, items[i])
		}
		if len(items) > 0 {
			if err := d.run(redis.NewCmd(d.ctx, args...)); err != nil {
				return err
			}
		}
		if cursor == 0 {
			return nil
		}
	}
}

// acknowledgeAll empties each group's pending entries, which XTRIM leaves behind.
func (d drainer) acknowledgeAll() error {
	groups := redis.NewSliceCmd(d.ctx, "xinfo", "groups", d.key)
	if err := d.run(groups); err != nil && !isMissingStream(groups.Err()) {
		return err
	}
	for _, group := range column(groups.Val(), 1) {
		for {
			pending := redis.NewSliceCmd(d.ctx, "xpending", d.key, group, "-", "+", drainStep)
			if err := d.run(pending); err != nil && !isMissingStream(pending.Err()) {
				return err
			}
			ids := column(pending.Val(), 0)
			if len(ids) == 0 {
				break
			}
			if err := d.run(redis.NewCmd(d.ctx, append([]any{"xack", d.key, group}, ids...)...)); err != nil {
				return err
			}
		}
	}
	return nil
}

func column(rows []any, index int) (cells []any) {
	for _, row := range rows {
		if items, _ := row.([]any); index < len(items) {
			cells = append(cells, items[index])
		}
	}
	return cells
}
