package tui

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/internal/sandbox/testterm"
	"github.com/rdtop/rdtop/tui/session"
)

const (
	enter = "\r"
	tab   = "\t"
	// A bare escape byte could join the next key, so the unambiguous form is sent.
	escape    = "\x1b[27u"
	backTab   = "\x1b[Z"
	clearLine = "\x15"
	space     = " "
)

// user is someone at a terminal with rdtop on it.
type user struct {
	*testterm.Terminal
	t *testing.T
	// exited is closed when rdtop has quit, with err as its result.
	exited chan struct{}
	err    error
}

func on(target server.Target) session.Options { return session.Options{Target: &target} }

func startSession(t *testing.T, options session.Options) *session.Session {
	if options.Store == nil {
		options.Store = actions.StoreAt(t.TempDir())
	}
	options.Destination = server.ParseTarget
	options.StoredDestination = func(stored server.Target) (server.Target, error) { return stored, nil }
	s := session.Start(t.Context(), options)
	t.Cleanup(func() { s.Close() })
	return s
}

func sitDown(t *testing.T, options session.Options, width, height int) *user {
	u := &user{Terminal: testterm.Open(t, width, height), t: t, exited: make(chan struct{})}
	s := startSession(t, options)
	// Bubble Tea does not wait for its reader, so closing the file that it reads would be a race.
	// This one is left to the garbage collector.
	keys, err := os.OpenFile(u.TTY.Name(), os.O_RDWR|syscall.O_NOCTTY, 0)
	testserver.Check(t, err)
	go func() {
		defer close(u.exited)
		u.err = Run(s, Terminal{Keys: keys, Screen: u.TTY, Environ: []string{"TERM=xterm-256color"}})
		s.Close()
	}()
	t.Cleanup(func() { <-u.exited })
	return u
}

// look is sitDown at 80x24, once the scan has ended.
func look(t *testing.T, options session.Options) *user {
	t.Helper()
	u := sitDown(t, options, 80, 24)
	u.Sees(`Scanned`)
	return u
}

// confirm types what the plan asks for, having checked that it asks for that.
func (u *user) confirm(words string) {
	u.t.Helper()
	u.Sees(`Type  ` + regexp.QuoteMeta(words) + `  to start`)
	u.Type(words + enter)
}

// cursorOn is a pattern for the cursor's row.
func cursorOn(name string) string { return `(?m)^\W*>[ *].*` + regexp.QuoteMeta(name) }

// shop holds 300 reports without a TTL, 200 sessions with one, two groups under user: and a queue.
func shop(t *testing.T, config ...string) *sandbox.Server {
	s := testserver.Start(t, config...)
	load := func(count int, command func(n int) []any) { testserver.Check(t, s.Load(t.Context(), count, command)) }
	load(300, func(n int) []any { return []any{"set", fmt.Sprint("report:", n), strings.Repeat("r", 1000)} })
	load(200, func(n int) []any {
		return []any{"set", fmt.Sprint("session:", n), strings.Repeat("s", 500), "ex", 7200}
	})
	load(50, func(n int) []any {
		return []any{"hset", fmt.Sprintf("user:%d:profile", n), "bio", strings.Repeat("b", 60)}
	})
	load(20, func(n int) []any { return []any{"sadd", fmt.Sprintf("user:%d:tags", n), "new"} })
	load(40, func(n int) []any {
		return []any{"rpush", "outbox", fmt.Sprint("letter ", n, strings.Repeat(".", 1000))}
	})
	return s
}

func count(t *testing.T, s *sandbox.Server, pattern string) int {
	t.Helper()
	keys, err := s.Client.Keys(t.Context(), pattern).Result()
	testserver.Check(t, err)
	return len(keys)
}

func wantKeys(t *testing.T, s *sandbox.Server, pattern string, want int) {
	t.Helper()
	if got := count(t, s, pattern); got != want {
		t.Fatalf("%d keys match %s, want %d", got, pattern, want)
	}
}
