package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

const topGroups = 10

// Overview is the first screen, for where there is no terminal to draw it on.
type Overview struct {
	// Name is the target or the file. One of Vitals and Dump is set.
	Name     string
	Vitals   *vitals.Snapshot
	Dump     *rdb.Header
	Keys     *keyspace.Summary
	Findings []doctor.Finding
}

// WriteText writes the worst findings, the gauges and the top groups.
func (o Overview) WriteText(w io.Writer) error {
	var heading, body string
	if o.Dump != nil {
		heading, body = fmt.Sprintf("%s  %s %s  dump, format %d", o.Name, o.Dump.Flavour, o.Dump.Version, o.Dump.Format), dumpFacts(o.Dump)
	} else {
		heading, body = o.Name+"  "+identity(o.Vitals), o.gaugeLines()
	}
	sections := []string{heading + "\n", worstFindings(o.Findings), body}
	if o.Vitals != nil && len(o.Vitals.Nodes)+len(o.Vitals.Missing) > 1 {
		sections = append(sections, nodeTable(o.Vitals))
	}
	if o.Keys.Keys > 0 {
		sections = append(sections, GroupTable(o.Keys, topGroups))
		for _, note := range scanNotes(o.Keys) {
			sections[len(sections)-1] += note + "\n"
		}
	}
	return writeSections(w, sections...)
}

func writeSections(w io.Writer, sections ...string) error {
	var text []string
	for _, section := range sections {
		if section != "" {
			text = append(text, section)
		}
	}
	_, err := io.WriteString(w, strings.Join(text, "\n"))
	return err
}

func worstFindings(findings []doctor.Finding) string {
	const shown = 3
	var text strings.Builder
	for i, f := range findings {
		if i == shown {
			fmt.Fprintf(&text, "%-10s rdtop doctor lists %d more.\n", "", len(findings)-shown)
			break
		}
		fmt.Fprintf(&text, "%-10s %s\n", strings.ToUpper(f.Severity.String()), f.Summary)
	}
	return text.String()
}

func identity(v *vitals.Snapshot) string {
	s, role := v.Total.Sample, "primary"
	if len(v.Nodes) > 1 {
		role = fmt.Sprintf("cluster of %d primaries", len(v.Nodes)+len(v.Missing))
	} else if s.IsReplica {
		role = "replica of " + s.Replication.Primary
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s  %s  %s", s.Product, s.Version, role, s.Policy))
}

func dumpFacts(h *rdb.Header) string {
	written := unknownFigure
	if !h.Created.IsZero() {
		written = h.Created.UTC().Format("2006-01-02 15:04:05 UTC")
	}
	return fmt.Sprintf("Written    %s\nMemory     %s\n", written, orUnknown(h.UsedMemory, func(used int64) string { return units.Bytes(used) + " in use then" }))
}

const unknownFigure = "unknown"

func orUnknown[T any](figure keyspace.Maybe[T], write func(T) string) string {
	if !figure.Known {
		return unknownFigure
	}
	return write(figure.Value)
}

func eventRate(rate vitals.Rate) string {
	return orUnknown(rate, func(events float64) string { return units.Count(int64(math.Ceil(events))) + " /s" })
}

func hitRateText(rates vitals.Rates) string {
	text := orUnknown(rates.HitRate(), units.Percent)
	switch {
	case rates.Uncorrected:
		return text + ", which may include rdtop's own lookups"
	case rates.Hits.Known && !rates.HitRate().Known:
		return "no lookups"
	}
	return text
}

func (o Overview) gaugeLines() string {
	var text strings.Builder
	line := func(label, value string) { fmt.Fprintf(&text, "%-10s %s\n", label, value) }
	total := &o.Vitals.Total
	m := total.Sample.Memory
	if total.State != server.Healthy {
		line("State", total.State.Explain())
	}
	if total.Stale {
		line("", "these figures are "+units.Duration(total.Age())+" old")
	}
	limit := " of the host; no maxmemory"
	if m.Limited() {
		limit = " of maxmemory"
	}
	if pressure := m.Pressure(); pressure.Known {
		line("Memory", fmt.Sprintf("%s / %s, %s%s", units.Bytes(m.Counted()), units.Bytes(m.Limit().Value), units.Percent(pressure.Value), limit))
	} else {
		line("Memory", orUnknown(m.Used, units.Bytes))
	}
	line("Evictions", eventRate(total.Rates.Evictions))
	line("Expiries", eventRate(total.Rates.Expiries))
	line("OOM errors", eventRate(total.Rates.OOMErrors))
	line("Hit rate", hitRateText(total.Rates))
	line("Fragments", orUnknown(m.Fragmentation(), func(ratio float64) string { return fmt.Sprintf("%.2fx, %s wasted", ratio, units.Bytes(m.Wasted.Value)) }))
	line("Held by", o.holderList(m))
	line("Clients", orUnknown(total.Sample.Clients, units.Count)+", commands "+eventRate(total.Rates.Commands))
	label := "Keyspace"
	if len(total.Sample.Databases) == 0 {
		line(label, "no keys")
	}
	for _, db := range total.Sample.Databases {
		facts := fmt.Sprintf("db%d %s, %s with a TTL", db.Number, keyCount(db.Keys), units.Count(db.Expires))
		if db.AverageTTL.Known {
			facts += ", on average " + units.Duration(db.AverageTTL.Value)
		}
		line(label, facts)
		label = ""
	}
	return text.String()
}

func (o Overview) holderList(m vitals.Memory) string {
	h := m.Holders(o.Keys.Bytes, o.Keys.NoTTLBytes)
	parts := []string{"keys " + units.Bytes(h.Keys)}
	if h.NoTTL.Known {
		parts = []string{"no TTL " + units.Bytes(h.NoTTL.Value), "with TTL " + units.Bytes(h.WithTTL.Value)}
	}
	return strings.Join(append(parts, "clients "+orUnknown(h.Clients, units.Bytes), "scripts "+orUnknown(h.Scripts, units.Bytes),
		"replication "+orUnknown(h.Replication, units.Bytes), "other "+units.Bytes(h.Other)+" (key tables, the server itself)"), ", ")
}

func nodeTable(v *vitals.Snapshot) string {
	rows := [][]string{{"MEMORY", "FULL", "KEYS", "EVICTIONS", "STATE", "NODE"}}
	for _, addr := range v.Missing {
		rows = append(rows, []string{"", "", "", "", string(server.Unreachable), keyspace.Spell(addr)})
	}
	for _, node := range v.Nodes {
		keys, _ := node.Sample.Keys()
		rows = append(rows, []string{
			orUnknown(node.Sample.Memory.Used, units.Bytes), orUnknown(node.Sample.Memory.Pressure(), units.Percent), units.Count(keys),
			eventRate(node.Rates.Evictions), cmp.Or(string(node.State), "ok"), keyspace.Spell(node.Addr),
		})
	}
	return figureTable(rows)
}
