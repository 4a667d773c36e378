package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	maxExamples = 3
	maxListed   = 20
	recentUse   = time.Hour
)

// findings is what planning learnt about the keys, beyond their list.
type findings struct {
	dbs map[int]bool
	// seen counts the keys admitted, repeats included, and noTTL those of them without a TTL,
	// which is known only for a destination that may evict.
	seen, noTTL int64
	// sampled counts the keys of a fair sample whose idle time is known, and recent those in use.
	sampled, recent int64
	nameBytes       int64

	// delicate are planned keys that look like locks or queues; the others are left out.
	delicate, spared, protected, sooner nameList
	modelled                            bool
}

// nameList counts names and keeps the first few.
type nameList struct {
	count int64
	first []string
}

func (l *nameList) add(name keyspace.Name) {
	if l.count++; len(l.first) < maxListed {
		l.first = append(l.first, strings.Clone(name.Brief()))
	}
}

// gather writes the plan's file from a scan.
func (p *Plan) gather(ctx context.Context, request *Request, watch func(keyspace.Progress)) (*findings, error) {
	sorter, err := journal.NewSorter(string(p.folder))
	if err != nil {
		return nil, err
	}
	defer sorter.Close()

	found := &findings{dbs: map[int]bool{}}
	protected := p.servers.protected()
	query := keyspace.Query{DB: request.DB, Selector: request.Selector, Lean: request.Action != Expire && !mayEvict(request.To)}
	err = scan.New(p.servers.Source, server.NewThrottle(0)).Stream(ctx, query, func(batch keyspace.Batch) error {
		for i := range batch.Records {
			record := &batch.Records[i]
			if !found.admit(record, request, protected) {
				continue
			}
			p.keepExample(record)
			if err := sorter.Add(journal.Entry{Key: record.Key(), Bytes: record.Bytes}); err != nil {
				return err
			}
		}
		if found.modelled = batch.Progress.Modelled; watch != nil {
			watch(batch.Progress)
		}
		return nil
	})
	if partial, ok := errors.AsType[*keyspace.PartialError](err); ok && ctx.Err() == nil {
		p.manifest.Gap = keyspace.Spell(partial.Cause.Error())
	} else if err != nil {
		return nil, err
	}
	return found, p.freeze(func(add func(journal.Entry) error) error {
		return sorter.Each(func(entry journal.Entry) error {
			found.nameBytes += int64(len(entry.Name))
			return add(entry)
		})
	})
}

// freeze writes the entries that list gives to the plan's file, and counts them.
func (p *Plan) freeze(list func(add func(journal.Entry) error) error) error {
	writer, err := journal.CreatePlan(p.folder.path(planFile))
	if err != nil {
		return err
	}
	err = list(func(entry journal.Entry) error {
		p.Keys, p.Bytes = p.Keys+1, p.Bytes+entry.Bytes
		return writer.Add(entry)
	})
	p.manifest.Counts, p.manifest.PlannedBytes = journal.Counts{Planned: p.Keys, Remaining: p.Keys}, p.Bytes
	return errors.Join(err, writer.Close())
}

func isProtected(name keyspace.Name, protected []keyspace.Name) bool {
	return slices.ContainsFunc(protected, func(prefix keyspace.Name) bool { return strings.HasPrefix(string(name), string(prefix)) })
}

// admit reports whether a selected key belongs in the plan.
func (f *findings) admit(record *keyspace.Record, request *Request, protected []keyspace.Name) bool {
	name := record.Name
	delicate := keyspace.LooksLikeLock(name) || keyspace.LooksLikeQueue(name)
	switch {
	case isWorkingName(name) && (request.Selector.Names == nil || !request.Selector.Names.Has(record.Key())):
		return false
	case isProtected(name, protected):
		f.protected.add(name)
		return false
	case delicate && !request.Selector.HasNames():
		f.spared.add(name)
		return false
	case request.Action == Expire && record.HasTTL() && record.TTL <= request.TTL.Milliseconds():
		f.sooner.add(name)
		return false
	case delicate:
		f.delicate.add(name)
	}
	f.seen++
	f.dbs[record.DB] = true
	if !record.HasTTL() {
		f.noTTL++
	}
	if record.Sampled && record.Idle.Known {
		if f.sampled++; record.Idle.Value < recentUse {
			f.recent++
		}
	}
	return true
}

func (p *Plan) keepExample(record *keyspace.Record) {
	if len(p.Examples) == maxExamples && record.Bytes <= p.Examples[maxExamples-1].Bytes ||
		slices.ContainsFunc(p.Examples, func(kept keyspace.Record) bool { return kept.Key() == record.Key() }) {
		return
	}
	kept := *record
	kept.Name = keyspace.Name(strings.Clone(string(kept.Name)))
	p.Examples = append(p.Examples, kept)
	slices.SortStableFunc(p.Examples, func(a, b keyspace.Record) int { return cmp.Compare(b.Bytes, a.Bytes) })
	p.Examples = p.Examples[:min(len(p.Examples), maxExamples)]
}
