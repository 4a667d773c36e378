package actions

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// status is where a task stands within one round of its wave.
type status int

const (
	// active tasks go on to the next step.
	active status = iota
	// changed and redirected tasks start again in the next round.
	changed
	redirected
	// halted tasks met a fault of the whole server, and end the wave.
	halted
	decided
)

// task is one key on its way through a wave.
type task struct {
	journal.Entry
	status  status
	verdict journal.Verdict
	cause   error
	changes int
	// stray is set once the topology has been wrong about the key.
	stray bool

	site   server.Site
	record keyspace.Record
	// large values are handled in chunks, one key at a time.
	large bool
	// fetched is set if the value was read along with the record.
	fetched bool
	saved   journal.Saved
	place   journal.Place
	// fingerprint is that of the value, once it has been needed.
	fingerprint string

	// earlier is set if an interrupted wave may have written the key.
	earlier *journal.Open
	// maybeWritten is set from when a write to the key is sent, until it is known not to have happened.
	maybeWritten bool
	// hidden is set while the key is under its holding name.
	hidden bool

	// to is where the value is written, by a move or an undo.
	to server.Site
	// occupied: the name exists there. staged: the value waits there under a working name.
	// arrived: it is there under its own. touched: something of ours may be there.
	occupied, staged, arrived, touched bool
	// lastCopy is the fingerprint of a copy that an earlier round left in place of another value.
	lastCopy string
	// remark is something to tell the user even if the key is done.
	remark string
}

func (t *task) decide(outcome journal.Outcome, reason string) {
	t.status, t.verdict = decided, journal.Verdict{Outcome: outcome, Reason: reason}
}

func (t *task) skip(reason string) { t.decide(journal.Skipped, reason) }
func (t *task) gone()              { t.decide(journal.Gone, "") }
func (t *task) halt(cause error)   { t.status, t.cause = halted, cause }

// refused handles the server's refusal of one command on the key.
func (t *task) refused(reply error) {
	switch {
	case server.IsRedirect(reply):
		t.status, t.cause, t.stray = redirected, reply, true
	case replyHas(reply, "WRONGTYPE"):
		t.status = changed
	case replyHas(reply, "READONLY"):
		t.halt(fmt.Errorf("%w: %w", errDemoted, reply))
	case isSickness(reply), server.IsDenied(reply) && !server.IsKeyDenied(reply):
		t.halt(reply)
	case replyHas(reply, "OOM "):
		t.decide(journal.Failed, reasonFull)
	default:
		t.decide(journal.Failed, keyspace.Spell(reply.Error()))
	}
}

// absorb treats err as a refusal if it is the server's reply, and returns any other error.
func (t *task) absorb(err error) error {
	if !isRefusal(err) {
		return err
	}
	t.refused(err)
	return nil
}

// isRefusal reports whether the server answered, and so is known not to have done what it refused.
func isRefusal(err error) bool {
	_, lost := errors.AsType[*server.LinkError](err)
	return !lost && server.IsReply(err)
}

// replyHas looks anywhere in a reply, since a script on Redis 6.2 puts its own words first.
func replyHas(err error, words ...string) bool {
	reply, isReply := errors.AsType[redis.Error](err)
	for _, word := range words {
		if isReply && strings.Contains(reply.Error(), word) {
			return true
		}
	}
	return false
}

// isSickness reports whether a reply shows a state of the whole server that may pass.
func isSickness(err error) bool {
	return server.StateOf(err) != server.Healthy || replyHas(err, "MISCONF", "NOREPLICAS")
}

func pick(tasks []*task, wanted func(*task) bool) []*task {
	picked := make([]*task, 0, len(tasks))
	for _, t := range tasks {
		if wanted(t) {
			picked = append(picked, t)
		}
	}
	return picked
}

func actives(tasks []*task) []*task {
	return pick(tasks, func(t *task) bool { return t.status == active })
}

func namesOf(tasks []*task) []keyspace.Name {
	names := make([]keyspace.Name, len(tasks))
	for i, t := range tasks {
		names[i] = t.Name
	}
	return names
}

// groupBy splits the active tasks by site, keeping their order.
func groupBy(tasks []*task, siteOf func(*task) server.Site) map[server.Site][]*task {
	groups := map[server.Site][]*task{}
	for _, t := range actives(tasks) {
		site := siteOf(t)
		groups[site] = append(groups[site], t)
	}
	return groups
}

// batches cuts tasks into runs whose cost is within the limit, or that hold one task.
func batches(tasks []*task, cost func(*task) int64, limit func() int64) iter.Seq[[]*task] {
	return func(yield func([]*task) bool) {
		for len(tasks) > 0 {
			size, left := 1, limit()-cost(tasks[0])
			for ; size < len(tasks) && cost(tasks[size]) <= left; size++ {
				left -= cost(tasks[size])
			}
			if !yield(tasks[:size]) {
				return
			}
			tasks = tasks[size:]
		}
	}
}
