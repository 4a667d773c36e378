package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

type (
	clientRow  struct{ doctor.Client }
	hostRow    struct{ doctor.Host }
	slowRow    struct{ doctor.SlowCommand }
	replicaRow struct{ doctor.Replica }
)

func (c clientRow) identity() string  { return fmt.Sprint(c.Node, " ", c.ID) }
func (h hostRow) identity() string    { return h.Addr + " " + h.Name }
func (s slowRow) identity() string    { return fmt.Sprint(s.Node, s.At.Unix(), s.Duration, s.Command) }
func (r replicaRow) identity() string { return r.Node + " " + r.Addr }

func textColumn[R any](title string, width, from int, text func(R) string) column[R] {
	return column[R]{title: " " + title, width: width, from: from, cell: func(r R) theme.Line { return theme.Plain.Of(" " + text(r)) }}
}

func figureColumn[R any](title string, width, from int, text func(R) string) column[R] {
	return column[R]{title: title, width: width, from: from, right: true, cell: func(r R) theme.Line { return theme.Plain.Of(text(r)) }}
}

var clientColumns = []column[clientRow]{
	figureColumn("MEMORY", 8, 0, func(c clientRow) string { return units.Bytes(c.Bytes) }),
	figureColumn("UNREAD", 9, 70, func(c clientRow) string { return units.Bytes(c.Output) }),
	figureColumn("INPUT", 8, 140, func(c clientRow) string { return units.Bytes(c.Input) }),
	figureColumn("IDLE", 6, 50, func(c clientRow) string { return units.Duration(c.Idle) }),
	figureColumn("AGE", 6, 100, func(c clientRow) string { return units.Duration(c.Age) }),
	textColumn("ADDRESS", 22, 0, func(c clientRow) string { return c.Addr }),
	textColumn("COMMAND", 12, 90, func(c clientRow) string { return c.Command }),
	textColumn("NODE", 22, 120, func(c clientRow) string { return c.Node }),
	textColumn("NAME", 0, 0, func(c clientRow) string {
		if c.Replication {
			return c.Name + "(replication)"
		}
		return c.Name
	}),
}

var hostColumns = []column[hostRow]{
	figureColumn("CLIENTS", 7, 0, func(h hostRow) string { return units.Count(int64(h.Connections)) }),
	figureColumn("IDLE", 7, 0, func(h hostRow) string { return units.Count(int64(h.Idle)) }),
	figureColumn("MEMORY", 8, 50, func(h hostRow) string { return units.Bytes(h.Bytes) }),
	textColumn("HOST", 24, 0, func(h hostRow) string { return h.Addr }),
	textColumn("NAME", 0, 0, func(h hostRow) string { return h.Name }),
}

var slowColumns = []column[slowRow]{
	figureColumn("WHEN", 12, 50, func(s slowRow) string { return clock(s.At) }),
	figureColumn("TOOK", 7, 0, func(s slowRow) string { return units.Duration(s.Duration) }),
	textColumn("COMMAND", 0, 0, func(s slowRow) string { return s.Command }),
	textColumn("CLIENT", 22, 70, func(s slowRow) string { return cmp.Or(s.ClientName, s.ClientAddr) }),
	textColumn("NODE", 22, 110, func(s slowRow) string { return s.Node }),
}

var replicaColumns = []column[replicaRow]{
	textColumn("REPLICA", 0, 0, func(r replicaRow) string { return r.Addr }),
	textColumn("STATE", 12, 0, func(r replicaRow) string { return r.State }),
	figureColumn("LAG", 7, 0, func(r replicaRow) string { return units.Duration(r.Lag) }),
	figureColumn("BEHIND", 9, 50, func(r replicaRow) string { return known(r.Behind, units.Bytes) }),
	textColumn("PRIMARY", 22, 70, func(r replicaRow) string { return r.Node }),
}

// evidenceTable shows, in place of no rows, why they are missing or else that there are none.
func evidenceTable[R row](m *model, columns []column[R], missing, none string) table[R] {
	t := table[R]{columns: columns, empty: theme.Dim.Of(none)}
	if m.Vitals == nil || len(m.Vitals.Nodes) == 1 {
		t.columns = slices.DeleteFunc(slices.Clone(columns), func(c column[R]) bool { return strings.TrimSpace(c.title) == "NODE" })
	}
	if missing != "" {
		t.empty = theme.Warning.Of(missing)
	} else if m.Doctor.At.IsZero() {
		t.empty = theme.Dim.Of("Examining.")
	}
	return t
}

const noClients = "No other client is connected."

func (m *model) clientTable() table[clientRow] {
	return evidenceTable(m, clientColumns, m.Doctor.ClientsMissing, noClients)
}

func (m *model) slowTable() table[slowRow] {
	return evidenceTable(m, slowColumns, m.Doctor.SlowLogMissing, "The slow log is empty.")
}

// drawEvidence fills the pane with the view's list, under the finding that points to it.
func (d *doctorScreen) drawEvidence(m *model, rows pane, width, height int) []theme.Line {
	rows.content = func(width, height int) []theme.Line {
		switch d.view {
		case clientsView:
			return m.clientTable().draw(&d.clients, width, height)
		case hostsView:
			return evidenceTable(m, hostColumns, m.Doctor.ClientsMissing, noClients).draw(&d.hosts, width, height)
		case slowLogView:
			return m.slowTable().draw(&d.slowLog, width, height)
		default:
			return evidenceTable(m, replicaColumns, "", "No replica is connected.").draw(&d.replicas, width, height)
		}
	}
	above := m.preface(func(f doctor.Finding) bool { return viewOf[f.View] == d.view }, width, height)
	height -= len(above)
	if client, ok := d.clients.current(); ok && d.view == clientsView {
		detail := pane{title: theme.Heading.Of("Client"), content: func(width, _ int) []theme.Line { return client.describe(width) }}
		return append(above, m.listAndDetail(rows, detail, detailHeight-1, width, height)...)
	}
	return append(above, m.drawPane(rows, width, height)...)
}

// glimpse shows the largest clients and the latest slow commands, where the findings leave room.
func (d *doctorScreen) glimpse(m *model, width, height int) []theme.Line {
	clients := pane{title: theme.Heading.Of("Largest clients"), content: func(width, height int) []theme.Line {
		return m.clientTable().draw(withoutCursor(d.clients.rows), width, height)
	}}
	slow := pane{title: theme.Heading.Of("Latest slow commands"), content: func(width, height int) []theme.Line {
		return m.slowTable().draw(withoutCursor(d.slowLog.rows), width, height)
	}}
	return theme.Beside(m.drawPane(clients, width/2, height), m.drawPane(slow, width-width/2, height))
}

func (c clientRow) describe(width int) []theme.Line {
	return slices.Concat(
		fact("Name", theme.Strong.Of(c.String()), width),
		fact("User", theme.Plain.Of(c.User), width),
		fact("Node", theme.Plain.Of(c.Node), width),
		fact("Memory", theme.Plain.Sprintf("%s: %s of unread replies, %s of input", units.Bytes(c.Bytes), units.Bytes(c.Output), units.Bytes(c.Input)), width),
		fact("Activity", theme.Plain.Sprintf("connected %s ago; last ran %s, %s ago", units.Duration(c.Age), cmp.Or(c.Command, "nothing"), units.Duration(c.Idle)), width))
}
