package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// quietTime must pass without any input before a question takes an answer. What was typed
// ahead, pasted or sent late by the terminal therefore answers nothing.
const quietTime = 250 * time.Millisecond

// latch opens once the keyboard has been quiet.
type latch struct {
	open bool
	// turn counts the times that it was shut, so that only the latest wait opens it.
	turn int
}

func (l *latch) shut() tea.Cmd {
	l.open = false
	l.turn++
	turn := l.turn
	return after(quietTime, func() tea.Cmd {
		l.open = l.open || l.turn == turn
		return nil
	})
}
