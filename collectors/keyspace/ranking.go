package keyspace

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// ranking holds the largest records offered to it, the largest first. The records never change,
// so snapshots share them.
type ranking struct {
	records []*Record
	// floor is the size that a record must reach to be worth offering.
	floor int64
}

// allowance is the memory, in bytes, that some rankings may still take between them.
type allowance int

const (
	recordCost = 176
	// A ranking may always hold one name this short, so that every group has an example.
	shortName = 256
)

func costOf(r *Record) allowance { return allowance(recordCost + len(r.Name)) }

// offer keeps a copy of the record if it is among the largest.
func (k *ranking) offer(r *Record, limit int, room *allowance) {
	if r.Bytes >= k.floor && k.makeRoom(r, limit, room) {
		kept := *r
		kept.Name = Name(strings.Clone(string(r.Name)))
		k.insert(&kept, limit, room)
	}
}

// makeRoom drops smaller records until this one fits, and reports whether it does.
func (k *ranking) makeRoom(r *Record, limit int, room *allowance) bool {
	for len(k.records) >= limit || *room < costOf(r) {
		if len(k.records) == 0 {
			return len(r.Name) <= shortName
		}
		if k.smallest().Bytes >= r.Bytes {
			return false
		}
		k.dropSmallest(room)
	}
	return true
}

func (k *ranking) smallest() *Record { return k.records[len(k.records)-1] }

func (k *ranking) dropSmallest(room *allowance) {
	*room += costOf(k.smallest())
	k.floor = max(k.floor, k.smallest().Bytes+1)
	k.records = slices.Delete(k.records, len(k.records)-1, len(k.records))
}

func (k *ranking) insert(r *Record, limit int, room *allowance) {
	at := sort.Search(len(k.records), func(i int) bool { return k.records[i].Bytes < r.Bytes })
	k.records = slices.Insert(k.records, at, r)
	*room -= costOf(r)
	if len(k.records) == limit {
		k.floor = k.smallest().Bytes + 1
	}
}

// absorb takes over the records of a ranking that is then thrown away.
func (k *ranking) absorb(other *ranking, limit int, room *allowance) {
	for _, r := range other.records {
		*room += costOf(r)
		if k.makeRoom(r, limit, room) {
			k.insert(r, limit, room)
		}
	}
}

// largest sorts the records in place, and returns copies of the first few, each key once.
func largest(records []*Record, limit int) []Record {
	slices.SortFunc(records, func(a, b *Record) int {
		if a.Bytes != b.Bytes {
			return cmp.Compare(b.Bytes, a.Bytes)
		}
		return cmp.Or(cmp.Compare(a.DB, b.DB), cmp.Compare(a.Name, b.Name))
	})
	var first []Record
	seen := map[Key]bool{}
	for _, r := range records {
		if len(first) == limit {
			break
		}
		if !seen[r.Key()] {
			seen[r.Key()], first = true, append(first, *r)
		}
	}
	return first
}
