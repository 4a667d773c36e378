package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

var errListFull = errors.New("the list is full")

// List scans for the selected keys that pass the filter, and stops at the limit. The largest
// of those that it found comes first.
func (s *Session) List(ctx context.Context, within *keyspace.Selector, filter keyspace.Filter, limit int, watch func(keyspace.Progress)) ([]keyspace.Record, error) {
	query := keyspace.Query{DB: s.options.DB, Selector: within, EveryDetail: true}
	if filter.Text != "" {
		// SCAN takes one pattern. Keys that have the text but lie outside are not worth every detail.
		query.Selector = &keyspace.Selector{Patterns: []keyspace.Pattern{keyspace.Containing(keyspace.ParseName(filter.Text))}}
		query.EveryDetail, query.EveryType = !within.HasNames(), true
	}
	var found []keyspace.Record
	seen := map[keyspace.Key]bool{}
	err := s.keys().Stream(ctx, query, func(batch keyspace.Batch) error {
		watch(batch.Progress)
		for _, record := range batch.Records {
			if seen[record.Key()] || !filter.Shows(&record) || !within.Match(&record) {
				continue
			}
			record.Name = keyspace.Name(strings.Clone(string(record.Name)))
			if seen[record.Key()], found = true, append(found, record); len(found) == limit {
				return errListFull
			}
		}
		return nil
	})
	if err != nil && len(found) < limit {
		return nil, err
	}
	slices.SortFunc(found, func(a, b keyspace.Record) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name))
	})
	return found, nil
}
