package tui

import (
	"errors"
	"strings"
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

func TestAJobSaysWhyItStandsStillUnderClientPause(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	u.deleteSlowly()
	testserver.Do(t, s, "client", "pause", 60_000, "write")
	u.Sees(`DELETE .* waiting: .*CLIENT PAUSE`)
	testserver.Do(t, s, "client", "unpause")
	u.Type(strings.Repeat("+", len(rates)))
	u.Sees(`DELETE done: 300 of 300`)
	wantKeys(t, s, "report:*", 0)
}

func TestALoadingServerIsScannedOnceItHasLoaded(t *testing.T) {
	t.Parallel()
	// While it loads, a server answers after every 2 MB.
	s := testserver.Start(t, "key-load-delay 20000", "rdbcompression no")
	testserver.Check(t, s.Load(t.Context(), 600, func(n int) []any { return []any{"setrange", n, 100_000, "x"} }))
	testserver.Do(t, s, "save")
	u := look(t, on(s.Target()))
	reloaded := make(chan error, 1)
	s.Kill()
	go func() { reloaded <- s.Restart(t.Context()) }()
	u.Sees(`The server is LOADING`)
	u.Type("r")
	u.Sees(`waiting: .*LOADING`)
	// Redis 6.2 refuses this while it loads, and so takes longer.
	s.Client.ConfigSet(t.Context(), "key-load-delay", "0")
	testserver.Check(t, <-reloaded)
	u.Sees(`Scanned 600 keys`)
	u.Loses(`LOADING`)
}
