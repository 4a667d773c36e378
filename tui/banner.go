package tui

import (
	"strings"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/theme"
)

// banner says what matters most: the server's state, a job to resume, and the worst finding.
func (o *overviewScreen) banner(m *model, width int) (lines []theme.Line) {
	add := func(badge, text, hint theme.Line) {
		wrapped := theme.Hang(theme.Join(badge, theme.Gap(1)), text, width)
		if len(wrapped) > 3 {
			wrapped = append(wrapped[:2], theme.Join(wrapped[2], theme.Dim.Of("…")))
		}
		// A hint is not worth a line of its own, since the footer or the tabs have it too.
		if last := &wrapped[len(wrapped)-1]; last.Width()+hint.Width()+2 <= width {
			*last = theme.Spread(*last, hint, width)
		}
		lines = append(lines, wrapped...)
	}
	if m.Vitals != nil && m.Vitals.Total.State != server.Healthy {
		add(stateBadge(m.Vitals.Total.State), theme.Plain.Of(trouble(m.Vitals.Nodes)), nil)
	}
	if m.Keys != nil && m.Keys.Err != nil {
		add(theme.WarningBadge.Of(" PARTIAL "), theme.Plain.Of(scanFailure(m.Keys.Err)), nil)
	}
	if job := m.interrupted(); job != nil {
		left := theme.Plain.Sprintf("The %s job %s has %s left", job.Action, job.ID, counted(job.Remaining+job.Failed, "key"))
		add(theme.WarningBadge.Of(" STOPPED "), theme.Separate(theme.Plain.Of(": "), left, theme.Plain.Of(job.Cause)), keyHint("R", "resume it"))
	}
	switch findings := m.Doctor.Findings; {
	case len(findings) > 0:
		hint := keyHint("enter", "show")
		if o.groups.placed {
			hint = keyHint("4", "why")
		}
		if add(severityBadge(findings[0].Severity), headline(&findings[0]), hint); m.roomy() {
			lines = append(lines, remedy(&findings[0], width)...)
		}
	case len(lines) > 0 || m.Keys == nil:
	case m.Doctor.At.IsZero() || !m.Keys.Done && len(m.Doctor.History) == 0:
		add(nil, theme.Dim.Of("Examining. Nothing is wrong so far."), nil)
	case len(m.Doctor.History) > 0:
		cleared := m.Doctor.History[0]
		add(theme.Good.Of("OK"), theme.Plain.Sprintf("Nothing is wrong now. %s cleared at %s.", cleared.Rule, clock(cleared.LastSeen)), keyHint("4", "history"))
	default:
		add(theme.Good.Of("OK"), theme.Plain.Of("The doctor has found nothing wrong."), nil)
	}
	return lines
}

// remedy lines a finding's remedy up with the sentence that follows its badge.
func remedy(f *doctor.Finding, width int) []theme.Line {
	label := theme.Dim.Of(" Remedy").Fit(max(8, severityBadge(f.Severity).Width()+1))
	return theme.Hang(label, theme.Plain.Of(f.Remedy), width)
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

func severityRole(severity doctor.Severity) theme.Role {
	return [...]theme.Role{doctor.Note: theme.Accent, doctor.Warning: theme.Warning, doctor.Critical: theme.Critical}[severity]
}

func severityBadge(severity doctor.Severity) theme.Line {
	role := [...]theme.Role{doctor.Note: theme.NoteBadge, doctor.Warning: theme.WarningBadge, doctor.Critical: theme.CriticalBadge}[severity]
	return role.Of(" " + strings.ToUpper(severity.String()) + " ")
}
