package scan_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// when returns a watcher that acts the first time that the stream says it waits for that reason.
func when(reason string, acted *bool, act func()) func(*result) {
	return func(r *result) {
		if !*acted && strings.Contains(r.Waiting, reason) {
			*acted = true
			act()
		}
	}
}

func TestRestartInTheMiddleMissesNoKey(t *testing.T) {
	t.Parallel()
	const keys = 20_000
	s := startWithKeys(t, keys)
	testserver.Do(t, s, "save")
	got := stream(t, scanner(t, s.Target()), keyspace.Query{}, once(2000, func() {
		if err := s.Restart(t.Context()); err != nil {
			t.Error(err)
		}
	}))
	if got.err != nil || len(got.records) != keys || !got.MayRepeat || !got.noted("restarted") || got.Parts[0].Expected != keys {
		t.Fatalf("%d keys, error %v, progress %+v", len(got.records), got.err, got.Progress)
	}
}

func TestCutConnectionResumesWithoutRepeats(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 20_000)
	proxy, target, named := testserver.StartProxy(t, s), s.Target(), false
	target.Addr = proxy.Addr
	stream(t, scanner(t, target), keyspace.Query{}, once(2000, proxy.Close),
		when("unreachable", &named, func() { _ = proxy.Reopen() })).wantExactly(t, 20_000)
}

func TestServerThatStaysDownGivesAPartialResult(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 20_000)
	live := scanner(t, s.Target())
	live.Patience = 100 * time.Millisecond
	wantPartial(t, stream(t, live, keyspace.Query{}, once(500, s.Kill)), s.Addr)
}

func TestStalledServerIsNamedAndWaitedFor(t *testing.T) {
	t.Parallel()
	s, named := startWithKeys(t, 20_000), false
	stream(t, scanner(t, s.Target()), keyspace.Query{}, once(500, func() { _ = s.Signal(syscall.SIGSTOP) }),
		when("not answering", &named, func() { _ = s.Signal(syscall.SIGCONT) })).wantExactly(t, 20_000)
	if !named {
		t.Error("the stall was not named")
	}
}

func TestBusyServerIsNamedAndWaitedFor(t *testing.T) {
	t.Parallel()
	ctx, s, named := t.Context(), startWithKeys(t, 500, "lua-time-limit 10"), false
	live := scanner(t, s.Target())
	go s.Client.Eval(ctx, "while true do end", nil)
	testserver.Await(t, "BUSY", func() bool { return server.StateOf(s.Client.DBSize(ctx).Err()) == server.Busy })
	stream(t, live, keyspace.Query{}, when("BUSY", &named, func() { s.Client.ScriptKill(ctx) })).wantExactly(t, 500)
}

func TestLoadingServerIsNamedAndWaitedFor(t *testing.T) {
	t.Parallel()
	ctx, named := t.Context(), false
	// While it loads, a server answers after every 2 MB.
	s := testserver.Start(t, "key-load-delay 20000", "rdbcompression no")
	check(t, s.Load(ctx, 300, func(n int) []any { return []any{"setrange", n, 100_000, "v"} }))
	testserver.Do(t, s, "save")
	s.Kill()
	restarted := make(chan error)
	go func() { restarted <- s.Restart(ctx) }()
	testserver.Await(t, "LOADING", func() bool { return s.Info(ctx).State() == server.Loading })

	got := stream(t, scanner(t, s.Target()), keyspace.Query{},
		when("LOADING", &named, func() { s.Client.ConfigSet(ctx, "key-load-delay", "0") }))
	check(t, <-restarted)
	if got.wantExactly(t, 300); !named || got.Modelled {
		t.Errorf("named %v, progress %+v", named, got.Progress)
	}
}

func TestOneConnectionIsEnoughAtMaxClients(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 20_000)
	live := scanner(t, s.Target())
	testserver.Do(t, s, "config", "set", "maxclients", 1)
	stream(t, live, keyspace.Query{}).wantExactly(t, 20_000)
	if rejected, _ := s.Info(t.Context()).Count("rejected_connections"); rejected > server.MaxLanes {
		t.Errorf("%d connections were refused", rejected)
	}
}

// hangUpOn forwards connections to addr, and closes each one that sends the command.
func hangUpOn(t *testing.T, command, addr string) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	forward := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		backend, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
		if err != nil {
			return
		}
		defer func() { _ = backend.Close() }()
		go func() { _, _ = io.Copy(client, backend) }()
		for lines := bufio.NewScanner(client); lines.Scan() && !bytes.Equal(lines.Bytes(), []byte(command)); {
			_, _ = io.WriteString(backend, lines.Text()+"\r\n")
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forward(client)
		}
	}()
	return listener.Addr().String()
}

func TestProxyThatHangsUpGetsOneMessage(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 10)
	const advice = "a backend node or a dump"
	_, err := server.Connect(t.Context(), server.Target{Network: "tcp", Addr: hangUpOn(t, "info", s.Addr)})
	if err == nil || !strings.Contains(err.Error(), advice) {
		t.Errorf("on INFO: %v", err)
	}
	got := stream(t, scanner(t, server.Target{Network: "tcp", Addr: hangUpOn(t, "scan", s.Addr)}), keyspace.Query{})
	if got.err == nil || !strings.Contains(got.err.Error(), advice) || calls(t, s, "keys") != 0 {
		t.Errorf("on SCAN: %v", got.err)
	}
	stream(t, scanner(t, server.Target{Network: "tcp", Addr: hangUpOn(t, "client", s.Addr)}), keyspace.Query{}).wantExactly(t, 10)
}

func TestAnOptionalCommandThatAProxyHangsUpOnIsGivenUp(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	node := testserver.Connect(t, server.Target{Network: "tcp", Addr: hangUpOn(t, "slowlog", s.Addr)}).Nodes()[0]
	for attempt := range 2 * server.MaxHangUps {
		cmd := redis.NewCmd(ctx, "slowlog", "get")
		if err := node.DB(0).Try(ctx, cmd); (err != nil) != (attempt < server.MaxHangUps) || cmd.Err() == nil {
			t.Errorf("attempt %d: error %v, reply %v", attempt, err, cmd.Err())
		}
	}
}
