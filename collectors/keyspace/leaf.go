package keyspace

import "slices"

// MaxMembers is how many of a group's largest keys are kept, both with and without a TTL.
const MaxMembers = 30

// leaf is what is known of one group. Keys with and without a TTL are kept apart, so that
// either can be shown alone.
type leaf struct {
	// tallies is indexed like Tree.nodes.
	tallies []Tally
	halves  [2]*half
	// idAt is where the number starts in the names of a group with one id, and otherwise -1.
	idAt int
	// frozen is a copy for snapshots to share, and nil once the leaf has changed.
	frozen *leaf
}

type half struct {
	detail  Detail
	members ranking
}

const (
	withoutTTL = iota
	withTTL
)

func halfOf(r *Record) int {
	if r.HasTTL() {
		return withTTL
	}
	return withoutTTL
}

func (l *leaf) tally(node int) *Tally {
	if node >= len(l.tallies) {
		l.tallies = append(l.tallies, make([]Tally, node+1-len(l.tallies))...)
	}
	return &l.tallies[node]
}

func (l *leaf) half(which int) *half {
	if l.halves[which] == nil {
		l.halves[which] = &half{}
	}
	return l.halves[which]
}

func (l *leaf) add(r *Record, node int, room *allowance) {
	l.frozen = nil
	l.tally(node).add(r)
	h := l.half(halfOf(r))
	h.detail.add(r)
	h.members.offer(r, MaxMembers, room)
	if l.idAt >= 0 && l.idAt < len(r.Name) {
		if id, ok := leadingNumber(string(r.Name[l.idAt:])); ok {
			h.detail.IDs.add(id)
		}
	}
}

func leadingNumber(text string) (number int64, ok bool) {
	const fitsInt64 = 18
	digits := 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		number = 10*number + int64(text[digits]-'0')
	}
	return number, digits > 0 && digits <= fitsInt64
}

func (l *leaf) absorb(other *leaf, room *allowance) {
	l.frozen = nil
	for node, tally := range other.tallies {
		sum := l.tally(node)
		*sum = sum.Plus(tally)
	}
	for which, h := range other.halves {
		if h != nil {
			l.half(which).detail.merge(&h.detail)
			l.half(which).members.absorb(&h.members, MaxMembers, room)
		}
	}
}

func (l *leaf) freeze() *leaf {
	if l.frozen == nil {
		l.frozen = &leaf{tallies: slices.Clone(l.tallies)}
		for which, h := range l.halves {
			if h != nil {
				copied := *h
				copied.detail.Forms, copied.members.records = slices.Clone(h.detail.Forms), slices.Clone(h.members.records)
				l.frozen.halves[which] = &copied
			}
		}
	}
	return l.frozen
}
