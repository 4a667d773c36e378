package server_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

var check = testserver.Check

func connectNode(t *testing.T, target server.Target) *server.Node {
	t.Helper()
	return testserver.Connect(t, target).Nodes()[0]
}

// do sends one command, and returns the first error of the connection or of the reply.
func do(t *testing.T, to server.Executor, args ...any) error {
	t.Helper()
	cmd := redis.NewCmd(t.Context(), args...)
	if err := to.Exec(t.Context(), cmd); err != nil {
		return err
	}
	return cmd.Err()
}

func TestReadOnlyTargetSendsNoWrite(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	testserver.Do(t, s, "set", "kept", "1")
	target := s.Target()
	target.ReadOnly = true
	site := testserver.Connect(t, target).Nodes()[0].DB(0)

	err := site.Exec(t.Context(), redis.NewIntCmd(t.Context(), "unlink", "kept"))
	if !errors.Is(err, server.ErrReadOnly) || s.Client.Exists(t.Context(), "kept").Val() != 1 {
		t.Fatalf("the write was not stopped: %v", err)
	}
}

func TestLostReplyIsNeverReplayedAndAHeldConnStaysBroken(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	proxy := testserver.StartProxy(t, s)
	node := connectNode(t, server.Target{Network: "tcp", Addr: proxy.Addr})
	conn, err := node.DB(0).Hold(ctx)
	check(t, err)

	check(t, proxy.CutAfter(1))
	first := do(t, conn, "incr", "counter")
	proxy.Heal()
	second := do(t, conn, "incr", "counter")
	conn.Release()
	if !errors.As(first, new(*server.LinkError)) || !errors.As(second, new(*server.LinkError)) || s.Client.Get(ctx, "counter").Val() != "1" {
		t.Fatalf("errors %v and %v; the counter is %s", first, second, s.Client.Get(ctx, "counter").Val())
	}
	if reading, err := node.Read(ctx, 0); err != nil || reading.Own.Lost == 0 {
		t.Fatalf("the loss was not counted: %v", err)
	}
}

func TestIdleConnectionHealsAfterARestart(t *testing.T) {
	t.Parallel()
	s := testserver.StartWith(t, sandbox.Options{Password: "secret"})
	site := connectNode(t, s.Target()).DB(3)
	check(t, do(t, site, "set", "before", 1))
	check(t, s.Restart(t.Context()))
	check(t, do(t, site, "set", "after", 1))
	if counts := s.Info(t.Context()).KeyCounts(); len(counts) != 1 || counts[3] != 1 {
		t.Fatalf("the write went to %v", counts)
	}
	if clients := s.Client.ClientList(t.Context()).Val(); !strings.Contains(clients, "name=rdtop") {
		t.Fatalf("the new connection has no name: %s", clients)
	}
}

func TestCancellingEndsEveryWaitOnAStalledServer(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	node := connectNode(t, s.Target())
	check(t, s.Signal(syscall.SIGSTOP))
	testserver.Await(t, "the stall", func() bool { return node.Strain(t.Context()) == server.Stalled.Explain() })

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	var waiting sync.WaitGroup
	for range 3 {
		for _, wait := range []func() error{
			func() error { _, err := node.Read(ctx, 0); return err },
			func() error { _, err := server.Connect(ctx, s.Target()); return err },
			func() error { return node.DB(0).Exec(ctx, redis.NewCmd(ctx, "dbsize")) },
			func() error { return node.DB(1).Work(ctx, redis.NewCmd(ctx, "dbsize")) },
		} {
			waiting.Go(func() {
				if err := wait(); !errors.Is(err, context.Canceled) {
					t.Errorf("the wait ended with %v", err)
				}
			})
		}
	}
	waiting.Wait()
	check(t, s.Signal(syscall.SIGCONT))
	check(t, do(t, node.DB(0), "dbsize"))
}

func TestConnectNamesTheState(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	full, down := testserver.Start(t, "maxclients 1"), testserver.Start(t)
	busy, locked := testserver.Start(t, "lua-time-limit 10"), testserver.StartWith(t, sandbox.Options{Password: "secret"})
	down.Kill()
	go busy.Client.Eval(ctx, "while true do end", nil)
	testserver.Await(t, "BUSY", func() bool { return server.StateOf(busy.Client.DBSize(ctx).Err()) == server.Busy })
	for s, want := range map[*sandbox.Server]server.State{full: server.Full, down: server.Unreachable, busy: server.Busy, locked: server.LoginRefused} {
		for _, password := range []server.Secret{"", "hunter2"} {
			_, err := server.Connect(ctx, server.Target{Network: "tcp", Addr: s.Addr, Password: password})
			if server.StateOf(err) != want || !strings.Contains(err.Error(), s.Addr) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	}
}

func TestFailedSaveIsNamedAndReadingWorks(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t, "save 3600 1")
	check(t, os.Mkdir(filepath.Join(s.Dir, "dump.rdb"), 0o700))
	testserver.Do(t, s, "bgsave")
	testserver.Await(t, "MISCONF", func() bool { return s.Info(ctx).State() == server.SaveFailed })
	site := connectNode(t, s.Target()).DB(0)
	check(t, do(t, site, "scan", 0))
	if err := do(t, site, "set", "k", "v"); server.StateOf(err) != server.SaveFailed {
		t.Fatalf("a write gave %v", err)
	}
}
