package scan

import (
	"context"
	"fmt"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// maxChases is how often a key is followed from node to node.
const maxChases = 6

// examine returns the records of the named keys that the selector matches, following those
// that have moved. They are valid until the sheet is used again.
func (s *shard) examine(ctx context.Context, form *sheet, site server.Site, names []keyspace.Name) ([]keyspace.Record, error) {
	var records []keyspace.Record
	var forbidden, strayed int64
	pending := map[server.Site][]keyspace.Name{site: names}
	for chase := 0; len(pending) > 0; chase++ {
		moved := map[keyspace.Name]*server.Node{}
		for site, names := range pending {
			found, refused, err := s.examineAt(ctx, form, site, names)
			if err != nil {
				return nil, err
			}
			if chase == 0 {
				records, form = found, &sheet{}
			} else {
				records = append(records, found...)
			}
			for name, refusal := range refused {
				switch {
				case server.IsKeyDenied(refusal):
					s.access.learn(name, false)
					forbidden++
				case server.IsRedirect(refusal) && server.StateOf(refusal) == server.Healthy:
					moved[name] = site.Node
				default:
					return nil, fmt.Errorf("%s: %w", site.Node.Addr, refusal)
				}
			}
		}
		if chase == maxChases {
			strayed += int64(len(moved))
			break
		}
		var lost int64
		pending, lost = s.locate(ctx, site.DB, moved)
		strayed += lost
	}
	s.update(func() { s.forbidden, s.strayed = s.forbidden+forbidden, s.strayed+strayed })
	return records, nil
}

func (s *shard) examineAt(ctx context.Context, form *sheet, site server.Site, names []keyspace.Name) ([]keyspace.Record, Refusals, error) {
	records, refused, err := form.fill(ctx, site, names, asksOf(site.Node, s.query))
	if err != nil {
		return nil, nil, err
	}
	for i := range records {
		records[i].Node = s.label
		s.access.learn(records[i].Name, true)
	}
	// The details can correct a size, so only the other conditions are checked before them.
	early := s.query.Selector.Conditions
	early.MinSize = 0
	if early != (keyspace.Conditions{}) {
		records = keep(records, early.Match)
	}
	if err := s.details.add(ctx, site, records); err != nil {
		return nil, nil, err
	}
	return keep(records, s.query.Selector.Match), refused, nil
}

func keep(records []keyspace.Record, match func(*keyspace.Record) bool) []keyspace.Record {
	kept := 0
	for i := range records {
		if match(&records[i]) {
			records[kept] = records[i]
			kept++
		}
	}
	return records[:kept]
}

// locate finds the sites of keys that were turned away, and counts those that have none. After
// a failover that is every key, so a key is looked for only if a fresh layout does not place it.
func (s *shard) locate(ctx context.Context, db int, turnedAway map[keyspace.Name]*server.Node) (sites map[server.Site][]keyspace.Name, lost int64) {
	if len(turnedAway) == 0 || s.topology.Target.OneNode {
		return nil, int64(len(turnedAway))
	}
	if s.total == 0 {
		s.noteReshaped()
	}
	// If no node tells the layout, Locate says why for each slot.
	_ = s.topology.Refresh(ctx)
	sites = map[server.Site][]keyspace.Name{}
	hopeless := map[int]bool{}
	for name, by := range turnedAway {
		key, slot := keyspace.Key{DB: db, Name: name}, server.Slot(name)
		site, err := s.topology.Site(key)
		if err == nil && site.Node == by && !hopeless[slot] {
			site, err = s.topology.Locate(ctx, key)
		}
		if hopeless[slot] = hopeless[slot] || err != nil; hopeless[slot] {
			lost++
		} else {
			sites[site] = append(sites[site], name)
		}
	}
	return sites, lost
}
