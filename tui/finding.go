package tui

import (
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// concerned returns the rows that stand for a finding's keys: the keys that it names, where the
// scan kept them, and otherwise their groups.
func concerned(summary *keyspace.Summary, selector *keyspace.Selector) (rows []keyspace.Row) {
	if !selector.HasNames() {
		return summary.Groups
	}
	starts := startsOf(selector)
	for _, group := range summary.Groups {
		own := string(group.Group.Prefix())
		if !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(own, start) || strings.HasPrefix(start, own) }) {
			continue
		}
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

// startsOf returns texts, one of which starts each selected name. They rule out most groups cheaply.
func startsOf(selector *keyspace.Selector) (starts []string) {
	if len(selector.Patterns) > 0 {
		return []string{""}
	}
	for _, prefix := range selector.Prefixes {
		starts = append(starts, string(prefix))
	}
	for _, rule := range selector.Groups {
		starts = append(starts, string(rule.Group.Prefix()))
	}
	for name := range selector.Names.All() {
		starts = append(starts, string(name))
	}
	return starts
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

// follow goes to the keys or the clients that a finding is about, or else to the finding itself.
func (m *model) follow(f *doctor.Finding) {
	if f.Selector != nil {
		filter := keyspace.Filter{NoTTL: f.Selector.NoTTL}
		if m.Keys != nil && slices.Contains(m.Keys.Nodes(), f.Node) {
			filter.Node = f.Node
		}
		m.tree.jump(m, &place{finding: f, scope: filter})
		return
	}
	d := &m.findings
	d.view = viewOf[f.View]
	d.findings.wanted = f.ID()
	if len(f.Clients) > 0 {
		d.clients.wanted = clientRow{f.Clients[0]}.identity()
	}
	m.show(d)
}

// besideThePoint warns when a plan is for the Overview's first row only because the cursor starts
// there, while the finding above it is about something else.
func (m *model) besideThePoint() []string {
	row, ok := m.currentRow()
	if !ok || m.screen != &m.overview || m.overview.groups.placed || len(m.marks) > 0 || len(m.Doctor.Findings) == 0 {
		return nil
	}
	worst := m.Doctor.Findings[0]
	if worst.Selector != nil && len(concerned(&keyspace.Summary{Groups: []keyspace.Row{row.Row}}, worst.Selector)) > 0 {
		return nil
	}
	return []string{"this is the largest group, but " + string(worst.Rule) + " is not about it"}
}

// preface keeps a finding and its remedy in view above its keys or clients, in a third of the
// height at most. It is the worst that holds now and fits the test.
func (m *model) preface(fits func(doctor.Finding) bool, width, height int) []theme.Line {
	at := slices.IndexFunc(m.Doctor.Findings, fits)
	if at < 0 {
		return nil
	}
	f := &m.Doctor.Findings[at]
	lines := append(theme.Hang(theme.Join(severityBadge(f.Severity), theme.Gap(1)), headline(f), width-2), remedy(f, width-2)...)
	if len(lines) > height/3 {
		return nil
	}
	return mapped(lines, indent)
}
