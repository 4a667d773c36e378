package doctor

import (
	"math/rand/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// longName is where a name is too long for a lock, a queue or a typical key of its group.
const longName = 1024

// notables picks out, in bounded memory, the single keys that rules need besides the groups.
type notables struct {
	// drawn is a sample in which a key's chance follows its size, so that every group that
	// holds much of the memory is in it.
	drawn, large, queues shortlist
	random               *rand.Rand
	locks                []*lockFamily
	kin                  map[kinship]*lockFamily
}

func newNotables() *notables {
	return &notables{
		drawn: shortlist{limit: 1024}, large: shortlist{limit: 16}, queues: shortlist{limit: 64},
		random: rand.New(rand.NewPCG(1, 1)), kin: map[kinship]*lockFamily{},
	}
}

func (n *notables) add(r *keyspace.Record) {
	size := float64(r.Bytes)
	if r.Type != keyspace.String && r.Elements.Value > bigElements {
		n.large.offer(r, max(size, bigBytes))
	} else if r.Bytes >= largeBytes {
		n.large.offer(r, size)
	}
	if len(r.Name) > longName {
		return
	}
	n.drawn.offer(r, size/(1-n.random.Float64()))
	if size > n.queues.floor && mayBeDelayQueue(r) {
		n.queues.offer(r, size)
	}
	if keyspace.LooksLikeLock(r.Name) {
		n.addLock(r)
	}
}

func (n *notables) addLock(r *keyspace.Record) {
	kin := kinshipOf(r)
	if n.kin[kin] == nil {
		if len(n.locks) == maxLockFamilies {
			return
		}
		n.kin[kin] = &lockFamily{}
		n.locks = append(n.locks, n.kin[kin])
	}
	n.kin[kin].add(r)
}
