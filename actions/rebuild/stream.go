package rebuild

import (
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/value"
)

type streamState struct {
	created, ended bool
	newest         string
	// standIn is set if the newest entry only stands in for one that was deleted while pending.
	standIn bool
	// counted holds the groups that know how many entries they have read. Servers cap that
	// figure at the entries added so far, so it is set last.
	counted []countedGroup
}

type countedGroup struct {
	name, delivered string
	read            int64
}

// addToStream writes one part. Only the first command can create the stream, so every command
// after an eviction fails.
func (b *batch) addToStream(part value.Part) {
	state, items := &b.stream, part.Items
	if !state.created {
		state.created = true
		b.send(nil, "xgroup", "create", b.key, "rdtop", "0", "mkstream")
		b.send(equals[int64](1), "xgroup", "destroy", b.key, "rdtop")
	}
	switch part.Kind {
	case value.StreamGroup:
		b.send(nil, "xgroup", "create", b.key, items[0], items[1])
		if items[2] != "" && b.options.StreamCounters {
			state.counted = append(state.counted, countedGroup{strings.Clone(items[0]), strings.Clone(items[1]), part.Number(2)})
		}
	case value.StreamConsumer:
		b.send(nil, "xgroup", "createconsumer", b.key, items[0], items[1])
	case value.StreamEntry:
		b.addEntry(items)
		b.length++
	case value.StreamPending:
		b.addPending(part)
	case value.StreamEnd:
		b.endStream(items)
	}
}

func (b *batch) addEntry(items []string) {
	b.dropStandIn()
	b.stream.newest = strings.Clone(items[0])
	b.send(nil, withItems(items, "xadd", b.key, "nomkstream")...)
}

// dropStandIn trims where it can, since XDEL also sets the stream's greatest deleted id, which
// nothing can clear. A gap after a real entry came from XDEL at the source too.
func (b *batch) dropStandIn() {
	switch {
	case !b.stream.standIn:
	case b.length == 0:
		b.send(equals[int64](1), "xtrim", b.key, "maxlen", 0)
	default:
		b.send(equals[int64](1), "xdel", b.key, b.stream.newest)
	}
	b.stream.standIn = false
}

func (b *batch) addPending(part value.Part) {
	id, group, consumer, deliveries := part.Items[0], part.Items[1], part.Items[2], part.Items[4]
	if id != b.stream.newest {
		b.addEntry([]string{id, "", ""})
		b.stream.standIn = true
	}
	if released := part.Items[3] == ""; released && b.options.ReleasedEntries {
		b.send(equals[int64](1), "xnack", b.key, group, "fail", "ids", 1, id, "retrycount", deliveries, "force")
		return
	}
	delivered := max(part.Number(3)+b.options.Shift, 1)
	b.send(hasOneID, "xclaim", b.key, group, consumer, 0, id, "time", delivered, "retrycount", deliveries, "force", "justid")
}

func hasOneID(reply any) bool {
	ids, _ := reply.([]any)
	return len(ids) == 1
}

func (b *batch) endStream(items []string) {
	b.dropStandIn()
	args := []any{"xsetid", b.key, items[0]}
	if items[1] != "" && b.options.StreamCounters {
		args = append(args, "entriesadded", items[1], "maxdeletedid", items[2])
	}
	b.send(nil, args...)
	for _, group := range b.stream.counted {
		b.send(nil, "xgroup", "setid", b.key, group.name, group.delivered, "entriesread", group.read)
	}
	b.stream.counted, b.stream.ended = nil, true
}

// isMissingStream recognises how XCLAIM, XSETID and XGROUP say that there is no such stream.
func isMissingStream(err error) bool {
	return redis.HasErrorPrefix(err, "NOGROUP") || redis.HasErrorPrefix(err, "no such key") ||
		redis.HasErrorPrefix(err, "The XGROUP subcommand requires the key to exist")
}
