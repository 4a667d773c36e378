//go:build linux

package faults

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// givenTTL is what an expire job gives. All other TTLs are whole hours, and longer.
	givenTTL = time.Hour
	// An expiry may come out later by the time that reading the clocks took, and earlier only by
	// the rounding of servers that cannot state it.
	laterBy, earlierBy = 10 * time.Second, 5 * time.Millisecond
)

// state is a key's type, length and digest, and its expiry in Unix milliseconds. The zero
// state is no key.
type state struct {
	content   string
	expiresAt int64
}

func (s state) exists() bool { return s.content != "" }

func (s state) sameContent(other state) bool { return s.content == other.content }

func (s state) keepsTTLOf(original state) bool {
	late := time.Duration(s.expiresAt-original.expiresAt) * time.Millisecond
	return -earlierBy <= late && late <= laterBy
}

func (s state) carries(original state) bool { return s.sameContent(original) && s.keepsTTLOf(original) }

func (s state) hasGivenTTL() bool {
	return time.Until(time.UnixMilli(s.expiresAt)).Round(givenTTL) == givenTTL
}

// slot is one name on one side.
type slot struct {
	side *side
	name string
	// origin is the same name at the source, for a slot at the destination.
	origin   *slot
	selected bool

	now state
	// written holds each state in which the writer left the key, and story all that happened.
	written []state
	story   []string
	// taken holds the states that rdtop removed, replaced or gave a TTL, and has not put back.
	taken []state
	// reverted is set once the writer has itself undone the job, by taking its TTL off.
	reverted bool
}

func (s *slot) holdsCopy(of state) bool {
	return s.origin != nil && slices.ContainsFunc(s.origin.written, of.sameContent)
}

// model knows each key's state. A state that the writer did not leave is rdtop's doing, and is
// judged as soon as it is seen.
type model struct {
	t    *testing.T
	task task

	// mu is held for each look or write, and by a fault that must keep the writer out.
	mu                  sync.Mutex
	source, destination []*slot
	undoing             bool
	failures            int
}

func (m *model) slots() []*slot { return slices.Concat(m.source, m.destination) }

func (m *model) fail(s *slot, format string, args ...any) {
	m.t.Helper()
	const mostFailures = 5
	if m.failures++; m.failures > mostFailures {
		return
	}
	where := "source"
	if s.origin != nil {
		where = "destination"
	}
	story := strings.Join(s.story, "\n")
	if s.origin != nil {
		story += "\nat the source:\n" + strings.Join(s.origin.story, "\n")
	}
	m.t.Errorf("%q at the %s: %s\n%s", s.name, where, fmt.Sprintf(format, args...), story)
}

func (m *model) touch(s *slot, op operation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, after, err := s.side.touch(m.t.Context(), s.name, op)
	if err != nil {
		m.fail(s, "%s: %v", op.verb, err)
		return
	}
	if !before.carries(s.now) {
		s.tell("rdtop", before)
		m.judge(s, s.now, before)
	}
	if s.now = after; op.verb != look {
		s.tell(string(op.verb), after)
		s.written = append(s.written, after)
		if slices.ContainsFunc(s.taken, after.carries) {
			s.taken, s.reverted = slices.DeleteFunc(s.taken, after.carries), true
		}
	}
}

func (s *slot) tell(who string, now state) {
	s.story = append(s.story, fmt.Sprintf("  %s %-6s %v", time.Now().Format(clock), who, now))
}

func (m *model) lookAtAll() {
	for _, s := range m.slots() {
		m.touch(s, operation{verb: look})
	}
}

func (m *model) beginUndo() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.undoing = true
}

// judge checks one change that rdtop made.
func (m *model) judge(s *slot, was, now state) {
	switch {
	case !s.selected:
		m.fail(s, "a bystander was changed")
	case s.origin != nil:
		m.judgeDestination(s, was, now)
	case !was.exists():
		m.judgeReturn(s, now)
	case m.undoing:
		if !was.hasGivenTTL() || !now.sameContent(was) || !slices.ContainsFunc(s.taken, now.keepsTTLOf) {
			m.fail(s, "the undo overwrote a key")
		}
		s.taken = slices.DeleteFunc(s.taken, now.carries)
	case m.task.removes() && !now.exists(), m.task.action == "expire" && now.sameContent(was) && now.hasGivenTTL():
		if len(s.taken) > 0 {
			m.fail(s, "a key that was written after the job had handled it was taken again")
		}
		s.taken = []state{was}
	default:
		m.fail(s, "the job made a change that is not its own")
	}
}

// judgeReturn checks a value that rdtop put back. An undo may also bring back one that the
// writer deleted while its batch was in doubt.
func (m *model) judgeReturn(s *slot, now state) {
	switch {
	case slices.ContainsFunc(s.taken, now.carries):
		s.taken = slices.DeleteFunc(s.taken, now.carries)
	case !m.undoing || !slices.ContainsFunc(s.written, now.sameContent):
		m.fail(s, "it holds a value that nobody wrote, or half of one")
	case s.origin == nil && len(s.taken) > 0:
		m.fail(s, "it came back with another value or TTL than %v", s.taken)
	}
}

func (m *model) judgeDestination(s *slot, was, now state) {
	if was.exists() && !s.holdsCopy(was) {
		if !m.task.replace || m.undoing {
			m.fail(s, "a key of the destination's own was overwritten")
		}
		s.taken = append(s.taken, was)
	}
	if now.exists() && !s.holdsCopy(now) {
		m.judgeReturn(s, now)
	}
}

// quiet reports whether the writer has left the key alone since the round's start.
func (s *slot) quiet() bool { return len(s.written) <= 1 }
