package keyspace

import "slices"

// branch is one segment of the shapes that pass through it.
type branch struct {
	// label is the segment with the byte that ends it, which is also in end; the last has none.
	label string
	end   byte
	// leaf counts the keys that end here. Where end is not 0, those are the keys past the budget.
	leaf     *leaf
	children []*branch
	// index finds a child quickly once there are many.
	index map[string]*branch
}

const indexedChildren = 12

func (b *branch) child(label []byte) *branch {
	if b.index != nil {
		return b.index[string(label)]
	}
	for _, child := range b.children {
		if child.label == string(label) {
			return child
		}
	}
	return nil
}

// wildcardLabel returns the label of the <*> that gathers the segments with this ending.
func wildcardLabel(end byte) []byte {
	label := []byte{anySegment, end}
	if end == 0 {
		return label[:1]
	}
	return label
}

// route returns the child that counts a segment, if there is one yet. A class keeps a row of
// its own beside a <*>, as long as one can still be made.
func (b *branch) route(label []byte, end byte, canGrow bool) *branch {
	if child := b.child(label); child != nil || canGrow && isClass(label, end) {
		return child
	}
	return b.child(wildcardLabel(end))
}

// isClass reports whether a segment is one placeholder and nothing else.
func isClass[S ~string | ~[]byte](label S, end byte) bool {
	return (end == 0 && len(label) == 1 || end != 0 && len(label) == 2) && isPlaceholder(label[0])
}

func (b *branch) adopt(child *branch) {
	b.children = append(b.children, child)
	if b.index != nil {
		b.index[child.label] = child
	} else {
		b.reindex()
	}
}

func (b *branch) reindex() {
	b.index = nil
	if len(b.children) > indexedChildren {
		b.index = make(map[string]*branch, len(b.children))
		for _, child := range b.children {
			b.index[child.label] = child
		}
	}
}

// literals returns the children with this ending that a <*> could take the place of.
func (b *branch) literals(end byte) []*branch {
	return slices.DeleteFunc(slices.Clone(b.children), func(c *branch) bool { return c.end != end || isClass(c.label, c.end) })
}

func (b *branch) total() (sum Tally) {
	if b.leaf != nil {
		for _, tally := range b.leaf.tallies {
			sum = sum.Plus(tally)
		}
	}
	for _, child := range b.children {
		sum = sum.Plus(child.total())
	}
	return sum
}
