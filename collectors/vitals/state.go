package vitals

import (
	"context"
	"errors"
	"os"
	"strings"
)

// State is how a node answers. Its value is a word for the screen.
type State string

// The states of a node. In the last four, its figures are old.
const (
	OK           State = "ok"
	Loading      State = "loading"
	SaveFailing  State = "save failing"
	Paused       State = "paused"
	AtMaxClients State = "at maxclients"
	Busy         State = "busy"
	Stalled      State = "stalled"
	Refused      State = "refused"
	Disconnected State = "disconnected"
)

// Meaning says in a few words what the state means for the server's clients.
func (s State) Meaning() string {
	return map[State]string{
		OK:           "the server answers",
		Loading:      "the server is loading its data from disk (LOADING)",
		SaveFailing:  "the last save failed, which can stop writes (MISCONF)",
		Paused:       "writes are held by CLIENT PAUSE or a failover",
		AtMaxClients: "the server takes no new connection (maxclients)",
		Busy:         "a script blocks the server (BUSY); SCRIPT KILL ends it",
		Stalled:      "the server does not answer: paused, blocked or cut off",
		Refused:      "the server refuses the login or INFO",
		Disconnected: "the connection is lost; reconnecting",
	}[s]
}

func (s *Sample) state() State {
	switch {
	case s.Persistence.Loading:
		return Loading
	case s.Persistence.SaveFailed || s.Persistence.AOFWriteFailed:
		return SaveFailing
	case s.paused:
		return Paused
	case s.MaxClients.Value > 0 && s.Clients.Value >= s.MaxClients.Value:
		return AtMaxClients
	}
	return OK
}

// stateAfter names the reason why INFO failed.
func stateAfter(err error) State {
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case says("BUSY"):
		return Busy
	case says("LOADING"):
		return Loading
	case says("max number of clients"):
		return AtMaxClients
	case says("WRONGPASS"), says("NOAUTH"), says("NOPERM"):
		return Refused
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return Stalled
	}
	return Disconnected
}
