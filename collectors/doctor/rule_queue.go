package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const overdueAfter = time.Minute

// archives are where job libraries keep what is over. Old timestamps are normal there.
var archives = []string{"complete", "finish", "fail", "dead", "done", "archive", "history", "processed", "dlq", "cancel"}

// mayBeDelayQueue goes by the name, and by the type if that is known.
func mayBeDelayQueue(r *keyspace.Record) bool {
	if r.Type != "" && r.Type != keyspace.SortedSet || !keyspace.LooksLikeQueue(r.Name) {
		return false
	}
	name := strings.ToLower(string(r.Name))
	return strings.Contains(name, "redisson_delay_queue_timeout") || !slices.ContainsFunc(archives, func(word string) bool { return strings.Contains(name, word) })
}

// queue is a sorted set with times for scores, and its last few depths, oldest first.
type queue struct {
	keyspace.Record
	depths []depth
}

// depth is a queue at one moment.
type depth struct {
	at      time.Time
	overdue int64
	// late is how long ago its first item was due.
	late time.Duration
}

func (q queue) now() depth { return q.depths[len(q.depths)-1] }

// stuck reports whether the queue had overdue items, and has no fewer now.
func (q queue) stuck() bool {
	return len(q.depths) > 1 && q.depths[0].overdue > 0 && q.now().overdue >= q.depths[0].overdue
}

func queueBacklog(e *evidence) *Finding {
	const manyOverdue = 1000
	stuck := slices.DeleteFunc(slices.Clone(e.keys.queues), func(q queue) bool { return !q.stuck() })
	if len(stuck) == 0 {
		return nil
	}
	slices.SortStableFunc(stuck, largestFirst(func(q queue) int64 { return q.now().overdue }))
	top := stuck[0]
	f := &Finding{
		Severity: Warning.raisedIf(top.now().overdue >= manyOverdue),
		Summary: fmt.Sprintf("Delay queue %s is not draining: it has %s overdue, the oldest by %s.",
			nameOfKey(top.Record), counted(top.now().overdue, "item"), units.Duration(top.now().late)),
		Remedy: "Repair its consumers, or shard the queue if they cannot keep up. Do not delete it: each item is work that has not been done.",
	}
	var records []keyspace.Record
	for i, q := range stuck {
		if records = append(records, q.Record); i < listed {
			f.note("%s: %s overdue by a minute or more; the count was %s, %s earlier", nameOfKey(q.Record),
				counted(q.now().overdue, "item"), units.Count(q.depths[0].overdue), units.Duration(q.now().at.Sub(q.depths[0].at)))
		}
	}
	f.Selector = selectKeys(records...)
	return f
}
