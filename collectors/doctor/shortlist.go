package doctor

import (
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// shortlist keeps the records of highest priority.
type shortlist struct {
	limit   int
	entries []entry
	// floor is the highest priority that has been dropped.
	floor float64
}

type entry struct {
	keyspace.Record
	priority float64
}

// keep copies a record out of its batch.
func keep(r *keyspace.Record) keyspace.Record {
	kept := *r
	kept.Name = keyspace.Name(strings.Clone(string(r.Name)))
	return kept
}

func (s *shortlist) offer(r *keyspace.Record, priority float64) {
	if priority <= s.floor {
		return
	}
	if s.entries = append(s.entries, entry{keep(r), priority}); len(s.entries) >= 2*s.limit {
		s.trim()
	}
}

func (s *shortlist) trim() {
	slices.SortFunc(s.entries, largestFirst(func(e entry) float64 { return e.priority }))
	if len(s.entries) > s.limit {
		s.floor = s.entries[s.limit].priority
		s.entries = slices.Delete(s.entries, s.limit, len(s.entries))
	}
}

// records returns the list, the highest priority first.
func (s *shortlist) records() []keyspace.Record {
	s.trim()
	records := make([]keyspace.Record, len(s.entries))
	for i, e := range s.entries {
		records[i] = e.Record
	}
	return records
}
