package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	maxLockFamilies = 256
	locksKept       = 16
)

// kinship is what sibling locks share: order:7:lock and order:abc:lock, or lock:a and lock:b.
type kinship struct {
	db          int
	start, lock keyspace.Group
}

func kinshipOf(r *keyspace.Record) kinship {
	segments := strings.Split(string(r.Name), ":")
	lock := max(0, slices.IndexFunc(segments, func(s string) bool { return keyspace.LooksLikeLock(keyspace.Name(s)) }))
	return kinship{r.DB, keyspace.GroupOf(keyspace.Name(segments[0])), keyspace.GroupOf(keyspace.Name(segments[lock]))}
}

// lockFamily is some sibling locks, with the first few of each sort.
type lockFamily struct {
	withTTL, withoutTTL int64
	expiring, lasting   []keyspace.Record
}

func (l *lockFamily) add(r *keyspace.Record) {
	count, kept := &l.withoutTTL, &l.lasting
	if r.HasTTL() {
		count, kept = &l.withTTL, &l.expiring
	}
	if *count++; len(*kept) < locksKept {
		*kept = append(*kept, keep(r))
	}
}

func (l *lockFamily) suspects() []keyspace.Record {
	if l.withTTL == 0 {
		return nil
	}
	return l.lasting
}

func stuckLock(e *evidence) *Finding {
	f := &Finding{
		Severity: Warning,
		Remedy:   "Ask its owner whether the holder still runs, and only then delete it by name. Take locks with SET NX PX, in one command.",
	}
	var stuck []keyspace.Record
	for _, family := range e.keys.locks {
		held := slices.DeleteFunc(e.keys.current(family.suspects()), func(r keyspace.Record) bool { return r.HasTTL() })
		if len(held) > 0 && len(f.Evidence) < listed {
			f.note("%s has no TTL; of its kind, %d have one and %d do not", nameOfKey(held[0]), family.withTTL, family.withoutTTL)
		}
		stuck = append(stuck, held...)
	}
	if len(stuck) == 0 {
		return nil
	}
	f.Summary = fmt.Sprintf("Lock %s has no TTL while its siblings do, so it may never be released.", nameOfKey(stuck[0]))
	f.Selector = selectKeys(stuck...)
	return f
}

func evictableLocks(e *evidence, n *node) *Finding {
	if e.keys == nil || !n.evicting() {
		return nil
	}
	var exposed []keyspace.Record
	for _, family := range e.keys.locks {
		exposed = append(exposed, family.expiring...)
		if !n.volatile() {
			exposed = append(exposed, family.lasting...)
		}
	}
	owner := e.keys.owner(n)
	if exposed = slices.DeleteFunc(exposed, func(r keyspace.Record) bool { return r.Node != owner }); len(exposed) == 0 {
		return nil
	}
	f := &Finding{
		Severity: Warning,
		Summary:  fmt.Sprintf("Locks such as %s live on a server that is evicting: an evicted lock gets a second holder.", nameOfKey(exposed[0])),
		Remedy:   "Keep locks on a separate server with the noeviction policy.",
		Selector: &keyspace.Selector{},
	}
	for _, r := range exposed {
		group := keyspace.GroupOf(r.Name)
		if !slices.ContainsFunc(f.Selector.Groups, func(g keyspace.GroupRule) bool { return g.Group == group }) {
			f.Selector.Groups = append(f.Selector.Groups, keyspace.GroupRule{Group: group})
		}
	}
	f.note("lock-like names: %s", f.Selector)
	f.notePressure(n)
	return f
}
