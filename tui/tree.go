package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/theme"
)

const detailHeight = 7

// treeScreen shows the groups one level at a time, down to real keys.
type treeScreen struct {
	// trail leads from the top to the place in view.
	trail []*place
}

// place is a level of the tree, or the keys that a finding is about.
type place struct {
	path    keyspace.Path
	finding *doctor.Finding
	// scope is what a finding adds to the filter, here and below.
	scope keyspace.Filter
	list[keyRow]
	seen viewpoint
	view *keyspace.Summary
}

// viewpoint is all that a list of keys depends on, so that it is rebuilt only when that changes.
type viewpoint struct {
	keys   *survey.Snapshot
	filter keyspace.Filter
	order  int
}

func (m *model) viewpoint() viewpoint { return viewpoint{m.Keys, m.filter, m.order} }

func (*treeScreen) title() string            { return "Keys" }
func (t *treeScreen) here() *place           { return t.trail[len(t.trail)-1] }
func (t *treeScreen) focus() *cursor         { return &t.here().cursor }
func (t *treeScreen) keyRows() *list[keyRow] { return &t.here().list }

func (t *treeScreen) refresh(m *model) {
	if p := t.here(); m.Keys != nil && p.seen != m.viewpoint() {
		p.seen = m.viewpoint()
		p.set(asKeyRows(m.sorted(p.read(m.Keys.Summary, p.within(m.filter)))))
	}
}

func (p *place) within(filter keyspace.Filter) keyspace.Filter {
	filter.NoTTL, filter.Node = filter.NoTTL || p.scope.NoTTL, cmp.Or(filter.Node, p.scope.Node)
	return filter
}

func (p *place) holdsKeys() bool {
	return p.path.Kind == keyspace.GroupRow || p.path.Kind == keyspace.OverflowRow
}

func (p *place) read(summary *keyspace.Summary, filter keyspace.Filter) []keyspace.Row {
	text := strings.ToLower(filter.Text)
	if p.holdsKeys() {
		// Inside a group, the text is looked for in the keys' own names too.
		filter.Text = ""
	}
	p.view = summary.Narrow(filter)
	if p.finding != nil {
		return concerned(p.view, p.finding.Selector)
	}
	return slices.DeleteFunc(p.view.Level(p.path), func(row keyspace.Row) bool {
		return p.holdsKeys() && !strings.Contains(strings.ToLower(p.path.String()+"\n"+rowName(row)), text)
	})
}

// concerned returns the rows that stand for a finding's keys: the keys that it names, where the
// scan kept them, and otherwise their groups.
func concerned(summary *keyspace.Summary, selector *keyspace.Selector) (rows []keyspace.Row) {
	for _, group := range summary.Groups {
		members := slices.DeleteFunc(group.Members(), func(r keyspace.Record) bool { return !selector.MatchName(r.Key()) })
		if selector.Names == nil || len(members) == 0 {
			if len(members) > 0 || namesPartOf(selector, group) {
				rows = append(rows, group)
			}
			continue
		}
		for _, member := range members {
			rows = append(rows, keyspace.KeyRowOf(member))
		}
	}
	return rows
}

func namesPartOf(selector *keyspace.Selector, group keyspace.Row) bool {
	for name := range selector.Names.All() {
		if group.Group.Match(name) {
			return true
		}
	}
	return slices.ContainsFunc(selector.Groups, func(rule keyspace.GroupRule) bool {
		return (!rule.DB.Known || rule.DB.Value == group.DB) && rule.Group.Covers(group.Group)
	})
}

func (t *treeScreen) open(m *model) offer {
	row, ok := t.here().current()
	switch {
	case !ok:
		return cannot("There is nothing to open.")
	case row.Kind == keyspace.KeyRow:
		o := m.inspect()
		o.hint = "inspect"
		return o
	}
	return can("open", func() {
		t.here().placed = true
		t.trail = append(t.trail, &place{path: row.Path, scope: t.here().scope})
		m.show(t)
	})
}

// jump opens a place from another screen.
func (t *treeScreen) jump(m *model, to *place) {
	t.trail, m.filter = append(t.trail[:1], to), keyspace.Filter{}
	m.show(t)
}

func (t *treeScreen) ascend(m *model) {
	t.trail = t.trail[:len(t.trail)-1]
	m.show(t)
}

func (t *treeScreen) draw(m *model, width, height int) []theme.Line {
	p := t.here()
	rows := pane{
		title: p.heading(),
		note:  func() theme.Line { return theme.Dotted(m.filterNote(p.within(m.filter)), p.extent(m), p.position()) },
		content: func(width, height int) []theme.Line {
			if slices.ContainsFunc(p.rows, func(r keyRow) bool { return r.Record == nil }) {
				return m.groupTable(p.rows, nil).draw(&p.list, width, height)
			}
			return m.recordTable(p.rows, m.whyNoKeys(true)).draw(&p.list, width, height)
		},
	}
	return m.withKeyDetail(rows, width, height)
}

func (p *place) heading() theme.Line {
	switch {
	case p.finding != nil:
		return theme.Join(theme.Dim.Of("All › "), theme.Heading.Of(string(p.finding.Rule)))
	case p.path.Kind != 0:
		return theme.Join(theme.Dim.Of("All › "), pathLine(p.path).As(theme.Heading))
	}
	return theme.Heading.Of("All keys")
}

// extent says how much the place holds. A group shows only its largest keys.
func (p *place) extent(m *model) theme.Line {
	if p.view == nil {
		return nil
	}
	if p.holdsKeys() {
		at := slices.IndexFunc(p.view.Groups, func(r keyspace.Row) bool { return r.Path == p.path })
		if at >= 0 && p.view.Groups[at].Keys > int64(len(p.rows)) {
			_, sign := m.estimates(keyspace.GroupRow)
			return theme.Dim.Sprintf("largest of %s%s", sign, counted(p.view.Groups[at].Keys, "key"))
		}
	}
	var sum keyspace.Tally
	for _, row := range p.rows {
		sum = sum.Plus(row.Tally)
	}
	return m.totalNote(&keyspace.Summary{Tally: sum})
}
