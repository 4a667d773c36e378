package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

type doctorView int

const (
	findingsView doctorView = iota
	clientsView
	hostsView
	slowLogView
	replicasView
)

var doctorViews = []string{"Findings", "Clients", "Hosts", "Slow log", "Replicas"}

// viewOf gives the view that a finding points to. Without one, that is the findings.
var viewOf = map[doctor.View]doctorView{doctor.ClientsView: clientsView, doctor.HostsView: hostsView, doctor.ReplicasView: replicasView}

// doctorScreen lists the findings, and the evidence behind them.
type doctorScreen struct {
	view     doctorView
	findings list[findingRow]
	clients  list[clientRow]
	hosts    list[hostRow]
	slowLog  list[slowRow]
	replicas list[replicaRow]
}

// findingRow is a finding that holds or has cleared, or else the list of what was not checked.
type findingRow struct {
	*doctor.Finding
	cleared bool
}

func (r findingRow) identity() string {
	if r.Finding == nil {
		return "unchecked"
	}
	return r.ID()
}

func (*doctorScreen) title() string { return "Doctor" }

func (d *doctorScreen) focus() *cursor {
	return []*cursor{&d.findings.cursor, &d.clients.cursor, &d.hosts.cursor, &d.slowLog.cursor, &d.replicas.cursor}[d.view]
}

func (d *doctorScreen) refresh(m *model) {
	var rows []findingRow
	for i := range m.Doctor.Findings {
		rows = append(rows, findingRow{Finding: &m.Doctor.Findings[i]})
	}
	for i := range m.Doctor.History {
		rows = append(rows, findingRow{Finding: &m.Doctor.History[i], cleared: true})
	}
	if !m.Doctor.At.IsZero() {
		rows = append(rows, findingRow{})
	}
	d.findings.set(rows)
	d.clients.set(mapped(m.Doctor.Clients, func(c doctor.Client) clientRow { return clientRow{c} }))
	d.hosts.set(mapped(m.Doctor.Hosts, func(h doctor.Host) hostRow { return hostRow{h} }))
	d.slowLog.set(mapped(m.Doctor.SlowLog, func(s doctor.SlowCommand) slowRow { return slowRow{s} }))
	d.replicas.set(mapped(m.Doctor.Replicas, func(r doctor.Replica) replicaRow { return replicaRow{r} }))
}

func (d *doctorScreen) turn(m *model, by int) offer {
	if !m.session.Live() {
		return cannot("A dump holds no clients, slow log or replicas.")
	}
	return can("evidence", func() { d.view = doctorView(around(int(d.view)+by, len(doctorViews))) })
}

// finding returns the finding under the cursor, if one is.
func (d *doctorScreen) finding() findingRow {
	if row, ok := d.findings.current(); ok && d.view == findingsView {
		return row
	}
	return findingRow{}
}

func (d *doctorScreen) open(m *model) offer {
	if f := d.finding().Finding; f != nil && (f.Selector != nil || f.View != "") {
		return can("show", func() { m.follow(f) })
	}
	return d.inFull(m).named("read")
}

func (d *doctorScreen) inFull(m *model) offer {
	if client, ok := d.clients.current(); ok && d.view == clientsView {
		return m.read("Client", client.describe)
	}
	row, ok := d.findings.current()
	if !ok || d.view != findingsView {
		return cannot("There is no more to read of this.")
	}
	o := m.read(row.name(), func(width int) []theme.Line { return m.describeFinding(row, width) })
	if row.Finding != nil && (row.Selector != nil || row.View != "") {
		o.hint = "read"
	}
	return o
}

func (d *doctorScreen) copyable() string {
	if client, ok := d.clients.current(); ok && d.view == clientsView {
		return client.Addr
	}
	if f := d.finding().Finding; f != nil {
		return cmp.Or(strings.Join(f.Commands, "\n"), f.Summary)
	}
	return ""
}

