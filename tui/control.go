package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/theme"
)

// rates are the caps that + and - step through, in keys a second. Past the last there is none.
var rates = []int{10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000}

const nothingToPace = "No job and no scan of a server is running."

func (m *model) jobRuns() bool { return m.Job != nil && m.Job.State == actions.Running }

// throttle is that of the running job or, without one, of the running scan.
func (m *model) throttle() *server.Throttle {
	switch {
	case m.jobRuns():
		return m.Job.Throttle
	case m.Keys != nil && !m.Keys.Done && m.session.Dump() == nil:
		return m.session.ScanThrottle()
	}
	return nil
}

// pull shows the effect of a key without waiting for the next snapshot.
func (m *model) pull() tea.Msg { return m.session.Snapshot() }

func (m *model) pause() offer {
	throttle := m.throttle()
	if throttle == nil {
		return cannot(nothingToPace)
	}
	hint, paused := "", throttle.Paused()
	if paused {
		hint = "continue"
	} else if m.jobRuns() {
		hint = "pause"
	}
	return offer{hint: hint, run: func() tea.Cmd { throttle.SetPaused(!paused); return m.pull }}
}

func (m *model) changeRate(by int) offer {
	throttle := m.throttle()
	if throttle == nil {
		return cannot(nothingToPace)
	}
	at, exact := slices.BinarySearch(rates, throttle.Rate())
	switch {
	case throttle.Rate() == 0:
		at = len(rates)
	case !exact && by > 0:
		at--
	}
	if at += by; at < 0 {
		return cannot("This is the slowest rate. p pauses.")
	} else if at > len(rates) {
		return cannot("There is no cap: the pace is what the server can spare.")
	}
	o := offer{run: func() tea.Cmd { throttle.SetRate(append(slices.Clip(rates), 0)[at]); return m.pull }}
	if m.jobRuns() {
		o.hint = map[int]string{+1: "faster", -1: "slower"}[by]
	}
	return o
}

func (m *model) stopJob() offer {
	if !m.jobRuns() {
		return cannot("No job is running.")
	}
	return can("stop", func() {
		m.Job.Stop()
		m.say(theme.Warning.Of("Stopping after this batch."))
	})
}

func (m *model) rescan() offer {
	switch {
	case m.session.Dump() != nil:
		return cannot("A dump does not change.")
	case m.Keys == nil:
		return cannot("There is no connection yet.")
	}
	return offer{hint: "rescan", run: func() tea.Cmd {
		m.tree.closeListing()
		m.screen.refresh(m)
		return func() tea.Msg { m.session.Rescan(); return m.pull() }
	}}
}
