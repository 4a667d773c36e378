package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// banner says what matters most: the server's state, a job to resume, and the worst finding.
func (o *overviewScreen) banner(m *model, width int) (lines []theme.Line) {
	add := func(badge, text, hint theme.Line) {
		wrapped := theme.Hang(theme.Join(badge, theme.Gap(1)), text, width)
		if len(wrapped) > 3 {
			wrapped = append(wrapped[:2], theme.Join(wrapped[2], theme.Dim.Of("…")))
		}
		last := len(wrapped) - 1
		if last < 2 && wrapped[last].Width()+hint.Width() >= width {
			wrapped, last = append(wrapped, nil), last+1
		}
		wrapped[last] = theme.Spread(wrapped[last], hint, width)
		lines = append(lines, wrapped...)
	}
	if m.Vitals != nil && m.Vitals.Total.State != server.Healthy {
		add(stateBadge(m.Vitals.Total.State), theme.Plain.Of(trouble(m.Vitals.Nodes)), nil)
	}
	if m.Keys != nil && m.Keys.Err != nil {
		add(theme.WarningBadge.Of(" PARTIAL "), theme.Plain.Of(scanFailure(m.Keys.Err)), nil)
	}
	if job := m.interrupted(); job != nil {
		add(theme.WarningBadge.Of(" STOPPED "), theme.Plain.Sprintf("The %s job %s has %s left.", job.Action, job.ID, counted(job.Remaining+job.Failed, "key")), keyHint("R", "resume it"))
	}
	switch findings := m.Doctor.Findings; {
	case len(findings) > 0 && o.groups.placed:
		add(severityBadge(findings[0].Severity), headline(&findings[0]), keyHint("4", "why"))
	case len(findings) > 0:
		add(severityBadge(findings[0].Severity), headline(&findings[0]), keyHint("enter", "show"))
	case len(lines) > 0 || m.Keys == nil:
	case m.Doctor.At.IsZero() || !m.Keys.Done && len(m.Doctor.History) == 0:
		add(nil, theme.Dim.Of("Examining. Nothing is wrong so far."), nil)
	case len(m.Doctor.History) > 0:
		passed := m.Doctor.History[0]
		add(theme.Good.Of("OK"), theme.Plain.Sprintf("Nothing is wrong now. %s passed at %s.", passed.Rule, clock(passed.LastSeen)), keyHint("4", "history"))
	default:
		add(theme.Good.Of("OK"), theme.Plain.Of("The doctor has found nothing wrong."), nil)
	}
	return lines
}

// headline is a finding's sentence, after its node if it is about only one.
func headline(f *doctor.Finding) theme.Line {
	if f.Node == "" || strings.Contains(f.Summary, f.Node) {
		return theme.Strong.Of(f.Summary)
	}
	return theme.Join(theme.Accent.Of(f.Node+": "), theme.Strong.Of(f.Summary))
}

func keyHint(key, does string) theme.Line {
	return theme.Join(theme.Heading.Of(key), theme.Dim.Of(" "+does))
}

func stateBadge(state server.State) theme.Line {
	return theme.CriticalBadge.Of(" " + strings.ToUpper(string(state)) + " ")
}

// trouble explains the state of the first node, which is the worst. In a cluster it names the node.
func trouble(nodes []vitals.Status) string {
	status := &nodes[0]
	text := cmp.Or(status.Problem, status.State.Explain())
	if len(nodes) > 1 && !strings.Contains(text, status.Addr) {
		text = status.Addr + ": " + text
	}
	if status.Stale {
		return fmt.Sprintf("%s. Figures are %s old; rdtop keeps trying.", strings.TrimSuffix(text, "."), units.Duration(status.Age()))
	}
	return text
}

func severityRole(severity doctor.Severity) theme.Role {
	return [...]theme.Role{doctor.Note: theme.Accent, doctor.Warning: theme.Warning, doctor.Critical: theme.Critical}[severity]
}

func severityBadge(severity doctor.Severity) theme.Line {
	role := [...]theme.Role{doctor.Note: theme.NoteBadge, doctor.Warning: theme.WarningBadge, doctor.Critical: theme.CriticalBadge}[severity]
	return role.Of(" " + strings.ToUpper(severity.String()) + " ")
}
