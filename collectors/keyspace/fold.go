package keyspace

import "slices"

// Folding keeps one promise: a child beside a <*> has counted every key with its label, and
// the <*> has counted all the others. That is what lets a marked row select exactly its keys.

// foldIfCrowded gathers a branch's children with one ending into a <*>, if they are too many.
// Those that stand out from the crowd, by keys or by bytes, keep their rows.
func (t *Tree) foldIfCrowded(b *branch, end byte) {
	if len(b.children) <= t.fanOut {
		return
	}
	literals := b.literals(end)
	if len(literals) <= t.fanOut {
		return
	}
	totals, counts, bytes := map[*branch]Tally{}, []int64(nil), int64(0)
	for _, child := range literals {
		total := child.total()
		totals[child], counts, bytes = total, append(counts, total.Keys), bytes+total.Bytes
	}
	slices.Sort(counts)
	manyKeys := min(8*counts[len(counts)/2], 3*counts[len(counts)*19/20])
	manyBytes := max(1<<20, bytes/32)
	t.fold(b, end, slices.DeleteFunc(literals, func(child *branch) bool {
		return totals[child].Keys >= manyKeys || totals[child].Bytes >= manyBytes
	}))
}

func (t *Tree) fold(b *branch, end byte, children []*branch) {
	if len(children) == 0 {
		return
	}
	b.children = slices.DeleteFunc(b.children, func(child *branch) bool { return slices.Contains(children, child) })
	b.reindex()
	wildcard := b.child(wildcardLabel(end))
	if wildcard == nil {
		wildcard = t.sprout(b, wildcardLabel(end), end)
	}
	for _, child := range children {
		t.merge(wildcard, child)
	}
}

// merge moves everything under one branch to another, and forgets the first.
func (t *Tree) merge(into, from *branch) {
	t.branches--
	if into.leaf == nil {
		into.leaf = from.leaf
	} else if from.leaf != nil {
		into.leaf.absorb(from.leaf, &t.memberRoom)
	}
	// Any value may be hidden in an arriving <*>, so none can keep a row beside it.
	for _, child := range from.children {
		if child.label == string(wildcardLabel(child.end)) {
			if into.child(wildcardLabel(child.end)) == nil {
				t.sprout(into, wildcardLabel(child.end), child.end)
			}
			t.fold(into, child.end, into.literals(child.end))
		}
	}
	for _, child := range from.children {
		if target := into.route([]byte(child.label), child.end, true); target != nil {
			t.merge(target, child)
		} else {
			into.adopt(child)
			t.foldIfCrowded(into, child.end)
		}
	}
}

// shrink folds ever smaller crowds until the tree is well within its budget. If that is not
// enough the tree stops growing for good, since a later row could not count its earlier keys.
func (t *Tree) shrink() {
	for t.branches > t.budget*3/4 && t.fanOut > minFanOut {
		t.fanOut /= 2
		for _, root := range t.roots {
			t.refold(root)
		}
	}
	t.full = t.branches >= t.budget
}

func (t *Tree) refold(b *branch) {
	var ends []byte
	for _, child := range b.children {
		if !slices.Contains(ends, child.end) {
			ends = append(ends, child.end)
		}
	}
	for _, end := range ends {
		t.foldIfCrowded(b, end)
	}
	for _, child := range b.children {
		t.refold(child)
	}
}
