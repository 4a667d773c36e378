package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/tui/session"
)

// fix returns the remedy in view: a client's, the chosen finding's or, on the Overview, the worst finding's.
func (m *model) fix() (fix *doctor.Fix, hint string) {
	if m.screen == &m.overview && len(m.Doctor.Findings) > 0 {
		return m.Doctor.Findings[0].Fix, "fix"
	}
	if m.screen != &m.findings {
		return nil, ""
	}
	if client, ok := m.findings.clients.current(); ok && m.findings.view == clientsView {
		return client.Kill(), "kill the client"
	}
	if row := m.findings.finding(); row.Finding != nil && !row.cleared {
		return row.Fix, "fix"
	}
	return nil, ""
}

func (m *model) planFix() offer {
	fix, hint := m.fix()
	if fix == nil {
		return cannot("There is no fix here that rdtop can apply. 4 Doctor gives each remedy.")
	}
	if why := m.whyNoJob(); why != "" {
		return cannot(why)
	}
	return offer{hint: hint, run: func() tea.Cmd {
		return m.propose("fix", backdrop{}, func(ctx context.Context, _ *waiting) (*session.Proposal, error) {
			return m.session.PlanRemedy(ctx, *fix)
		})
	}}
}
