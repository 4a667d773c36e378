package scan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// A slot is crowded if it holds one key in crowdedShare of its node's, and crowdedKeys or more.
	crowdedShare = 200
	crowdedKeys  = 100
	// A database below divideFrom keys is scanned whole before an estimate matters.
	divideFrom = 5000
)

// stretch is a range of hash slots in one database, with a cursor of its own. Most databases
// are one stretch.
type stretch struct {
	part        *part
	first, last int
	size        int64

	cursor uint64
	listed int64
	done   bool
}

func (s *stretch) whole() bool { return s.first == 0 && s.last == server.Slots-1 }

func (s *stretch) covered() float64 { return float64(s.listed) / float64(max(s.size, 1)) }

func (s *stretch) holds(name keyspace.Name) bool {
	if s.whole() {
		return true
	}
	slot := server.Slot(name)
	return s.first <= slot && slot <= s.last
}

func (s *stretch) moveTo(cursor uint64) {
	s.cursor, s.done = cursor, cursor == 0 || int(cursor%server.Slots) > s.last
}

// limit keeps a page within the sample, and a stretch from getting far ahead of its neighbours.
func (s *stretch) limit(count int64, share float64) int64 {
	if !s.whole() {
		count = min(count, max(s.size/crowdedShare, s.listed/4, firstPage))
	}
	if !math.IsInf(share, 1) {
		count = min(count, max(int64(share*float64(s.size))-s.listed, firstPage))
	}
	return count
}

// divide cuts a database into stretches. Recent cluster nodes scan slot by slot, so a hash tag
// that crowds keys of one kind into a slot would be all of an early sample, or none of it.
// Each crowded slot becomes a stretch, and so does each run of slots between them.
func divide(ctx context.Context, site server.Site, p *part, keys int64) ([]*stretch, error) {
	whole := []*stretch{{part: p, last: server.Slots - 1, size: keys}}
	if !site.Node.Clustered() || keys < divideFrom {
		return whole, nil
	}
	if bySlot, err := scansBySlot(ctx, site); err != nil || !bySlot {
		return whole, err
	}
	sizes, err := slotSizes(ctx, site)
	if err != nil || sizes == nil {
		return whole, err
	}
	var stretches []*stretch
	afterCrowded := true
	for slot, size := range sizes {
		crowded := size >= max(keys/crowdedShare, crowdedKeys)
		if crowded || afterCrowded {
			stretches = append(stretches, &stretch{part: p, first: slot, cursor: uint64(slot)})
		}
		current := stretches[len(stretches)-1]
		current.last, current.size, afterCrowded = slot, current.size+size, crowded
	}
	return stretches, nil
}

// scansBySlot reports whether the node keeps the slot in its cursor's low bits, as Redis 7.4
// and Valkey 8 began to. No server promises that, and a wrong answer would lose keys, so it is
// also seen for itself: a cursor that names a slot starts there, and never looks back.
func scansBySlot(ctx context.Context, site server.Site) (bool, error) {
	const looked = 16
	if info := site.Node.Last().Info; !info.AtLeast("redis_version", 7, 4) && !info.AtLeast("valkey_version", 8, 0) {
		return false, nil
	}
	var err error
	look := func(from int) (slots []int, inOrder bool) {
		scan := redis.NewScanCmd(ctx, nil, "scan", from, "count", looked)
		err = cmp.Or(err, site.Work(ctx, scan))
		names, next := scan.Val()
		slots = []int{from}
		for _, name := range names {
			slots = append(slots, server.Slot(keyspace.Name(name)))
		}
		inOrder = slices.IsSorted(slots) && (next == 0 || int(next%server.Slots) >= slots[len(slots)-1])
		return slots[1:], inOrder && err == nil
	}
	slots, inOrder := look(0)
	if !inOrder || len(slots) == 0 {
		return false, err
	}
	seen := slots[len(slots)-1]
	if slots, inOrder = look(seen); !inOrder || len(slots) == 0 || slots[0] != seen {
		return false, err
	}
	_, inOrder = look(seen + 1)
	return inOrder, err
}

// slotSizes counts the keys in every slot. It returns nothing if that is not permitted.
func slotSizes(ctx context.Context, site server.Site) ([]int64, error) {
	sizes := make([]int64, 0, server.Slots)
	for batch := 1; len(sizes) < server.Slots; batch = min(batchLimit(site.Node), server.Slots-len(sizes)) {
		cmds := make([]redis.Cmder, batch)
		for i := range cmds {
			cmds[i] = redis.NewIntCmd(ctx, "cluster", "countkeysinslot", len(sizes)+i)
		}
		if err := site.Work(ctx, cmds...); err != nil || cmds[0].Err() != nil {
			return nil, err
		}
		for _, cmd := range cmds {
			sizes = append(sizes, cmd.(*redis.IntCmd).Val())
		}
	}
	return sizes, nil
}
