package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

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
	// building is set while rows are being built in the background.
	building bool
}

// place is a level of the tree, the keys that a finding is about, or a listing of either.
type place struct {
	path    keyspace.Path
	finding *doctor.Finding
	listing *listing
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
	if p, now := t.here(), m.viewpoint(); m.Keys != nil && p.seen != now {
		p.adopt(now, p.read(now))
	}
}

// catchUp is refresh for a new snapshot. A level can have thousands of rows, so they are built
// in the background, where no key press waits for them.
func (t *treeScreen) catchUp(m *model) tea.Cmd {
	p, now := t.here(), m.viewpoint()
	if m.Keys == nil || p.seen == now || t.building {
		return nil
	}
	t.building = true
	before := p.seen
	return func() tea.Msg {
		built := p.read(now)
		return step(func() tea.Cmd {
			if t.building = false; p.seen == before {
				p.adopt(now, built)
			}
			return t.catchUp(m)
		})
	}
}

// level is a place's rows, and the summary that they come from.
type level struct {
	view *keyspace.Summary
	rows []keyRow
}

func (p *place) adopt(seen viewpoint, built level) {
	p.seen, p.view = seen, built.view
	p.set(built.rows)
}

// read uses only what never changes in a place, so any goroutine may call it.
func (p *place) read(from viewpoint) level {
	filter, view := p.within(from.filter), from.keys.Summary
	if p.listing != nil {
		return level{view, sorted(p.listing.rows(filter), from.order)}
	}
	named := filter
	if p.holdsKeys() {
		// Inside a group, the text is looked for in the keys' own names too.
		filter.Text = ""
	}
	if filter != (keyspace.Filter{}) {
		view = view.Narrow(filter)
	}
	if p.finding != nil {
		return level{view, sorted(concerned(view, p.finding.Selector), from.order)}
	}
	rows := view.Level(p.path)
	if p.holdsKeys() && !named.ShowsText(p.path.String) {
		rows = slices.DeleteFunc(rows, func(row keyspace.Row) bool { return !named.Shows(row.Record) })
	}
	return level{view, sorted(rows, from.order)}
}

func (p *place) within(filter keyspace.Filter) keyspace.Filter {
	filter.NoTTL, filter.Node = filter.NoTTL || p.scope.NoTTL, cmp.Or(filter.Node, p.scope.Node)
	return filter
}

func (p *place) holdsKeys() bool {
	return p.path.Kind == keyspace.GroupRow || p.path.Kind == keyspace.OverflowRow
}

func (t *treeScreen) open(m *model) offer {
	row, ok := t.here().current()
	switch {
	case !ok:
		return cannot("There is nothing to open.")
	case row.Kind == keyspace.KeyRow:
		return m.inspect().named("inspect")
	case row.gone():
		return cannot(groupIsGone)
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
		note: func() theme.Line {
			return theme.Dotted(m.outdatedNote(), m.filterNote(p.within(m.filter)), p.extent(m), p.position())
		},
		content: func(width, height int) []theme.Line {
			if slices.ContainsFunc(p.rows, func(r keyRow) bool { return r.Record == nil }) {
				return m.groupTable(p.rows, nil).draw(&p.list, width, height)
			}
			return m.recordTable(p.rows, m.whyNoKeys(true)).draw(&p.list, width, height)
		},
	}
	var above []theme.Line
	if p.finding != nil {
		above = m.preface(func(f doctor.Finding) bool { return f.ID() == p.finding.ID() }, width, height)
	}
	return append(above, m.withKeyDetail(rows, p.seen, width, height-len(above))...)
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

// group returns the row of the group whose keys the place holds, if it is such a place.
func (p *place) group() (keyspace.Row, bool) {
	if p.holdsKeys() && p.view != nil {
		if at := slices.IndexFunc(p.view.Groups, func(r keyspace.Row) bool { return r.Path == p.path }); at >= 0 {
			return p.view.Groups[at], true
		}
	}
	return keyspace.Row{}, false
}

// extent says how much the place holds. A group shows only its largest keys.
func (p *place) extent(m *model) theme.Line {
	if p.view == nil {
		return nil
	}
	if p.listing != nil {
		return p.listing.extent()
	}
	if group, ok := p.group(); ok && group.Keys > int64(len(p.rows)) {
		_, sign := m.estimates(keyspace.GroupRow)
		return theme.Dim.Sprintf("largest of %s%s", sign, counted(group.Keys, "key"))
	}
	var sum keyspace.Tally
	for _, row := range p.rows {
		sum = sum.Plus(row.Tally)
	}
	return m.totalNote(&keyspace.Summary{Tally: sum})
}
