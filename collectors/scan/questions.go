package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// elementsPerCommand is how many sampled elements cost the server as much as a command.
const elementsPerCommand = 8

// questions gathers commands into batches of about a millisecond. A reply that is an error
// leaves its figure unknown. After a failure, nothing more is sent.
type questions struct {
	ctx      context.Context
	site     server.Site
	detailer *detailer

	cmds    []redis.Cmder
	answers []func()
	cost    int
	err     error
}

func (q *questions) text(answer func(string), args ...any) {
	cmd := redis.NewStringCmd(q.ctx, args...)
	q.ask(cmd, 1, func() { answer(cmd.Val()) })
}

func (q *questions) number(cost int, answer func(int64), args ...any) {
	cmd := redis.NewIntCmd(q.ctx, args...)
	q.ask(cmd, cost, func() { answer(cmd.Val()) })
}

func (q *questions) resize(r *keyspace.Record, samples int64) {
	const smallestElement = 16
	cost := min(samples, r.Bytes/smallestElement) / elementsPerCommand
	q.number(int(cost), func(bytes int64) { r.Bytes = bytes }, "memory", "usage", string(r.Name), "samples", samples)
}

func (q *questions) ask(cmd redis.Cmder, cost int, answer func()) {
	if !q.permitted(cmd) {
		return
	}
	q.cmds, q.answers, q.cost = append(q.cmds, cmd), append(q.answers, answer), q.cost+cost
	if q.cost >= 2*min(batchKeys, batchLimit(q.site.Node)) {
		q.flush()
	}
}

// permitted tries the first command of each name alone, so that a denied one is sent only once.
func (q *questions) permitted(cmd redis.Cmder) bool {
	d := q.detailer
	d.trying.Lock()
	defer d.trying.Unlock()
	name := cmd.Args()[0].(string)
	permitted, tried := d.permitted[name]
	if tried || q.err != nil {
		return permitted
	}
	if q.err = q.site.Work(q.ctx, cmd); q.err != nil {
		return false
	}
	if permitted = !server.IsDenied(cmd.Err()) || server.IsKeyDenied(cmd.Err()); !permitted {
		d.note(strings.ToUpper(name) + " is not permitted, so what it tells is unknown")
	}
	d.permitted[name] = permitted
	return permitted
}

func (q *questions) flush() {
	if q.err == nil && len(q.cmds) > 0 {
		q.err = q.site.Work(q.ctx, q.cmds...)
	}
	for i, cmd := range q.cmds {
		switch err := cmd.Err(); {
		case q.err != nil:
		case err == nil:
			q.answers[i]()
		case server.StateOf(err) != server.Healthy:
			q.err = fmt.Errorf("%s: %w", q.site.Node.Addr, err)
		}
	}
	q.cmds, q.answers, q.cost = q.cmds[:0], q.answers[:0], 0
}
