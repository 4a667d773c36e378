package keyspace

import (
	"cmp"
	"slices"
	"strings"
)

// RowKind says what a row stands for.
type RowKind int

// The kinds of row.
const (
	// BranchRow gathers the groups that start alike. Its group ends in <...>.
	BranchRow RowKind = iota + 1
	// GroupRow is one group. It opens on its largest keys.
	GroupRow
	// OverflowRow gathers the keys whose groups were past the memory budget. It cannot be marked.
	OverflowRow
	// KeyRow is one key.
	KeyRow
)

// Path identifies a row from one summary to the next. The zero path is the top of the tree.
type Path struct {
	Kind  RowKind
	DB    int
	Group Group
	// Name is set for a key.
	Name Name
}

// String returns the spelling of the group, or of the key's name.
func (p Path) String() string {
	switch p.Kind {
	case KeyRow:
		return p.Name.String()
	case OverflowRow:
		return p.stem().String() + "(other groups)"
	}
	return p.Group.String()
}

// stem returns the group without the <...> that a branch or an overflow adds to it.
func (p Path) stem() Group {
	if p.Kind == BranchRow || p.Kind == OverflowRow {
		return Group{strings.TrimSuffix(p.Group.shape, string(anyTail))}
	}
	return p.Group
}

// Row is a line of a table: some groups, one group or one key.
type Row struct {
	Path
	Tally
	// Record is set for a key.
	Record *Record
	// Change is known in a level of a summary that has an earlier one to compare with.
	Change Maybe[Tally]

	view     *Summary
	families []*family
}

// KeyRowOf returns the row of one key.
func KeyRowOf(r Record) Row {
	row := Row{Path: Path{Kind: KeyRow, DB: r.DB, Name: r.Name}, Record: &r}
	row.add(&r)
	return row
}

func (r Row) halves() (halves []*half) {
	for _, f := range r.families {
		for which, h := range f.leaf.halves {
			if h != nil && (which == withoutTTL || !r.view.filter.NoTTL) {
				halves = append(halves, h)
			}
		}
	}
	return halves
}

// Detail describes the row's keys. In a view of one node, it still covers every node.
func (r Row) Detail() Detail {
	var detail Detail
	if r.Record != nil {
		detail.add(r.Record)
	}
	for _, h := range r.halves() {
		detail.merge(&h.detail)
	}
	if r.Kind != GroupRow || r.Group.idAt() < 0 {
		detail.IDs = Range{}
	}
	slices.SortFunc(detail.Forms, func(a, b Form) int {
		return cmp.Or(cmp.Compare(b.Bytes.Count, a.Bytes.Count), cmp.Compare(b.Seen, a.Seen))
	})
	return detail
}

// Members returns the row's largest keys, the largest first: up to [MaxMembers] with a TTL,
// and as many without.
func (r Row) Members() []Record {
	if r.Record != nil {
		return []Record{*r.Record}
	}
	var records []*Record
	for _, h := range r.halves() {
		for _, member := range h.members.records {
			if r.view.filter.showsPlace(member) {
				records = append(records, member)
			}
		}
	}
	return largest(records, 2*MaxMembers)
}

// Selector returns what selects exactly the keys that the row counts, filter included.
// It is nil for an overflow, which cannot be marked.
func (r Row) Selector() *Selector {
	if r.Kind == OverflowRow {
		return nil
	}
	selector := &Selector{}
	if r.view != nil {
		selector.NoTTL = r.view.filter.NoTTL
	}
	switch {
	case r.Kind == KeyRow:
		selector.Names = NewNameSet(Key{r.DB, r.Name})
	case r.Group.isName():
		selector.Names = NewNameSet(Key{r.DB, r.Group.Prefix()})
	case r.view.filter.ShowsText(r.stem().String):
		selector.Groups = []GroupRule{r.view.rule(r.Path)}
	default:
		for _, f := range r.families {
			selector.Groups = append(selector.Groups, r.view.rule(f.Path))
		}
	}
	return selector
}

// rule selects a path's group, less the rows beside each of its <*> segments.
func (s *Summary) rule(path Path) GroupRule {
	rule := GroupRule{Group: path.Group, DB: Some(path.DB), Node: s.filter.Node}
	shape, ends := path.Group.shape, path.Group.segmentEnds()
	for at := range len(shape) {
		if shape[at] != anySegment {
			continue
		}
		own, end, _ := cutSegment(shape[at:], ends)
		for _, f := range s.census.families {
			if !f.startsWith(path.DB, shape[:at], ends) {
				continue
			}
			label, labelEnd, _ := cutSegment(f.Group.shape[at:], ends)
			if labelEnd != end || label == own || label == string(anyTail) {
				continue
			}
			beside := Group{shape[:at] + label}
			if end != 0 {
				beside.shape += string(anyTail)
			}
			if !slices.Contains(rule.Without, beside) {
				rule.Without = append(rule.Without, beside)
			}
		}
	}
	return rule
}

func (f *family) startsWith(db int, stem string, ends kind) bool {
	return f.DB == db && f.ends == ends && strings.HasPrefix(f.Group.shape, stem)
}
