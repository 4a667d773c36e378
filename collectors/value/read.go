package value

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// ErrVanished means that a key disappeared, or changed its type or length, while it was read.
var ErrVanished = errors.New("the key vanished or changed while it was read")

// errStopped unwinds a reader whose caller wants no more.
var errStopped = errors.New("stopped")

// Read gives a key's value in chunks of about budget() bytes, though never less than one
// element. The chunks are the whole value only if the sequence ends without an error.
//
// The caller must keep the key from changing, by RENAME or WATCH: a change that keeps the
// length goes unnoticed.
func Read(ctx context.Context, from server.Executor, name keyspace.Name, of keyspace.Type, budget func() int64) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		r := &reader{ctx: ctx, from: from, key: string(name), of: of, budget: budget, yield: yield}
		err := r.read()
		if redis.HasErrorPrefix(err, "WRONGTYPE") {
			err = ErrVanished
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Chunk{}, err)
		}
	}
}

// reader is one pass over one key.
type reader struct {
	ctx    context.Context
	from   server.Executor
	key    string
	of     keyspace.Type
	budget func() int64
	yield  func(Chunk, error) bool

	length int64
	// mayShrink is set for a hash whose fields may be expiring.
	mayShrink bool
}

func (r *reader) read() (err error) {
	if r.length, err = Length(r.ctx, r.from, keyspace.Name(r.key), r.of); err != nil {
		return err
	}
	switch r.of {
	case keyspace.String:
		return r.readString()
	case keyspace.List:
		return r.readRanks(ListItems, "lrange")
	case keyspace.SortedSet:
		// ZSCAN rounds scores on some servers; ZRANGE gives digits that parse back exactly.
		return r.readRanks(ScoredMembers, "zrange", "withscores")
	case keyspace.Set:
		return r.scan("sscan", 1, func(members []string) error { return r.emit(Part{SetMembers, members}) })
	case keyspace.Hash:
		return r.readHash()
	default:
		return r.readStream()
	}
}

// ask sends one command, and checks that the key was still whole when it had run.
func (r *reader) ask(cmd redis.Cmder) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	command, _ := LengthCommand(r.of)
	if r.length == 0 {
		// Only EXISTS tells an empty string or stream from a missing one.
		command = "exists"
	}
	check := redis.NewIntCmd(r.ctx, command, r.key)
	if err := r.from.Work(r.ctx, cmd, check); err != nil {
		return err
	}
	now, err := check.Result()
	switch {
	case err != nil:
		return err
	case now == 0, r.length > 0 && now > r.length, now < r.length && !r.mayShrink:
		return ErrVanished
	case cmd.Err() != nil:
		return fmt.Errorf("%s: %w", cmd.Name(), cmd.Err())
	}
	return nil
}

func (r *reader) emit(parts ...Part) error {
	if len(parts) > 0 && !r.yield(Chunk{parts}, nil) {
		return errStopped
	}
	return nil
}

func (r *reader) readString() error {
	total := strconv.FormatInt(r.length, 10)
	for at := int64(0); ; {
		end := min(at+min(max(r.budget(), 1), maxReply), r.length)
		piece := redis.NewStringCmd(r.ctx, "getrange", r.key, at, end-1)
		if err := r.ask(piece); err != nil {
			return err
		}
		if int64(len(piece.Val())) != end-at {
			return ErrVanished
		}
		if err := r.emit(Part{StringBytes, []string{total, piece.Val()}}); err != nil || end == r.length {
			return err
		}
		at = end
	}
}

func (r *reader) readRanks(kind Kind, command string, options ...any) error {
	var pager Pager
	width := int64(len(layouts[kind].row))
	for at := int64(0); ; {
		limit := int64(maxPage)
		if kind == ListItems {
			// LRANGE walks the list's nodes to find its start, so deep pages are fewer and longer.
			limit = min(max(limit, at/256), 16*maxPage)
		}
		end := min(at+pager.Next(r.budget(), limit), r.length)
		page := redis.NewStringSliceCmd(r.ctx, append([]any{command, r.key, at, max(end-1, 0)}, options...)...)
		if err := r.ask(page); err != nil {
			return err
		}
		if end == at || int64(len(page.Val())) != (end-at)*width {
			return ErrVanished
		}
		pager.Saw(int(end-at), sizeOf(page.Val()))
		if err := r.emit(Part{kind, page.Val()}); err != nil || end == r.length {
			return err
		}
		at = end
	}
}

// scan walks a set or a hash, whose elements are width items each.
func (r *reader) scan(command string, width int, take func(items []string) error) error {
	if r.length == 0 {
		return ErrVanished
	}
	var pager Pager
	for cursor := "0"; ; {
		page := redis.NewSliceCmd(r.ctx, command, r.key, cursor, "count", pager.Next(r.budget(), maxPage))
		if err := r.ask(page); err != nil {
			return err
		}
		cursor = text(page.Val(), 0)
		items := texts(list(page.Val(), 1))
		if cursor == "" || len(items)%width != 0 {
			return fmt.Errorf("%s: %w", command, errStrangeReply)
		}
		pager.Saw(len(items)/width, sizeOf(items))
		if len(items) > 0 {
			if err := take(items); err != nil {
				return err
			}
		}
		if cursor == "0" {
			return nil
		}
	}
}
