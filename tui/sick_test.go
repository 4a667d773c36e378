package tui

import (
	"errors"
	"syscall"
	"testing"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestTheScreenComesBeforeTheConnectionAndQuitsWithoutOne(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	testserver.Check(t, s.Signal(syscall.SIGSTOP))
	defer func() { testserver.Check(t, s.Signal(syscall.SIGCONT)) }()
	u := sitDown(t, on(s.Target()), 80, 24)
	u.Sees(`Connecting to ` + s.Addr)
	u.Type("q")
	<-u.exited
	testserver.Check(t, u.err)
}

func TestAFullServerIsTriedUntilItHasRoom(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	testserver.Do(t, s, "config", "set", "maxclients", 1)
	u := sitDown(t, on(s.Target()), 80, 24)
	u.Sees(`at maxclients`)
	testserver.Do(t, s, "config", "set", "maxclients", 100)
	u.Sees(`primary`, `There are no keys`)
}

func TestALostServerKeepsItsFiguresAndComesBack(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	s.Kill()
	u.Sees(`UNREACHABLE`, `Figures are .* old`, `db0 571 keys`, `report:<n>`)
	testserver.Check(t, s.Restart(t.Context()))
	u.Loses(`UNREACHABLE|old`)
}

func TestAWrongPasswordEndsTheSession(t *testing.T) {
	t.Parallel()
	target := testserver.StartWith(t, sandbox.Options{Password: "right"}).Target()
	target.Password = "wrong"
	u := sitDown(t, on(target), 80, 24)
	if <-u.exited; !errors.Is(u.err, server.ErrWrongPassword) {
		t.Errorf("got %v", u.err)
	}
	u.Restored()
}
