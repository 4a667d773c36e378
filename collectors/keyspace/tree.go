package keyspace

import (
	"slices"
	"strings"
)

const (
	// MaxTop is the most keys that can be ranked.
	MaxTop = 10_000

	// A segment with more than maxFanOut values folds. Near the budget, so do ones with fewer.
	maxFanOut = 200
	minFanOut = 6
	// The budget: so many segments of groups, and so many bytes of listed keys.
	maxBranches  = 10_000
	memberBytes  = 8 << 20
	biggestBytes = 12 << 20
)

// Tree sorts records into groups and ranks the biggest, within a fixed budget of memory.
// Its totals are exact whatever it has to fold. It is not safe for concurrent use.
type Tree struct {
	roots map[int]*branch
	nodes []string
	// The place of the last record, since records come in runs.
	root     *branch
	db, node int

	fanOut, branches, budget int
	full                     bool
	memberRoom               allowance

	biggest biggest
	expiry  expiryCalendar
	shape   []byte
}

// NewTree returns an empty tree that ranks the top keys of each type.
func NewTree(top int) *Tree {
	return &Tree{
		roots: map[int]*branch{}, fanOut: maxFanOut, budget: maxBranches,
		memberRoom: memberBytes, biggest: biggest{top: min(top, MaxTop), room: biggestBytes},
	}
}

// Add counts a record, and keeps no reference to it.
func (t *Tree) Add(r *Record) {
	if t.root == nil || r.DB != t.db || r.Node != t.nodes[t.node] {
		t.moveTo(r)
	}
	var ends kind
	t.shape, ends = appendShape(t.shape[:0], r.Name)
	var crowded *branch
	var crowdedEnd byte
	at, grew := t.root, false
	for rest := t.shape; ; {
		label, end, after := cutSegment(rest, ends)
		next := at.route(label, end, !t.full)
		if next == nil && t.full {
			break
		}
		if next == nil {
			if !grew {
				crowded, crowdedEnd, grew = at, end, true
			}
			next = t.sprout(at, label, end)
		}
		if at, rest = next, after; end == 0 {
			break
		}
	}
	if at.leaf == nil {
		at.leaf = &leaf{idAt: Group{string(t.shape)}.idAt()}
	}
	at.leaf.add(r, t.node, &t.memberRoom)
	if grew {
		t.foldIfCrowded(crowded, crowdedEnd)
		if t.branches >= t.budget {
			t.shrink()
		}
	}
	t.biggest.offer(r, t.node)
	t.expiry.add(r)
}

func (t *Tree) moveTo(r *Record) {
	if t.roots[r.DB] == nil {
		t.roots[r.DB] = &branch{end: ':'}
	}
	t.root, t.db, t.node = t.roots[r.DB], r.DB, slices.Index(t.nodes, r.Node)
	if t.node < 0 {
		t.node, t.nodes = len(t.nodes), append(t.nodes, r.Node)
	}
}

func (t *Tree) sprout(parent *branch, label []byte, end byte) *branch {
	child := &branch{label: string(label), end: end}
	parent.adopt(child)
	t.branches++
	return child
}

// Summary returns the tree as it stands, with its totals scaled up to the whole source.
// Later records do not change it.
func (t *Tree) Summary(progress Progress) *Summary {
	c := &census{nodes: slices.Clone(t.nodes), top: t.biggest.top, biggest: t.biggest.records()}
	for db, root := range t.roots {
		c.collect(db, root, nil)
	}
	c.estimate(progress)
	summary := Summary{Progress: progress, Expiry: t.expiry.times(c.growth), census: c}
	return summary.Narrow(Filter{})
}

// idAt returns where the number starts, if the group's only placeholder is one <n>, or else -1.
func (g Group) idAt() int {
	at := len(g.Prefix())
	if !strings.HasPrefix(g.shape[at:], string(anyNumber)) || at+1+len(g.suffix()) != len(g.shape) {
		return -1
	}
	return at
}
