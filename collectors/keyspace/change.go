package keyspace

import (
	"cmp"
	"slices"
	"strings"
)

// Total is a group's tally, as a saved scan keeps it.
type Total struct {
	DB    int   `json:"db"`
	Group Group `json:"group"`
	// Overflow marks the keys under Group that were past the memory budget.
	Overflow bool `json:"overflow,omitempty"`
	Tally
}

// Path returns the path of the total's row.
func (t Total) Path() Path {
	if t.Overflow {
		return Path{Kind: OverflowRow, DB: t.DB, Group: t.Group}
	}
	return Path{Kind: GroupRow, DB: t.DB, Group: t.Group}
}

// Total returns a group's row without its detail.
func (r Row) Total() Total { return Total{r.DB, r.Group, r.Kind == OverflowRow, r.Tally} }

// Change is a group at two moments.
type Change struct {
	Path
	Old, New Tally
}

// Delta returns how much the group grew.
func (c Change) Delta() Tally { return c.New.Minus(c.Old) }

// LostTTLs reports whether the group had keys with a TTL, and their share has fallen by more
// than a twentieth while the keys without one became more.
func (c Change) LostTTLs() bool {
	share := func(t Tally) float64 { return float64(t.NoTTLKeys) / float64(t.Keys) }
	return c.Old.Keys > 0 && c.New.NoTTLKeys > c.Old.NoTTLKeys && share(c.New) > share(c.Old)+0.05
}

// Compare returns the groups that differ, the largest change first. A group that one side
// lists and the other has folded is compared as part of that <*>.
func Compare(before, after []Total) []Change {
	changes := map[Path]*Change{}
	change := func(path Path) *Change {
		if changes[path] == nil {
			changes[path] = &Change{Path: path}
		}
		return changes[path]
	}
	beforeSide, afterSide := newSide(before), newSide(after)
	for _, total := range before {
		c := change(settle(total.Path(), afterSide, beforeSide))
		c.Old = c.Old.Plus(total.Tally)
	}
	for _, total := range after {
		c := change(settle(total.Path(), beforeSide, afterSide))
		c.New = c.New.Plus(total.Tally)
	}
	var differing []Change
	for _, c := range changes {
		if c.Old != c.New {
			differing = append(differing, *c)
		}
	}
	size := func(n int64) int64 { return max(n, -n) }
	slices.SortFunc(differing, func(a, b Change) int {
		x, y := a.Delta(), b.Delta()
		return cmp.Or(cmp.Compare(size(y.Bytes), size(x.Bytes)), cmp.Compare(size(y.NoTTLBytes), size(x.NoTTLBytes)),
			cmp.Compare(a.DB, b.DB), cmp.Compare(a.Group.shape, b.Group.shape))
	})
	return differing
}

// side is the groups of one scan, arranged for finding where it counted the other's.
type side struct {
	has    map[Path]bool
	folded []Path
}

func newSide(totals []Total) side {
	s := side{has: map[Path]bool{}}
	for _, total := range totals {
		s.has[total.Path()] = true
		if strings.IndexByte(total.Group.shape, anySegment) >= 0 {
			s.folded = append(s.folded, total.Path())
		}
	}
	return s
}

// home returns the narrowest group of this side that counts the path's keys, or else the path.
func (s side) home(path Path) Path {
	if s.has[path] {
		return path
	}
	home := path
	for _, folded := range s.folded {
		if folded.DB == path.DB && folded.Group.foldsIn(path.Group) && (home == path || home.Group.Covers(folded.Group)) {
			home = folded
		}
	}
	return home
}

// settle widens a path until both sides agree on it. Each step adds a <*>, so it ends.
func settle(path Path, other, own side) Path {
	for {
		wider := other.home(path)
		if wider == path {
			return path
		}
		path, other, own = wider, own, other
	}
}

// foldsIn reports whether folding could turn the other group into this one. Unlike a selector's
// <*>, a fold leaves the classes alone.
func (g Group) foldsIn(other Group) bool {
	if !strings.HasPrefix(other.shape, string(g.Prefix())) || !g.Covers(other) {
		return false
	}
	for own, rest, ends := g.shape, other.shape, g.segmentEnds(); own != "" && own[0] != anyTail; {
		want, _, ownAfter := cutSegment(own, ends)
		got, end, after := cutSegment(rest, ends)
		if want != got && isClass(got, end) {
			return false
		}
		own, rest = ownAfter, after
	}
	return true
}

// compareRows sets the change of a level's rows. It stays unknown for a row whose keys the
// earlier groups had folded in with others. It returns the earlier groups that nothing is left of.
func compareRows(rows, groups, earlier []Row) (vanished []Row) {
	var now, then []Total
	owner := map[Path]int{}
	for i, row := range rows {
		rows[i].Change = Some(row.Tally)
		for _, f := range row.families {
			owner[f.Path] = i
		}
	}
	for _, group := range groups {
		now = append(now, group.Total())
	}
	nowSide := newSide(now)
	for _, group := range earlier {
		then = append(then, group.Total())
		home := nowSide.home(group.Path)
		at, found := owner[home]
		if !found && !nowSide.has[home] {
			at = slices.IndexFunc(rows, func(r Row) bool { return r.Kind == BranchRow && r.DB == home.DB && r.Group.foldsIn(home.Group) })
			found = at >= 0
			if !found && group.Kind == GroupRow {
				vanished = append(vanished, group)
			}
		}
		if found {
			rows[at].Change.Value = rows[at].Change.Value.Minus(group.Tally)
		}
	}
	thenSide := newSide(then)
	for path, at := range owner {
		if home := thenSide.home(path); home != path && !rows[at].Group.Covers(home.Group) {
			rows[at].Change = Maybe[Tally]{}
		}
	}
	if len(vanished) == 0 {
		return nil
	}
	unfolded := map[Path]bool{}
	for _, group := range groups {
		unfolded[thenSide.home(group.Path)] = true
	}
	return slices.DeleteFunc(vanished, func(group Row) bool { return unfolded[group.Path] })
}
