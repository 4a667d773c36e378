package keyspace

import "strings"

// Level returns the rows directly under a path, the largest first. The top holds the rows of
// every database, and a group holds its largest keys. A row skips ahead to where its groups
// part, so no level has a lone row that only leads to another. A path that has since been
// folded away has no rows. Once a scan is complete, the groups that only the earlier one had
// come last, as rows without keys.
func (s *Summary) Level(path Path) []Row {
	if path.Kind == GroupRow || path.Kind == OverflowRow {
		return s.keysOf(path)
	}
	stem, ends := path.stem().shape, path.Group.segmentEnds()
	var rows []Row
	index := map[Path]int{}
	for _, group := range s.Groups {
		f := group.families[0]
		if path.Kind != 0 && !f.startsWith(path.DB, stem, ends) {
			continue
		}
		label, _, _ := cutSegment(f.Group.shape[len(stem):], f.ends)
		next := Path{DB: f.DB, Group: Group{label}}
		if at, found := index[next]; found {
			rows[at].join(group)
		} else {
			index[next], rows = len(rows), append(rows, group)
		}
	}
	if s.earlier != nil {
		for _, group := range compareRows(rows, s.Groups, s.earlier.Narrow(s.filter).Groups) {
			if s.Progress.Complete && (path.Kind == 0 || group.families[0].startsWith(path.DB, stem, ends)) {
				rows = append(rows, Row{Path: group.Path, Change: Some(Tally{}.Minus(group.Tally)), view: s})
			}
		}
	}
	for i := range rows {
		rows[i].becomeKey()
	}
	sortRows(rows)
	return rows
}

// join adds a group to the row, which becomes the branch of the segments that they share.
func (r *Row) join(group Row) {
	own, other, shared := r.Group.shape, group.Group.shape, 0
	for {
		label, end, _ := cutSegment(own[shared:], r.families[0].ends)
		if end == 0 || !strings.HasPrefix(other[shared:], label) {
			break
		}
		shared += len(label)
	}
	if r.Kind != BranchRow || shared < len(own)-1 {
		r.Kind, r.Group = BranchRow, Group{own[:shared] + string(anyTail)}
	}
	r.Tally, r.families = r.Plus(group.Tally), append(r.families, group.families...)
}

// becomeKey turns a group that is a single name into that key, which saves opening it.
func (r *Row) becomeKey() {
	if r.Kind != GroupRow || !r.Group.isName() {
		return
	}
	if members := r.Members(); len(members) > 0 {
		key := KeyRowOf(members[0])
		r.Path, r.Record, r.families = key.Path, key.Record, nil
	}
}

func (s *Summary) keysOf(path Path) (rows []Row) {
	for _, group := range s.Groups {
		if group.Path == path {
			for _, member := range group.Members() {
				row := KeyRowOf(member)
				row.view = s
				rows = append(rows, row)
			}
		}
	}
	return rows
}
