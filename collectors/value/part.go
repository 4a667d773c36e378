package value

import (
	"math"
	"strconv"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Part is a run of items of one kind. Numbers and ids are decimal text, as the protocol has them.
type Part struct {
	Kind  Kind
	Items []string
}

// Kind says what the items of a part mean. The numbers are stored, and never change.
type Kind byte

// The kinds, each with its items. Instants are Unix milliseconds on the source's clock.
//
// A stream is its groups and consumers, then its entries and pending entries merged in the
// order of their ids, then its end. An entry comes before its pending entries, and is missing
// if it was deleted while pending.
const (
	// StringBytes: the length of the whole string, its next bytes.
	StringBytes Kind = 1
	// ListItems: the next elements.
	ListItems Kind = 2
	// SetMembers: members, which may repeat earlier ones.
	SetMembers Kind = 3
	// ScoredMembers: pairs of member and score.
	ScoredMembers Kind = 4
	// HashFields: pairs of field and value, which may repeat earlier ones.
	HashFields Kind = 5
	// ExpiringFields: triples of field, value and the instant when the field expires.
	ExpiringFields Kind = 6
	// StreamGroup: name, last delivered id, entries read (empty if unknown).
	StreamGroup Kind = 7
	// StreamConsumer: group, name.
	StreamConsumer Kind = 8
	// StreamEntry: id, then pairs of field and value.
	StreamEntry Kind = 9
	// StreamPending: id, group, consumer, instant of delivery, count of deliveries. The
	// consumer and the instant are empty for an entry that was released with XNACK.
	StreamPending Kind = 10
	// StreamEnd: last id, entries ever added, greatest deleted id (both empty before Redis 7).
	StreamEnd Kind = 11
)

// layout is a kind's items: those of head once, then those of row at least once.
type layout struct {
	of        keyspace.Type
	head, row []func(item string) bool
}

type items = []func(item string) bool

var layouts = map[Kind]layout{
	StringBytes:    {of: keyspace.String, head: items{isCount, isText}},
	ListItems:      {of: keyspace.List, row: items{isText}},
	SetMembers:     {of: keyspace.Set, row: items{isText}},
	ScoredMembers:  {of: keyspace.SortedSet, row: items{isText, isScore}},
	HashFields:     {of: keyspace.Hash, row: items{isText, isText}},
	ExpiringFields: {of: keyspace.Hash, row: items{isText, isText, isCount}},
	StreamGroup:    {of: keyspace.Stream, head: items{isText, isID, orEmpty(isCount)}},
	StreamConsumer: {of: keyspace.Stream, head: items{isText, isText}},
	StreamEntry:    {of: keyspace.Stream, head: items{isID}, row: items{isText, isText}},
	StreamPending:  {of: keyspace.Stream, head: items{isID, isText, isText, orEmpty(isCount), isCount}},
	StreamEnd:      {of: keyspace.Stream, head: items{isID, orEmpty(isCount), orEmpty(isID)}},
}

// Type returns the type of the values that have parts of this kind.
func (k Kind) Type() keyspace.Type { return layouts[k].of }

// Number returns an item that its kind says is a whole number.
func (p Part) Number(index int) int64 {
	n, _ := strconv.ParseInt(p.Items[index], 10, 64)
	return n
}

func (p Part) wellFormed() bool {
	layout, known := layouts[p.Kind]
	rest := len(p.Items) - len(layout.head)
	if !known || layout.row == nil && rest != 0 || layout.row != nil && (rest <= 0 || rest%len(layout.row) != 0) {
		return false
	}
	for i, valid := range layout.head {
		if !valid(p.Items[i]) {
			return false
		}
	}
	for i, item := range p.Items[len(layout.head):] {
		if !layout.row[i%len(layout.row)](item) {
			return false
		}
	}
	return true
}

func isText(string) bool { return true }

func isCount(item string) bool {
	_, err := strconv.ParseUint(item, 10, 63)
	return err == nil
}

func isScore(item string) bool {
	score, err := strconv.ParseFloat(item, 64)
	return err == nil && !math.IsNaN(score)
}

func isID(item string) bool {
	_, ok := parseID(item)
	return ok
}

func orEmpty(valid func(string) bool) func(string) bool {
	return func(item string) bool { return item == "" || valid(item) }
}
