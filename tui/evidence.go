package tui

import (
	"cmp"
	"fmt"
	"slices"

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
	figureColumn("UNREAD", 8, 70, func(c clientRow) string { return units.Bytes(c.Output) }),
	figureColumn("INPUT", 8, 110, func(c clientRow) string { return units.Bytes(c.Input) }),
	figureColumn("IDLE", 6, 50, func(c clientRow) string { return units.Duration(c.Idle) }),
	figureColumn("AGE", 6, 100, func(c clientRow) string { return units.Duration(c.Age) }),
	textColumn("ADDRESS", 22, 0, func(c clientRow) string { return c.Addr }),
	textColumn("COMMAND", 10, 70, func(c clientRow) string { return c.Command }),
	textColumn("NODE", 22, 140, func(c clientRow) string { return c.Node }),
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

func (d *doctorScreen) evidence(m *model, width, height int) []theme.Line {
	empty := func(missing, none string) theme.Line {
		switch {
		case missing != "":
			return theme.Warning.Of(missing)
		case m.Doctor.At.IsZero():
			return theme.Dim.Of("Examining.")
		}
		return theme.Dim.Of(none)
	}
	noClients := empty(m.Doctor.ClientsMissing, "No other client is connected.")
	switch d.view {
	case clientsView:
		return table[clientRow]{columns: clientColumns, empty: noClients}.draw(&d.clients, width, height)
	case hostsView:
		return table[hostRow]{columns: hostColumns, empty: noClients}.draw(&d.hosts, width, height)
	case slowLogView:
		return table[slowRow]{columns: slowColumns, empty: empty(m.Doctor.SlowLogMissing, "The slow log is empty.")}.draw(&d.slowLog, width, height)
	}
	return table[replicaRow]{columns: replicaColumns, empty: empty("", "No replica is connected.")}.draw(&d.replicas, width, height)
}

func (c clientRow) describe(width int) []theme.Line {
	return slices.Concat(
		fact("Client", theme.Strong.Of(c.String()), width),
		fact("User", theme.Plain.Of(c.User), width),
		fact("Node", theme.Plain.Of(c.Node), width),
		fact("Memory", theme.Plain.Sprintf("%s: %s of unread replies, %s of input", units.Bytes(c.Bytes), units.Bytes(c.Output), units.Bytes(c.Input)), width),
		fact("Activity", theme.Plain.Sprintf("connected %s ago; last ran %s, %s ago", units.Duration(c.Age), cmp.Or(c.Command, "nothing"), units.Duration(c.Idle)), width))
}
