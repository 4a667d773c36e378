// Package rebuild makes a key from chunks with ordinary commands, so that a value can cross
// between server versions and a giant never stalls a server. It also takes a key apart.
package rebuild

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

var (
	// ErrNotWhole means that the key does not hold exactly what was written to it: it was
	// evicted or changed between commands, or some chunks never came.
	ErrNotWhole = errors.New("the key is not whole: it was evicted or changed while it was written")
	// ErrExpired means that every field of a hash has run out, so there is rightly no key.
	ErrExpired = errors.New("every field has expired")

	errUnfinished = errors.New("some of the key's commands have not run")
)

// nearby is the longest round trip of a link that is taken to be a fast one.
const nearby = 10 * time.Millisecond

// Options describe the destination.
type Options struct {
	value.Features
	// Shift is the destination's clock less the source's, in milliseconds. It is added to the
	// expiries of fields and to the delivery times of pending entries.
	Shift int64
	// Now is the destination's clock, in Unix milliseconds. Fields that expired before it are left out.
	Now int64
	// Upload is set if one command of hundreds of megabytes does no harm: the link is fast,
	// and no replica or append-only file takes a copy.
	Upload bool
}

// OptionsFor describes a node, with no Shift. It sends no command.
func OptionsFor(node *server.Node) Options {
	reading := node.Last()
	now, _ := reading.Clock()
	copied := reading.Info["connected_slaves"] != "0" || reading.Info["aof_enabled"] != "0" || reading.Info["repl_backlog_active"] != "0"
	return Options{
		Features: value.FeaturesOf(reading.Info), Now: now,
		Upload: !copied && reading.Answered.Sub(reading.Asked) < nearby,
	}
}

// Builder gives the commands that make one key under a name that is not in use, and judges
// their replies. The caller sends them once and in order, outside MULTI, in as many pipelines
// as it likes, and gives the key its real name if [Builder.Err] is nil. The builder lets go of
// each command at its first call after the command has run.
type Builder struct {
	key     string
	options Options

	of      keyspace.Type
	unread  []sent
	failure error
	checked bool
	// length is how long the replies so far say that the key should be.
	length int64

	text   stringState
	hash   hashState
	stream streamState
}

// sent is a command, and what to do with its reply.
type sent struct {
	cmd *redis.Cmd
	// accept, if set, reports whether the reply is one that a whole key gives.
	accept func(reply any) bool
}

// New starts a key.
func New(name keyspace.Name, options Options) *Builder {
	return &Builder{key: string(name), options: options}
}

// batch gathers the commands of one call.
type batch struct {
	*Builder
	ctx  context.Context
	cmds []redis.Cmder
}

func (b *batch) send(accept func(reply any) bool, args ...any) {
	cmd := redis.NewCmd(b.ctx, args...)
	b.cmds, b.unread = append(b.cmds, cmd), append(b.unread, sent{cmd, accept})
}

// Commands returns the commands that add the value's next chunk. There may be none.
func (b *Builder) Commands(ctx context.Context, chunk value.Chunk) []redis.Cmder {
	b.readReplies()
	out := batch{Builder: b, ctx: ctx}
	for _, part := range chunk.Parts {
		b.of = part.Kind.Type()
		switch part.Kind {
		case value.StringBytes:
			out.addBytes(part.Number(0), part.Items[1])
		case value.ListItems:
			b.length += int64(len(part.Items))
			out.send(nil, withItems(part.Items, "rpush", b.key)...)
		case value.SetMembers:
			out.send(b.countNew, withItems(part.Items, "sadd", b.key)...)
		case value.ScoredMembers:
			args := withItems(part.Items, "zadd", b.key)
			for i := 2; i < len(args); i += 2 {
				args[i], args[i+1] = args[i+1], args[i]
			}
			out.send(b.countNew, args...)
		case value.HashFields:
			out.send(b.countNew, withItems(part.Items, "hset", b.key)...)
		case value.ExpiringFields:
			out.addExpiring(part)
		default:
			out.addToStream(part)
		}
	}
	return out.cmds
}

func withItems(items []string, first ...any) []any {
	args := append(make([]any, 0, len(first)+len(items)), first...)
	for _, item := range items {
		args = append(args, item)
	}
	return args
}

// countNew takes the reply of a command that says how many elements were new. Repeats add
// nothing to the sum, and what an eviction took stays in it.
func (b *Builder) countNew(reply any) bool {
	added, ok := reply.(int64)
	b.length += added
	return ok
}

func (b *Builder) isLength(reply any) bool { return reply == any(b.length) }

func equals[T int64 | string](want T) func(any) bool {
	return func(reply any) bool { return reply == any(want) }
}

// Check returns the commands to send after the last chunk.
func (b *Builder) Check(ctx context.Context) []redis.Cmder {
	b.readReplies()
	b.checked = true
	out := batch{Builder: b, ctx: ctx}
	command, known := value.LengthCommand(b.of)
	switch {
	case !known, b.of == keyspace.Stream && !b.stream.ended:
		b.fail(ErrNotWhole)
		return nil
	case b.of == keyspace.String:
		out.checkString()
	case b.of == keyspace.Hash:
		out.checkHash()
	case b.of == keyspace.Stream:
		out.send(b.isLength, command, b.key)
		out.send(equals[int64](1), "exists", b.key)
	default:
		out.send(b.isLength, command, b.key)
	}
	return out.cmds
}

// Failure returns the first fault in the replies so far, so that a giant can be given up early.
// A reply that is an error is wrapped.
func (b *Builder) Failure() error {
	b.readReplies()
	return b.failure
}

// Err returns nil only if every command, those of [Builder.Check] included, has run and
// succeeded, and the key was whole at the last of them.
func (b *Builder) Err() error {
	if b.Failure() == nil && (!b.checked || len(b.unread) > 0) {
		return errUnfinished
	}
	return b.failure
}

func (b *Builder) readReplies() {
	done := 0
	for _, s := range b.unread {
		reply, err := s.cmd.Result()
		if reply == nil && err == nil {
			break
		}
		done++
		switch {
		case errors.Is(err, redis.Nil), isMissingStream(err), err == nil && s.accept != nil && !s.accept(reply):
			b.fail(ErrNotWhole)
		case err != nil:
			b.fail(fmt.Errorf("%s: %w", s.cmd.Name(), err))
		}
	}
	b.unread = slices.Delete(b.unread, 0, done)
}

func (b *Builder) fail(err error) {
	if b.failure == nil {
		b.failure = err
	}
}