func (d *doctorScreen) draw(m *model, width, height int) []theme.Line {
	upper := pane{title: theme.Heading.Of(doctorViews[findingsView]), note: d.focus().position}
	if m.session.Live() {
		upper.title = viewStrip(doctorViews, int(d.view))
	}
	if d.view != findingsView {
		return d.drawEvidence(m, upper, width, height)
	}
	upper.content = func(width, height int) []theme.Line { return m.findingTable().draw(&d.findings, width, height) }
	row, ok := d.findings.current()
	if !ok {
		return m.drawPane(upper, width, height)
	}
	about := m.describeFinding(row, min(width-2*m.trim(), 140))
	listed := min(len(d.findings.rows)+1+m.trim(), max(4, height*2/5))
	var glimpse []theme.Line
	if room := min(height*2/5, height-listed-len(about)-m.trim()); m.session.Live() && width >= detailFrom && room >= 8 {
		glimpse = d.glimpse(m, width, room)
	}
	height -= len(glimpse)
	return append(m.stacked(upper, textPane(row.name(), about), height-listed, width, height), glimpse...)
}

func (r findingRow) name() string {
	if r.Finding == nil {
		return "coverage"
	}
	return string(r.Rule)
}

func (m *model) findingTable() table[findingRow] {
	return table[findingRow]{empty: theme.Dim.Of("Examining."), columns: []column[findingRow]{
		{title: "STATE", width: 8, cell: func(r findingRow) theme.Line {
			switch {
			case r.Finding == nil && len(m.Doctor.Findings) == 0 && m.holdUp() == "":
				return theme.Good.Of("ok")
			case r.Finding == nil:
				return nil
			case r.cleared:
				return theme.Dim.Of("cleared")
			}
			return severityRole(r.Severity).Of(r.Severity.String())
		}},
		{title: "RULE", width: 15, from: 50, cell: func(r findingRow) theme.Line { return theme.Strong.Of(r.name()) }},
		{title: "FINDING", cell: func(r findingRow) theme.Line {
			switch {
			case r.Finding == nil && len(m.Doctor.Unchecked) == 0:
				return theme.Dim.Of("Every rule was checked.")
			case r.Finding == nil:
				return theme.Dim.Of(counted(int64(len(m.Doctor.Unchecked)), "rule") + " could not be settled.")
			case r.cleared:
				return theme.Dim.Of(clock(r.LastSeen) + " " + r.Summary)
			}
			return headline(r.Finding).As(theme.Plain)
		}},
	}}
}

func (m *model) describeFinding(r findingRow, width int) []theme.Line {
	if r.Finding == nil {
		unchecked := mapped(m.Doctor.Unchecked, func(u doctor.Unchecked) string { return string(u.Rule) + ": " + u.Why })
		var notes []string
		if m.Keys != nil {
			notes = m.Keys.Progress.Notes
		}
		return slices.Concat(facts("Basis", theme.Plain, m.Doctor.Basis, width), facts("Unchecked", theme.Plain, unchecked, width), facts("Scan", theme.Plain, notes, width))
	}
	var seen, saving, fix theme.Line
	if r.cleared {
		seen = theme.Plain.Sprintf("from %s until %s", clock(r.FirstSeen), clock(r.LastSeen))
	} else if !r.FirstSeen.IsZero() && m.session.Live() {
		seen = theme.Plain.Of("since " + clock(r.FirstSeen))
	}
	if r.Saving > 0 {
		saving = theme.Good.Of("about " + units.Bytes(r.Saving))
	}
	if r.Fix != nil && !r.cleared {
		fix = keyHint("f", "plans it, and asks before it changes anything")
	}
	return slices.Concat(headline(r.Finding).Wrap(width),
		facts("Evidence", theme.Plain, r.Evidence, width),
		fact("Remedy", theme.Plain.Of(r.Remedy), width), fact("Saving", saving, width), fact("Fix", fix, width),
		commandLines(r.Commands, width),
		fact("Seen", seen, width))
}

// commandLines puts a prompt before each command, which tells a wrapped one from the next.
func commandLines(commands []string, width int) (lines []theme.Line) {
	label := "Commands"
	for _, command := range commands {
		prompt := theme.Join(theme.Dim.Of(label).Fit(labelWidth), theme.Dim.Of("$ "))
		lines, label = append(lines, theme.Hang(prompt, theme.Accent.Of(command), width)...), ""
	}
	return lines
}
