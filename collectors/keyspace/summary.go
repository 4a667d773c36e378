package keyspace

import (
	"cmp"
	"slices"
	"strings"
)

// Summary is a tree at one moment, seen through a filter. It never changes.
type Summary struct {
	// Tally is the sum of the groups.
	Tally
	// Groups counts each key exactly once. The largest comes first.
	Groups   []Row
	Progress Progress
	// Expiry covers every key, whatever the filter.
	Expiry Expiry

	filter  Filter
	census  *census
	earlier *Summary
}

// Filter narrows a summary. The zero filter shows everything.
type Filter struct {
	// Text keeps the groups, and the keys, whose spelling contains it in any letter case.
	Text  string
	NoTTL bool
	// Node keeps the keys of one cluster primary.
	Node string
}

// Shows reports whether a key passes the filter.
func (f Filter) Shows(r *Record) bool { return f.showsPlace(r) && f.ShowsText(r.Name.String) }

// ShowsText reports whether a spelling passes the filter. It is asked for only if it matters.
func (f Filter) ShowsText(spelling func() string) bool {
	return f.Text == "" || strings.Contains(strings.ToLower(spelling()), strings.ToLower(f.Text))
}

func (f Filter) showsPlace(r *Record) bool {
	return (!f.NoTTL || !r.HasTTL()) && (f.Node == "" || f.Node == r.Node)
}

// Estimated reports whether the counts are estimates: the source was not read to its end, or
// may have repeated keys.
func (s *Summary) Estimated() bool { return !s.Progress.Complete || s.Progress.MayRepeat }

// Nodes returns the cluster primaries that keys were seen on, in order.
func (s *Summary) Nodes() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(s.census.nodes)), func(node string) bool { return node == "" })
}

// Narrow returns the same moment through another filter, which replaces the present one.
func (s *Summary) Narrow(filter Filter) *Summary {
	view := &Summary{Progress: s.Progress, Expiry: s.Expiry, filter: filter, census: s.census, earlier: s.earlier}
	view.Groups = make([]Row, 0, len(s.census.families))
	for i, f := range s.census.families {
		var tally Tally
		for node, estimate := range f.estimates {
			if filter.Node == "" || filter.Node == s.census.nodes[node] {
				tally = tally.Plus(estimate)
			}
		}
		if filter.NoTTL {
			tally = tally.withoutTTL()
		}
		if tally.Keys > 0 && filter.ShowsText(f.stem().String) {
			view.Tally = view.Plus(tally)
			view.Groups = append(view.Groups, Row{Path: f.Path, Tally: tally, view: view, families: s.census.families[i : i+1 : i+1]})
		}
	}
	sortRows(view.Groups)
	return view
}

// Since returns the summary with each row of a level compared to an earlier summary, if not nil.
func (s *Summary) Since(earlier *Summary) *Summary {
	compared := *s
	if compared.earlier = nil; earlier != nil {
		// Only the census is kept, so that rescans do not form a chain.
		compared.earlier = &Summary{census: earlier.census}
	}
	return &compared
}

// Biggest returns the largest keys, of one type or, if that is empty, of all.
func (s *Summary) Biggest(of Type) []Record {
	return largest(slices.DeleteFunc(slices.Clone(s.census.biggest), func(r *Record) bool {
		return of != "" && r.Type != of || !s.filter.Shows(r)
	}), s.census.top)
}

// Types returns the types that [Summary.Biggest] has keys of, in order.
func (s *Summary) Types() []Type {
	var types []Type
	for _, r := range s.census.biggest {
		if r.Type != "" && !slices.Contains(types, r.Type) {
			types = append(types, r.Type)
		}
	}
	slices.Sort(types)
	return types
}

func sortRows(rows []Row) {
	slices.SortFunc(rows, func(a, b Row) int {
		if a.Bytes != b.Bytes {
			return cmp.Compare(b.Bytes, a.Bytes)
		}
		return cmp.Or(cmp.Compare(b.Keys, a.Keys), cmp.Compare(a.DB, b.DB), cmp.Compare(a.Group.shape, b.Group.shape), cmp.Compare(a.Name, b.Name))
	})
}
