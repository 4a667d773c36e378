package tui

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/tui/session"
)

const (
	// The screen follows the session every firstInterval until it has keys, and then every busyInterval.
	firstInterval = 20 * time.Millisecond
	busyInterval  = 250 * time.Millisecond
	// framesPerSecond only bounds bursts: a key after a pause is drawn at once.
	framesPerSecond = 40
)

// Terminal is where the screens are drawn.
type Terminal struct {
	Keys, Screen *os.File
	Environ      []string
}

// Run shows the session until the user quits, the session ends or the terminal goes away, and
// restores the terminal. It returns the error that ended the session, if one did.
func Run(s *session.Session, terminal Terminal) error {
	program := tea.NewProgram(newModel(s), tea.WithInput(terminal.Keys), tea.WithOutput(terminal.Screen),
		tea.WithEnvironment(terminal.Environ), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	ctx, stop := context.WithCancel(s.Context())
	defer stop()
	go func() {
		follow(ctx, s, program, terminal)
		program.Send(tea.Quit())
	}()
	_, err := program.Run()
	if cause := context.Cause(s.Context()); cause != nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	if !terminal.alive() {
		return nil
	}
	return err
}

// follow sends the program each snapshot that has news, so that at rest there is one frame a second.
func follow(ctx context.Context, s *session.Session, program *tea.Program, terminal Terminal) {
	var shown session.Snapshot
	for started := time.Now(); terminal.alive(); {
		if now := s.Snapshot(); now.Outdates(shown) {
			shown = now
			program.Send(now)
		}
		interval := busyInterval
		if (shown.Keys == nil || shown.Keys.Keys == 0) && time.Since(started) < time.Second {
			interval = firstInterval
		}
		if server.Sleep(ctx, interval) != nil {
			return
		}
	}
}

// alive reports whether the terminal is still there. A dropped ssh session does not always send SIGHUP.
func (t Terminal) alive() bool { return term.IsTerminal(int(t.Screen.Fd())) }
