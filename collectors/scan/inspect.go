package scan

import (
	"context"
	"fmt"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Inspect takes a close look at one key, with a bounded preview of its value. On a server
// without CLIENT NO-TOUCH it resets the key's idle time, after reading it.
func (s *Scanner) Inspect(ctx context.Context, key keyspace.Key) (keyspace.Inspection, error) {
	var found keyspace.Inspection
	site, err := s.topology.Locate(ctx, key)
	if err != nil {
		return found, err
	}
	query := keyspace.Query{EveryDetail: true, EveryType: true}
	records, refused, err := new(sheet).fill(ctx, site, []keyspace.Name{key.Name}, asksOf(site.Node, query))
	switch {
	case err != nil:
		return found, err
	case len(refused) > 0:
		return found, fmt.Errorf("%s: %w", site.Node.Addr, refused[key.Name])
	case len(records) == 0:
		return found, keyspace.ErrNoKey
	}
	details := newDetailer(query, func(string) {})
	details.touch = true
	if err := details.add(ctx, site, records); err != nil {
		return found, err
	}
	found.Record = records[0]
	found.Sampled = false
	return found, preview(ctx, site, &found)
}
