package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

// Redis does not report CLIENT PAUSE. It only leaves the commands that it holds unanswered.
const noReply = "no reply (CLIENT PAUSE? a slow command?)"

func stateBadge(state server.State) theme.Line {
	return theme.CriticalBadge.Of(" " + strings.ToUpper(string(state)) + " ")
}

// trouble explains the state of the first node, which is the worst. In a cluster it names the node.
func trouble(nodes []vitals.Status) string {
	status := &nodes[0]
	text := cmp.Or(status.Problem, status.State.Explain())
	if status.State == server.Stalled {
		text = "CLIENT PAUSE, a slow command or the network holds up the replies"
	}
	if len(nodes) > 1 && !strings.Contains(text, status.Addr) {
		text = status.Addr + ": " + text
	}
	switch text = sentence(text); {
	case status.Stale:
		return fmt.Sprintf("%s Figures are %s old; rdtop keeps trying.", text, units.Duration(status.Age()))
	case status.State == server.Loading:
		return text + " The figures are of the part that it has so far."
	}
	return text
}

// sentence makes one of a clause about the server. Other first words can be names, and keep their case.
func sentence(clause string) string {
	if rest, ok := strings.CutPrefix(clause, "the "); ok {
		clause = "The " + rest
	}
	return strings.TrimSuffix(clause, ".") + "."
}

// holdUp says what keeps the server from doing rdtop's work, if anything does.
func (m *model) holdUp() string {
	if m.Vitals == nil {
		return ""
	}
	switch state := m.Vitals.Total.State; state {
	case server.Stalled:
		return noReply
	case server.Full, server.SaveFailed:
		// The connections that are open go on working.
		return ""
	default:
		return state.Explain()
	}
}

// silence is [model.holdUp] for work that only reads, and so goes on for as long as replies come.
func (m *model) silence() string {
	if m.Vitals == nil || !m.Vitals.Total.Stale || m.session.Dump() != nil {
		return ""
	}
	return m.holdUp()
}
