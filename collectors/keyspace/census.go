package keyspace

import "slices"

// census is a frozen tree as a flat list of groups. Every view of one moment shares it.
type census struct {
	families []*family
	nodes    []string
	biggest  []*Record
	top      int
	// growth is the estimated bytes over the bytes seen.
	growth float64
}

// family is one group of a census.
type family struct {
	Path
	ends kind
	leaf *leaf
	// estimates is indexed like census.nodes.
	estimates []Tally
}

func (c *census) collect(db int, b *branch, shape []byte) {
	shape = append(shape, b.label...)
	if b.leaf != nil {
		path := Path{DB: db, Group: Group{string(shape)}, Kind: GroupRow}
		if b.end != 0 {
			path.Group.shape, path.Kind = path.Group.shape+string(anyTail), OverflowRow
		}
		c.families = append(c.families, &family{Path: path, ends: path.Group.segmentEnds(), leaf: b.leaf.freeze()})
	}
	for _, child := range b.children {
		c.collect(db, child, shape)
	}
}

// estimate scales each database of each node by how much of it has been seen. A group without
// placeholders is one key, and a giant is no sign of more giants, so those count once.
func (c *census) estimate(progress Progress) {
	var seen, estimated int64
	for _, f := range c.families {
		f.estimates = f.leaf.tallies
		for _, tally := range f.leaf.tallies {
			seen += tally.Bytes
		}
	}
	c.growth = 1
	if progress.Complete || progress.CutShort {
		return
	}
	factor, giant := progress.factors(), max(1<<20, seen/20)
	for _, f := range c.families {
		if !f.Group.isName() {
			f.estimates = slices.Clone(f.estimates)
			for node, tally := range f.estimates {
				once := f.leaf.keysOver(giant, c.nodes[node])
				f.estimates[node] = tally.Minus(once).times(factor(c.nodes[node], f.DB)).Plus(once)
			}
		}
		for _, tally := range f.estimates {
			estimated += tally.Bytes
		}
	}
	c.growth = float64(estimated) / float64(max(seen, 1))
}

func (l *leaf) keysOver(bytes int64, node string) (sum Tally) {
	for _, h := range l.halves {
		for i := 0; h != nil && i < len(h.members.records) && h.members.records[i].Bytes >= bytes; i++ {
			if r := h.members.records[i]; r.Node == node {
				sum.add(r)
			}
		}
	}
	return sum
}

// factors returns how many keys each key seen stands for.
func (p Progress) factors() func(node string, db int) float64 {
	type place struct {
		node string
		db   int
	}
	overall, byPlace := 1.0, map[place]float64{}
	if len(p.Parts) == 0 && p.Fraction.Value > 0 {
		overall = 1 / p.Fraction.Value
	}
	for _, part := range p.Parts {
		byPlace[place{part.Node, part.DB}] = float64(part.Expected) / float64(max(part.Examined, 1))
	}
	return func(node string, db int) float64 {
		// It is below 1 for a part that was scanned again after a restart.
		if factor := byPlace[place{node, db}]; factor > 0 && p.MayRepeat {
			return factor
		}
		return max(1, overall, byPlace[place{node, db}])
	}
}

// isName reports whether the group has no placeholder, and so holds a single name.
func (g Group) isName() bool { return len(g.Prefix()) == len(g.shape) }
