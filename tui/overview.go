package tui

import (
	"cmp"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

const (
	overviewGroups = 200
	// fewestGroupLines is what the table of groups keeps, however many panes are above it.
	fewestGroupLines = 4
	// wantedGroupLines is what gauges with nothing to report give way to.
	wantedGroupLines = 7
	// fewestChartLines is what the charts need, with the groups under them.
	fewestChartLines = 24
	// detailFrom is the width from which the group under the cursor is described beside the table.
	detailFrom = 160
)

// overviewScreen shows the worst finding, the gauges and the largest groups.
type overviewScreen struct {
	groups list[keyRow]
	source *survey.Snapshot
}

func (*overviewScreen) title() string            { return "Overview" }
func (o *overviewScreen) focus() *cursor         { return &o.groups.cursor }
func (o *overviewScreen) keyRows() *list[keyRow] { return &o.groups }

func (o *overviewScreen) refresh(m *model) {
	if o.source != m.Keys {
		o.source = m.Keys
		o.groups.set(asKeyRows(m.Keys.Groups[:min(overviewGroups, len(m.Keys.Groups))]))
	}
}

// open follows the finding until the user has moved into the table.
func (o *overviewScreen) open(m *model) offer {
	if findings := m.Doctor.Findings; len(findings) > 0 && !o.groups.placed {
		return can("show", func() { m.follow(&findings[0]) })
	}
	row, ok := o.groups.current()
	if !ok {
		return cannot("There are no groups to open.")
	}
	return can("open", func() { m.tree.jump(m, &place{path: row.Path}) })
}

func (o *overviewScreen) draw(m *model, width, height int) []theme.Line {
	var lines []theme.Line
	for _, line := range o.banner(m, width-2) {
		lines = append(lines, indent(line))
	}
	add := func(p pane, content int) {
		if room := min(content+m.trim(), height-len(lines)-fewestGroupLines); room > m.trim() {
			lines = append(lines, m.drawPane(p, width, room)...)
		}
	}
	if dump := m.session.Dump(); dump != nil {
		about := m.dumpFacts(dump, width-theme.BoxMargin)
		add(textPane("Dump", about), len(about))
	}
	if m.Vitals != nil {
		nodes := m.Vitals.Nodes
		spare := height - len(lines)
		if len(nodes) > 1 {
			spare -= min(len(nodes), height/4) + 1 + m.trim()
		}
		if m.roomy() && spare >= fewestChartLines {
			lines = append(lines, m.charts(width, spare)...)
		} else {
			compact := m.compactVitals(width-2*m.trim(), spare-m.trim()-wantedGroupLines)
			add(pane{title: theme.Heading.Of("Vitals"), note: func() theme.Line { return traffic(&m.Vitals.Total) }, content: func(int, int) []theme.Line { return compact }}, len(compact))
		}
		if len(nodes) > 1 {
			add(nodesPane(nodes), min(len(nodes), height/4)+1)
		}
	}
	groups := pane{
		title: theme.Heading.Of("Largest groups"),
		note: func() theme.Line {
			return theme.Dotted(m.outdatedNote(), m.totalNote(m.summary()), o.groups.position())
		},
		content: func(width, height int) []theme.Line {
			return m.groupTable(o.groups.rows, m.whyNoKeys(false)).draw(&o.groups, width, height)
		},
	}
	if m.roomy() && width >= detailFrom {
		return append(lines, m.withKeyDetail(groups, viewpoint{keys: m.Keys}, width, height-len(lines))...)
	}
	return append(lines, m.drawPane(groups, width, height-len(lines))...)
}

// compactVitals is a line for each gauge, then holders and databases. To keep to the height, it
// leaves out lesser gauges while they are calm.
func (m *model) compactVitals(width, height int) (lines []theme.Line) {
	const chief, otherLines = 3, 2
	total := &m.Vitals.Total
	shown := gauges(total)
	for at := len(shown) - 1; at >= chief && len(shown)+otherLines > height; at-- {
		if role := shown[at].role; role != theme.Warning && role != theme.Critical {
			shown = slices.Delete(shown, at, at+1)
		}
	}
	for _, g := range shown {
		lines = append(lines, g.line(width))
	}
	label := func(text string) theme.Line { return theme.Dim.Of(text).Fit(labelWidth + 1) }
	lines = append(lines, theme.Join(label("Held by"), m.holdersLine(width-labelWidth-1)))
	databases := theme.Hang(label("Keyspace"), theme.Dotted(databaseLines(total.Sample)...), width)
	return append(lines, databases[:min(len(databases), max(1, height-len(lines)))]...)
}

// charts is the vitals of a large window: a chart for each gauge, then holders and databases.
func (m *model) charts(width, height int) (lines []theme.Line) {
	const across = 3
	for row := range slices.Chunk(gauges(&m.Vitals.Total), across) {
		var boxes [][]theme.Line
		for i, g := range row {
			boxes = append(boxes, m.drawPane(g.pane(), width*(i+1)/across-width*i/across, min(11, (height+1)/5)))
		}
		lines = append(lines, theme.Beside(boxes...)...)
	}
	tall := min(height/4, max(5, len(m.holders())+1, len(m.Vitals.Total.Sample.Databases))+m.trim())
	return append(lines, theme.Beside(m.drawPane(m.holdersPane(), width/2, tall), m.drawPane(databasesPane(&m.Vitals.Total), width-width/2, tall))...)
}

func (m *model) dumpFacts(dump *rdb.Dump, width int) []theme.Line {
	header := dump.Header()
	written := theme.Plain.Sprintf("by %s %s, format %d", header.Flavour, cmp.Or(header.Version, "of unknown version"), header.Format)
	if header.AOFBase {
		written = append(written, theme.Plain.Of(", as the base of an AOF")...)
	}
	var taken, keys theme.Line
	if !header.Created.IsZero() {
		taken = theme.Plain.Sprintf("%s, %s ago; TTLs count from then", header.Created.Local().Format("2006-01-02 15:04:05 MST"), units.Duration(time.Since(header.Created)))
	}
	if summary := m.summary(); summary != nil {
		keys = theme.Join(m.totalNote(summary).As(theme.Plain), theme.Plain.Sprintf(", %s of it without a TTL", units.Percent(summary.NoTTLShare())))
		if summary.ExpiredKeys > 0 {
			keys = append(keys, theme.Warning.Sprintf("; %s already expired", units.Count(summary.ExpiredKeys))...)
		}
	}
	return slices.Concat(fact("Written", written, width), fact("Taken", taken, width),
		fact("Memory", theme.Plain.Of(known(header.UsedMemory, units.Bytes)+" was in use"), width), fact("Keys", keys, width))
}
